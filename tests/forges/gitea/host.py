"""A new private repository on the real Gitea, and what people do and see there. It mirrors `github/host.py`."""

import itertools
import sqlite3
import threading
import time
from contextlib import closing, contextmanager, suppress
from unittest import mock

import requests

from tests.forges.gitea.server import PASSWORD
from tests.serving import eventually

_names = (f"shop-{number}" for number in itertools.count(1))
_STATES = {"REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


class GiteaHost:
    kind, bot = "gitea", "robot"

    def __init__(self, server):
        self.server, self.url, self.token = server, server.url, server.token
        self.settings = {"url": self.url, "bot_logins": [self.bot]}
        self.slug = server.ask("POST", "user/repos", name=next(_names), private=True)["full_name"]
        roles = {"ledger-bot": "admin", "author": "write", "lead": "write", "teammate": "write"}
        for login, role in (roles | {"stranger": "read", "robot": "read"}).items():
            self.ask("PUT", f"collaborators/{login}", permission=role)

    def ask(self, verb, path, login="acme", **body):
        return self.server.ask(verb, f"repos/{self.slug}/{path}", login, **body)

    def _all(self, path):
        pages = (self.ask("GET", f"{path}{'&' if '?' in path else '?'}page={page}") for page in itertools.count(1))
        return [one for page in itertools.takewhile(bool, pages) for one in page]

    def upload(self, repo, *refs, login="author", slug=None):
        address = self.url.replace("://", f"://{login}:{PASSWORD}@")
        repo.run("push", "-q", "--force", f"{address}/{slug or self.slug}.git", *refs)
        eventually(lambda: not self.server.ask("GET", f"repos/{slug or self.slug}")["empty"], what="the first push")

    def open_pull(self, branch, body=""):
        return self.ask("POST", "pulls", "author", head=branch, base="main", title="Fetch the values", body=body)[
            "number"
        ]

    def open_from_fork(self, repo, branch):
        self.fork = self.ask("POST", "forks", "stranger", name=self.slug.split("/")[1])["full_name"]
        self.upload(repo, f"HEAD:refs/heads/{branch}", login="stranger", slug=self.fork)
        return self.ask("POST", "pulls", "stranger", head=f"stranger:{branch}", base="main", title="Fork")["number"]

    def delete_fork(self, number):
        self.server.ask("DELETE", f"repos/{self.fork}", "stranger")

    def address(self, number):
        return f"{self.url}/{self.slug}/pulls/{number}"

    def open_issue(self, title, body):
        return self.ask("POST", "issues", "lead", title=title, body=body)["number"]

    def set_state(self, number, state):
        self.ask("PATCH", f"pulls/{number}", "lead", state=state)

    def comment(self, number, login, body):
        return self.ask("POST", f"issues/{number}/comments", login, body=body)["id"]

    def edit_comment(self, number, id, body):
        time.sleep(1)  # its times are whole seconds
        self.ask("PATCH", f"issues/comments/{id}", "teammate", body=body)

    def review(self, number, login, line, body):
        comments = [{"path": "app.py", "new_position": line, "body": body}]
        head = self.ask("GET", f"pulls/{number}")["head"]["sha"]
        self.ask("POST", f"pulls/{number}/reviews", login, event="COMMENT", commit_id=head, comments=comments)

    def set_ci(self, head, state, context="tests"):
        self.ask("POST", f"statuses/{head}", state=state, context=context)

    def require(self, *contexts):
        checks = {"enable_status_check": True, "status_check_contexts": contexts, "block_on_rejected_reviews": True}
        self.ask("POST", "branch_protections", rule_name="main", **checks)

    def merge(self, number, method="squash"):
        def merged():
            with suppress(requests.HTTPError):  # while it is still checking
                return self.ask("POST", f"pulls/{number}/merge", "lead", Do=method) is None

        eventually(merged, what="the merge")

    def wait_until_checked(self, number):
        eventually(lambda: self.ask("GET", f"pulls/{number}")["mergeable"], what="Gitea's check for conflicts")

    @contextmanager
    def restart_during_review(self, *, stored):
        """It is killed among a review's inline comments, or once it has stored all and before it is heard to say so."""
        send, killer = requests.request, threading.Thread(target=self._kill_while_drafting)

        def sending(verb, url, **options):
            if not (verb == "POST" and url.endswith("/reviews")):
                return send(verb, url, **options)
            if not stored:
                killer.start()
            send(verb, url, **options)
            self.server.crash()
            raise requests.ConnectionError

        try:
            with mock.patch("requests.request", sending):
                yield
        finally:
            if killer.ident:
                killer.join()
            if self.server.process.poll() is not None:
                self.server.start()

    def _kill_while_drafting(self):
        drafted = "SELECT count(*) FROM comment JOIN review ON review.id = review_id WHERE review.type = 0"
        with closing(sqlite3.connect(self.server.folder / "gitea.db")) as database:
            before, until = database.execute(drafted).fetchone(), time.monotonic() + 20
            while database.execute(drafted).fetchone() <= before and time.monotonic() < until:
                time.sleep(0.002)
        self.server.crash()

    # What a test looks at.

    def status(self, head):
        own = [one for one in self._all(f"statuses/{head}") if one["context"] == "review-ledger"]
        return max(own, key=lambda one: one["id"])["status"] if own else None

    def _own_reviews(self, number):
        return [one for one in self._all(f"pulls/{number}/reviews") if one["user"]["login"] == "ledger-bot"]

    def stances(self, number):
        own = self._own_reviews(number)
        return ["DISMISSED" if one["dismissed"] else _STATES.get(one["state"], one["state"]) for one in own]

    def verdicts(self, number):
        """As the page shows them."""
        timeline = self.ask("GET", f"issues/{number}/timeline")
        return [one["body"] for one in timeline if one["type"] == "review" and "## Verdict" in one["body"]]

    def inline(self, number):
        lists = [self.ask("GET", f"pulls/{number}/reviews/{one['id']}/comments") for one in self._own_reviews(number)]
        return sorted((one["position"], one["body"]) for comments in lists for one in comments)

    def said(self, number):
        comments = self.ask("GET", f"issues/{number}/comments")
        return [one["body"] for one in comments if one["user"]["login"] == "ledger-bot"]

    def issues(self):
        return sorted(one["title"] for one in self._all("issues?type=issues"))

    def branches(self):
        return sorted(one["name"] for one in self._all("branches"))

    def state(self, number):
        pull = self.ask("GET", f"pulls/{number}")
        return "merged" if pull["merged"] else pull["state"]
