"""A small repository with a panel whose second reviewer waits until it is let go."""

from tests.hosts import write_policy
from tests.serving import eventually

_REVIEWER = 'echo $$ >> "$0/$1.runs"; while [ ! -e "$0/$1.go" ]; do sleep 0.05; done; echo \'{"findings": []}\''


class Shop:
    def __init__(self, host, repo):
        self.host, self.folder = host, repo.path.parent
        repo.commit({"app.py": "price = 1\n"})
        repo.branch("change")
        repo.commit({"app.py": "price = fetch()\n"})
        write_policy(host, "two", self.reviewer("quick"), self.reviewer("held"))
        self.let_go("quick")
        self.token = host("token", "create", "bot", "--repo", repo.path).stdout.strip()

    def reviewer(self, name):
        return {"name": name, "command": ["sh", "-c", _REVIEWER, str(self.folder), name]}

    def let_go(self, name="held"):
        (self.folder / f"{name}.go").touch()

    def runs(self, name):
        """The process id of each."""
        path = self.folder / f"{name}.runs"
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def open(self, server, ticket=1):
        asked = {"repository": "shop", "ticket": ticket, "policy": "two", "base": "main", "head": "change"}
        opened = server.request("POST", "/api/v1/rounds/", self.token, json=asked)
        assert opened.status_code == 202, opened.text
        return opened.headers["Location"]

    def outcome(self, server, round):
        return server.get(f"{round}?wait=90", self.token).json()["outcome"]

    def wait_until_half_done(self, round_id=1):
        def states():
            shown = self.host("export", round_id, "--format", "json", status=None).stdout
            return self.runs("held") and '"reported"' in shown

        eventually(states)
