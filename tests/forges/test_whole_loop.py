import pytest

from reviews.forges.github import client
from reviews.forges.outgoing.merging import order_merge
from reviews.models import Merge
from tests.desk import answers, audited, report, seen
from tests.forges.github import description


def test_from_webhook_to_merge(team, desk, hub):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen(), seen("Spelling", 30, "nit")), report(audit=answers(i1_F1=True, i1_F2=True)))
    hub.required = ["review-ledger"]
    ticket = hub.open_issue("Fetch prices", "## Acceptance criteria\r\n- [ ] Prices load\r\n")
    number = team.pull(f"Closes #{ticket}")
    hub.remark(number, "teammate", "Thanks for this.")
    thread = hub.review(number, "teammate", "COMMENTED", "", {"path": "app.py", "line": 50, "body": "Why?"})
    hub.resolvers[thread[0]] = "teammate"
    hub.calls.clear()
    client._identities.clear()

    team.webhook("opened")
    first = team.chores()
    assert (first.state, first.seat, first.opening.criteria[0].text) == ("triage", f"review/{ticket}", "Prices load")
    assert (team.status["state"], team.reviews) == ("pending", [])
    assert "triage" in team.status["description"]

    desk.triage(first)
    team.chores()
    assert team.status["state"] == "failure"
    assert [one["state"] for one in team.reviews] == ["CHANGES_REQUESTED"]
    assert team.reviews[0]["body"].startswith(f"seat: review/{ticket}\n\n## Verdict: changes requested")
    assert team.anchors == [(None, 50), (None, 10), (None, 30)]
    assert hub.is_blocked(number)
    assert len(hub.calls) == 15

    hub.calls.clear()
    team.push(line10="v10 = fetch(10, timeout=5)")
    assert desk.resolve("i1-F1").revision == team.head
    team.webhook("synchronize")
    second = team.chores()
    assert (second.outcome, audited(second)) == ("approved", {"i1-F1": "accepted", "i1-F2": "accepted"})
    assert (team.status["state"], hub.stances(number)) == ("success", {"ledger-bot": "APPROVED"})
    assert "**i1-F1** accepted" in team.reviews[1]["body"]
    assert not hub.is_blocked(number)
    assert len(hub.calls) == 16

    order_merge(desk.lead, desk.round(second))
    team.chores()
    team.webhook("closed")
    team.chores()
    merge = Merge.objects.get()
    assert (merge.head, merge.outcome, merge.merged_by, merge.stale) == (team.head, "approved", "lead", False)
    assert list(hub.tips()) == ["main"]
    assert "timeout=5" in hub.git("show", "main:app.py")


@pytest.mark.skipif(not description.available(), reason=description.ABSENT)
def test_the_description_notices_what_does_not_fit():
    route = "/repos/{owner}/{repo}/statuses/{sha}"
    assert "'green' is not one of" in description.misfits("POST", route, {}, {"state": "green"}, 422, None)[0]
    assert "unknown field" in description.misfits("POST", route, {}, {"state": "error", "txt": ""}, 422, None)[0]
    assert "required property" in description.misfits("POST", route, {}, {"state": "error"}, 201, {})[0]
    assert description.misfits("DELETE", route, {}, None, 204, None) == [f"GitHub has no DELETE {route}"]
