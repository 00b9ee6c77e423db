"""The real command, a real server and a real Gitea."""

import pytest
import tomli_w

from tests.forges.team import signed
from tests.serving import Server, eventually


@pytest.mark.parametrize("told_by", ["webhooks", "polling"])
def test_from_opened_to_merged(gitea, cli, repo, home, told_by):
    settings = gitea.settings | {"poll_seconds": 1 if told_by == "polling" else 3_600}
    (home / "config.toml").write_text(tomli_w.dumps({"gitea": settings}))
    repo.commit({"app.py": "def total(prices):\n    return sum(prices)\n"})
    gitea.upload(repo, "main")
    gitea.require("review-ledger")
    assert "on Gitea: shadow mode" in cli("gitea", "connect", gitea.slug).stdout
    cli("gitea", "mode", "live")
    cli("user", "add", "lena", "--role", "lead")
    assert "lead  acts as  lena" in cli("gitea", "link", "lead", "lena").stdout
    repo.branch("change")
    repo.commit({"app.py": "def total(prices):\n    return sum(prices) + tax\n", "pay.py": "print(fee)\n"})
    gitea.upload(repo, "change")

    with Server(cli, "--workers", 1) as server:
        if told_by == "webhooks":
            hook = {"url": f"{server.url}/api/v1/gitea/webhook/", "content_type": "json"}
            hook["secret"] = cli.env["GITEA_WEBHOOK_SECRET"]
            gitea.ask("POST", "hooks", type="gitea", active=True, config=hook, events=["pull_request", "push"])
            body, headers = signed("push", {}, "another secret")
            assert server.request("POST", "/api/v1/gitea/webhook/", data=body, headers=headers).status_code == 403
        gitea.set_ci(repo.head, "success")
        number = gitea.open_pull("change")
        (batch,) = eventually(lambda: gitea.said(number), 120, "the batch")
        assert ("tax" in batch, "fee" in batch, gitea.status(repo.head)) == (True, True, "pending")

        gitea.comment(number, "lead", "/ledger drop i1-F2 The runner defines it")
        eventually(lambda: gitea.verdicts(number), what="the verdict")
        assert (gitea.status(repo.head), [line for line, _ in gitea.inline(number)]) == ("failure", [2])

        repo.commit({"app.py": "def total(prices, tax):\n    return sum(prices) + tax\n"})
        gitea.upload(repo, "change")
        gitea.set_ci(repo.head, "success")
        eventually(lambda: gitea.status(repo.head) == "success", 120, "a passing status")

        gitea.comment(number, "lead", "/ledger merge")
        eventually(lambda: gitea.branches() == ["main"], 120, "the merge")
    assert "Traceback" not in server.log, server.log
    assert (gitea.state(number), len(gitea.said(number))) == ("merged", 3)
    assert "no such deliveries" in cli("gitea", "deliveries", "--failed").stdout
    cli("verify")
