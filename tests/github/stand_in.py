"""A GitHub with one repository. It enforces the limits that the OpenAPI description leaves out."""

import itertools
import re
import subprocess
from collections import defaultdict

from tests.github import answers
from tests.github.server import Refused, Server, route
from tests.repos import IDENTITY

_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
_LONGEST_BODY = 65_536


class StandIn(Server):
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

    def merge(self, number, login):
        pull, tips = self.pulls[number], self.tips()
        base = pull["base"]["ref"]
        tree = self.git("merge-tree", "--write-tree", tips[base], pull["head"]["sha"])
        commit = self.git("commit-tree", tree, "-p", tips[base], "-m", pull["title"])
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

    # The API.

    @route("GET", "/user")
    def _user(self, call):
        if call.login.endswith("[bot]"):
            raise Refused(403, "Resource not accessible by integration")
        return answers.own_user(call.login)

    @route("GET", "installation")
    def _installation(self, call):
        return answers.installation()

    @route("POST", "/app/installations/{installation_id}/access_tokens", status=201)
    def _access_token(self, call, id):
        token = f"installation-{next(self._ids)}"
        self.logins[token] = "ledger[bot]"
        return {"token": token, "expires_at": answers.now()}

    @route("GET", "")
    def _repository(self, call):
        return answers.repository(self.slug)

    @route("GET", "pulls", "pulls")
    def _pulls(self, call):
        found = [one for one in self.pulls.values() if call.query.get("state", "open") in ("all", one["state"])]
        found = [one for one in found if call.query.get("base") in (None, one["base"]["ref"])]
        simple = [{k: v for k, v in one.items() if k not in ("merged_by", "comments")} for one in found]
        return sorted(simple, key=lambda one: (one["updated_at"], one["number"]), reverse=True)

    @route("GET", "pulls/{pull_number}", "pulls")
    def _pull(self, call, number):
        counts = {"comments": len(self.remarks[number]), "review_comments": len(self.inline[number])}
        pull = _found(self.pulls.get(number))
        return {"mergeable_state": "blocked" if self.is_blocked(number) else "clean"} | pull | counts

    @route("GET", "pulls/{pull_number}/reviews", "pulls")
    def _reviews(self, call, number):
        return self.reviews[number]

    @route("GET", "pulls/{pull_number}/comments", "pulls")
    def _inline(self, call, number):
        return self.inline[number]

    @route("POST", "pulls/{pull_number}/reviews", "pulls")
    def _create_review(self, call, number):
        pull, given = _found(self.pulls.get(number)), call.body
        if number in self.locked:
            raise Refused(422, "Unprocessable Entity", "lock prevents review")
        if given["event"] != "COMMENT" and pull["user"]["login"] == call.login:
            raise Refused(422, "Unprocessable Entity", "Can not approve your own pull request")
        for comment in given.get("comments", []):
            _within_limit(comment["body"])
            diff = self.git("diff", f"{pull['base']['ref']}...{given['commit_id']}", "--", comment["path"])
            hunks = [range(int(at), int(at) + int(n or 1)) for at, n in re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", diff)]
            first, last = comment.get("start_line"), comment.get("line")
            if first == last or not any(last in hunk and (first or last) in hunk for hunk in hunks):
                raise Refused(422, "Unprocessable Entity", "Line could not be resolved")
        body = _within_limit(given["body"])
        self.review(
            number, call.login, _STATES[given["event"]], body, *given.get("comments", []), commit=given["commit_id"]
        )
        return self.reviews[number][-1]

    @route("PUT", "pulls/{pull_number}/reviews/{review_id}", "pulls")
    def _edit_review(self, call, number, id):
        return _edited(self.reviews[number], id, call)

    @route("PUT", "pulls/{pull_number}/reviews/{review_id}/dismissals", "pulls")
    def _dismiss(self, call, number, id):
        review = _found(next((one for one in self.reviews[number] if one["id"] == id), None))
        if review["state"] not in ("APPROVED", "CHANGES_REQUESTED"):
            raise Refused(
                422, "Unprocessable Entity", f"Can not dismiss a {review['state'].lower()} pull request review"
            )
        review["state"] = "DISMISSED"
        return review

    @route("PUT", "pulls/{pull_number}/merge", "contents")
    def _merge(self, call, number):
        """It lets a blocked pull request through, as GitHub does for an administrator's token."""
        if self.pulls[number]["state"] != "open":
            raise Refused(405, "Pull Request is not mergeable")
        if call.body["sha"] != self.pulls[number]["head"]["sha"]:
            raise Refused(409, "Head branch was modified. Review and try the merge again.")
        return {"merged": True, "message": "Pull Request successfully merged", "sha": self.merge(number, call.login)}

    @route("GET", "issues", "issues")
    def _issues(self, call):
        return [one for one in self.issues.values() if call.query.get("creator") in (None, one["user"]["login"])]

    @route("POST", "issues", "issues", 201)
    def _create_issue(self, call):
        if len(call.body["title"]) > 256:
            raise Refused(422, "Validation Failed", "title is too long (maximum is 256 characters)")
        return self.issues[self.open_issue(call.body["title"], _within_limit(call.body["body"]), call.login)]

    @route("GET", "issues/{issue_number}", "issues")
    def _issue(self, call, number):
        if number in self.pulls:
            links = dict.fromkeys(["diff_url", "html_url", "patch_url", "url"])
            return answers.issue(number, "author", "A pull request", "", answers.NOWHERE) | {"pull_request": links}
        return _found(self.issues.get(number)) | {"comments": len(self.remarks[number])}

    @route("GET", "issues/{issue_number}/comments")
    def _remarks(self, call, number):
        _found(self.pulls.get(number) or self.issues.get(number))
        return self.remarks[number]

    @route("POST", "issues/{issue_number}/comments", status=201)
    def _create_remark(self, call, number):
        _found(self.pulls.get(number) or self.issues.get(number))
        if number in self.locked:
            raise Refused(403, "Unable to create comment because issue is locked.")
        return self.remark(number, call.login, _within_limit(call.body["body"]))

    @route("PATCH", "issues/comments/{comment_id}")
    def _edit_remark(self, call, id):
        return _edited([one for remarks in self.remarks.values() for one in remarks], id, call)

    @route("GET", "commits/{ref}/status", "statuses")
    def _combined_status(self, call, head):
        newest = list({one["context"]: one for one in self.statuses[head]}.values())
        passing = newest and all(one["state"] == "success" for one in newest)
        rest = {"sha": head, "repository": answers.repository(self.slug), "commit_url": "", "url": ""}
        return {"state": "success" if passing else "pending", "total_count": len(newest), "statuses": newest} | rest

    @route("GET", "commits/{ref}/check-runs", "checks")
    def _check_runs(self, call, head):
        return {"total_count": len(self.check_runs[head]), "check_runs": self.check_runs[head]}

    @route("POST", "statuses/{sha}", "statuses", 201)
    def _create_status(self, call, head):
        text = call.body["description"]
        if len(text) > 140 or any(char > "\uffff" for char in text):
            raise Refused(422, "Validation Failed", "description is too long, or has 4-byte Unicode")
        return self.set_status(head, login=call.login, **call.body)

    @route("GET", "git/ref/{ref}", "contents")
    def _ref(self, call, ref):
        tip = _found(self.tips().get(ref.removeprefix("heads/")))
        return answers.node(1) | {"ref": f"refs/{ref}", "object": {"type": "commit", "sha": tip, "url": ""}}

    @route("DELETE", "git/refs/{ref}", "contents", 204)
    def _delete_ref(self, call, ref):
        if ref.removeprefix("heads/") not in self.tips():
            raise Refused(422, "Reference does not exist")
        self.git("update-ref", "-d", f"refs/{ref}")

    @route("POST", "/graphql")
    def _threads(self, call):
        asked = call.body["variables"]
        roots = [one["id"] for one in self.inline[asked["number"]] if "in_reply_to_id" not in one]
        start = int(asked["after"] or 0)
        nodes = [
            {
                "isResolved": id in self.resolvers,
                "resolvedBy": {"login": self.resolvers[id]} if id in self.resolvers else None,
                "comments": {"nodes": [{"fullDatabaseId": str(id)}]},
            }
            for id in roots[start : start + 100]
        ]
        threads = {"nodes": nodes, "pageInfo": {"hasNextPage": len(roots) > start + 100, "endCursor": str(start + 100)}}
        return {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}


def _found(thing):
    if thing is None:
        raise Refused(404, "Not Found")
    return thing


def _within_limit(body):
    if len(body) > _LONGEST_BODY:
        raise Refused(422, "Validation Failed", "Body is too long (maximum is 65536 characters)")
    return body


def _edited(written, id, call):
    one = _found(next((one for one in written if one["id"] == id), None))
    if one["user"]["login"] != call.login:
        raise Refused(403, "Must have admin rights to Repository.")
    one["body"] = _within_limit(call.body["body"])
    return one
