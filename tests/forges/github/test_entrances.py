"""The command line and the API, as people and bots use them."""

import json

import tomli_w

from reviews.forges.outgoing.delivery import deliver
from tests.api_client import Api
from tests.desk import numbered, report, seen
from tests.forges.team import configure, upload


def test_from_the_command_line_with_no_server(hub, cli, repo, home):
    repo.commit({"app.py": numbered(60)})
    upload(repo, hub)
    repo.branch("change")
    repo.commit({"app.py": numbered(60, line10="v10 = fetch()")})
    upload(repo, hub)
    reply = json.dumps(report(seen(), seen("The old query is slow", 40)))
    (home / "policies").mkdir()
    policy = {"extends": "panel", "reviewers": [{"name": "a", "command": ["echo", reply]}]}
    (home / "policies" / "own.toml").write_text(tomli_w.dumps(policy))
    configure(home, hub, policy="own")
    url = hub.pulls[hub.open_pull("change")]["html_url"]

    assert "Shadow mode" in cli("review", url, status=3).stderr
    assert hub.writes == []
    assert "live mode" in cli("github", "mode", "live").stdout
    assert hub.status(repo.head)["state"] == "pending"
    hub.fail("POST", "/reviews", 502, stored=True)
    assert cli.json("review", url, "--accept", status=1)["artifact"]["name"] == "#1"
    assert (hub.status(repo.head)["state"], len(hub.reviews[1])) == ("failure", 1)
    assert "Filed i1-F2 as #2" in cli("github", "file", 1, "i1-F2").stdout

    hub.withheld = {"statuses:write"}
    assert "'Commit statuses: read and write'" in cli("override", 1, "--reason", "Urgent").stderr
    hub.withheld = set()
    failed = cli("github", "deliveries", "--failed").stdout.split()[0]
    assert "success on" in cli("github", "deliveries", "--retry", failed).stdout
    assert "change is deleted" in cli("github", "merge", 1).stdout
    cli("verify")


def test_through_the_api(team, desk, hub):
    desk.say("a", report(seen("The old query is slow", 20)))
    bot, lead = Api.of(desk.bot), Api.of(desk.lead)
    asked = {"repository": "shop", "pull_request": team.pull()}
    assert bot.post("rounds/", asked | {"pull_request": hub.pulls[1]["html_url"]}, 400)["code"] == "invalid_request"
    assert bot.post("rounds/", asked | {"labels": ["verify:adherence-passed"]}, 400)["code"] == "invalid_request"
    assert bot.post("rounds/", asked | {"pull_request": 9}, 404)["code"] == "unknown_pull_request"
    hub.fail("GET", "/pulls/1", 502)
    assert bot.post("rounds/", asked, 503)["code"] == "github_unavailable"
    hub.calls.clear()
    Api.of(desk.viewer).post("rounds/", asked, 403)
    assert hub.calls == []

    id = bot.post("rounds/", asked, 202, Idempotency_Key="once")["id"]
    hub.withheld = {"issues:write"}
    assert team.chores().passes
    bot.post(f"rounds/{id}/github/issues/", {"finding": "i1-F1"}, 403)
    lead.post(f"rounds/{id}/github/issues/", {"finding": "i1-F1"}, 202)
    deliver()
    (failed,) = bot.get("github/deliveries/?state=failed")["results"]
    assert "'Issues: read and write'" in failed["note"]
    assert Api.of(desk.outsider).get("github/deliveries/")["results"] == []
    hub.withheld = set()
    lead.post(f"github/deliveries/{failed['id']}/retry/", None, 202)
    lead.post(f"rounds/{id}/github/merge/", None, 202)
    deliver()
    assert (len(hub.issues), hub.pulls[1]["merged"]) == (1, True)
