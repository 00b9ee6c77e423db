"""The stand-in, with the verbs of `gitea/host.py`."""

from contextlib import contextmanager


class GitHubHost:
    kind, bot = "github", "robot[bot]"

    def __init__(self, hub):
        self.hub, self.url, self.token, self.slug = hub, hub.url, hub.token, hub.slug
        self.settings = {"url": self.url}
        self.open_pull, self.open_issue = hub.open_pull, hub.open_issue

    def upload(self, repo, *refs):
        repo.run("push", "-q", "--force", str(self.hub.bare), *refs)
        self.hub.follow_branches()

    def open_from_fork(self, repo, branch):
        self.upload(repo, f"HEAD:refs/heads/{branch}")
        return self.hub.open_pull(branch, login="stranger", fork="kept")

    def delete_fork(self, number):
        self.hub.edit(number, head=self.hub.pulls[number]["head"] | {"repo": None})

    def address(self, number):
        return self.hub.pulls[number]["html_url"]

    def set_state(self, number, state):
        self.hub.edit(number, state=state)

    def comment(self, number, login, body):
        self.hub.edit(number)
        return self.hub.remark(number, login, body)["id"]

    def edit_comment(self, number, id, body):
        (remark,) = [one for one in self.hub.remarks[number] if one["id"] == id]
        remark |= {"body": body, "updated_at": "2999-01-01T00:00:00Z"}

    def review(self, number, login, line, body):
        self.hub.review(number, login, "COMMENTED", "", {"path": "app.py", "line": line, "body": body})

    def set_ci(self, head, state, context="tests"):
        self.hub.set_status(head, context, state)

    def require(self, *contexts):
        self.hub.required = contexts

    def merge(self, number, method="squash"):
        self.hub.merge(number, "lead", method)

    def wait_until_checked(self, number):
        """The stand-in knows at once."""

    @contextmanager
    def restart_during_review(self, *, stored):
        self.hub.fail("POST", "/reviews", 0, stored=stored)
        yield

    # What a test looks at.

    def status(self, head):
        return self.hub.status(head)["state"]

    def stances(self, number):
        return [one["state"] for one in _own(self.hub.reviews[number])]

    def verdicts(self, number):
        return [one["body"] for one in _own(self.hub.reviews[number]) if "## Verdict" in one["body"]]

    def inline(self, number):
        return sorted((one["line"], one["body"]) for one in _own(self.hub.inline[number]))

    def said(self, number):
        return [one["body"] for one in _own(self.hub.remarks[number])]

    def issues(self):
        return sorted(one["title"] for one in self.hub.issues.values())

    def branches(self):
        return sorted(self.hub.tips())

    def state(self, number):
        pull = self.hub.pulls[number]
        return "merged" if pull["merged"] else pull["state"]


def _own(written):
    return [one for one in written if one["user"]["login"] == "ledger-bot"]
