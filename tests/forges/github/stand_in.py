"""A GitHub with one repository, and what people and other bots do there."""

import itertools
import subprocess
from collections import defaultdict

from tests.forges.github import answers
from tests.forges.github.operations import Operations
from tests.repos import IDENTITY


class StandIn(Operations):
    slug = "acme/shop"

    def __init__(self, folder):
        super().__init__(folder)
        self.bare = folder / f"{self.slug}.git"
        self.bare.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "main")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.pulls, self.issues, self.resolvers = {}, {}, {}
        self.reviews, self.inline, self.remarks, self.statuses, self.check_runs = (defaultdict(list) for _ in range(5))
        self.required = []  # the contexts that main's protection requires
        self.locked = set()
        self.workflows = {}  # the id of each check suite's
        self._numbers, self._ids = itertools.count(1), itertools.count(3_000_000_000)

    def git(self, *args):
        done = subprocess.run(["git", "-C", self.bare, *args], env=IDENTITY, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def tips(self):
        return dict(
            line.split()
            for line in self.git(
                "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"
            ).splitlines()
        )

    # What people and other bots do.

    def open_issue(self, title, body="", login="lead"):
        number = next(self._numbers)
        self.issues[number] = answers.issue(number, login, title, body, f"{self.url}/{self.slug}/issues/{number}")
        return number

    def open_pull(self, branch, body="", *, login="author", labels=(), base="main", fork=None, **fields):
        """`fork` is "kept" or "deleted"."""
        with self.lock:
            number, tips, own = next(self._numbers), self.tips(), answers.repository(self.slug)
            source = {None: own, "kept": answers.repository("stranger/shop", 2), "deleted": None}[fork]
            sides = {
                "head": answers.branch(branch, tips[branch], source),
                "base": answers.branch(base, tips[base], own),
            }
            url = f"{self.url}/{self.slug}/pull/{number}"
            self.pulls[number] = answers.pull(number, login, "Fetch the values", body, url, labels) | sides | fields
            self.git("update-ref", f"refs/pull/{number}/head", tips[branch])
            if fork:
                self.git("update-ref", "-d", f"refs/heads/{branch}")
            return number

    def edit(self, number, **fields):
        self.pulls[number] |= fields | {"updated_at": answers.now()}

    def follow_branches(self):
        with self.lock:
            tips = self.tips()
            for number, pull in self.pulls.items():
                tip = tips.get(pull["head"]["ref"], pull["head"]["sha"])
                if pull["state"] == "open" and tip != pull["head"]["sha"]:
                    self.git("update-ref", f"refs/pull/{number}/head", tip)
                    self.edit(number, head=pull["head"] | {"sha": tip})

    def review(self, number, login, state="COMMENTED", body="", *comments, commit=None):
        """Gives the ids of its inline comments."""
        id, commit = next(self._ids), commit or self.pulls[number]["head"]["sha"]
        url = f"{self.pulls[number]['html_url']}#pullrequestreview-{id}"
        self.reviews[number].append(answers.review(id, login, body, url, state, commit))
        made = [answers.inline(next(self._ids), login, url, id, commit, one) for one in comments]
        self.inline[number] += made
        return [one["id"] for one in made]

    def remark(self, number, login, body):
        id = next(self._ids)
        self.remarks[number].append(answers.remark(id, login, body, f"{self.url}/{self.slug}/issues/{number}#c{id}"))
        return self.remarks[number][-1]

    def set_status(self, head, context, state, login="ci", **more):
        self.statuses[head].append(answers.status(next(self._ids), login, {"context": context, "state": state, **more}))
        return self.statuses[head][-1]

    def set_check_run(self, head, conclusion, name="tests"):
        self.check_runs[head] = [answers.check_run(1, head, name, "completed" if conclusion else "queued", conclusion)]

    def add_job(self, head, workflow, suite, name, conclusion):
        self.workflows[suite] = workflow
        run = answers.check_run(next(self._ids), head, name, "completed" if conclusion else "queued", conclusion)
        self.check_runs[head].append(run | {"check_suite": {"id": suite}, "app": answers.app("github-actions")})

    def merge(self, number, login, method="squash"):
        pull, tips = self.pulls[number], self.tips()
        base = pull["base"]["ref"]
        commit, head = tips[base], pull["head"]["sha"]
        for step in self.git("rev-list", "--reverse", f"{commit}..{head}").split() if method == "rebase" else [head]:
            tree = self.git("merge-tree", "--write-tree", tips[base], step)
            second = ["-p", head] if method == "merge" else []
            commit = self.git("commit-tree", tree, "-p", commit, *second, "-m", pull["title"])
        self.git("update-ref", f"refs/heads/{base}", commit)
        when = dict.fromkeys(["merged_at", "closed_at"], answers.now())
        self.edit(number, state="closed", merged=True, merged_by=answers.user(login), merge_commit_sha=commit, **when)
        return commit

    # What a test looks at.

    def status(self, head, context="review-ledger"):
        return next((one for one in reversed(self.statuses[head]) if one["context"] == context), {"state": None})

    def stances(self, number):
        """Each account's last review that is not a mere comment."""
        return {one["user"]["login"]: one["state"] for one in self.reviews[number] if one["state"] != "COMMENTED"}

    def is_blocked(self, number):
        head = self.pulls[number]["head"]["sha"]
        unmet = any(self.status(head, context)["state"] != "success" for context in self.required)
        return unmet or "CHANGES_REQUESTED" in self.stances(number).values()
