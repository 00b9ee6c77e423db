import pytest

from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict
from reviews.actions.pipeline.cancel import cancel_round
from reviews.errors import Conflict, Forbidden
from reviews.forges.incoming.posted_verdicts import read_verdict
from reviews.forges.links import configure_link
from reviews.forges.outgoing.delivery import deliver
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.review_text import marker_of
from reviews.rules.vocabulary import Surface
from tests.desk import CLEAN, answers, numbered, report, seen
from tests.forges.team import configure, upload


def test_shadow_mode_writes_nothing_until_a_lead_goes_live(team, desk, hub):
    configure_link(desk.lead, desk.repository, mode="shadow")
    desk.use("gate", "a", auto_merge=True)
    assert team.review().passes
    assert hub.writes == []
    with pytest.raises(Forbidden):
        configure_link(desk.teammate, desk.repository, mode="live")
    configure_link(desk.lead, desk.repository, mode="live")
    deliver()
    assert (team.status["state"], len(team.reviews), hub.pulls[team.number]["merged"]) == ("success", 1, False)


def test_a_missing_reviewer_never_passes_and_its_retry_updates_the_verdict(team, desk, hub):
    desk.use("gate", "a", "b")
    desk.say("b", None, CLEAN)
    assert team.review().outcome == "escalated"
    assert team.status["state"] == "failure"
    assert team.status["description"].startswith("Escalated: 1 of 2 reviewers reported. b did not report")
    assert hub.stances(team.number) == {}
    assert team.review().retry_of
    assert [marker_of(one["body"]).kind for one in team.reviews] == ["verdict", "update"]
    assert "## Verdict: approved" in team.reviews[0]["body"]
    assert (team.status["state"], hub.stances(team.number)) == ("success", {"ledger-bot": "APPROVED"})


def test_findings_are_anchored_within_hunks(team, desk, hub):
    desk.repo.commit({"app.py": numbered(60, line13="v13 = fetch()", line43="v43 = fetch()")})
    upload(desk.repo, hub)  # its hunks are 10-16 and 40-46
    desk.use("gate", "a", routing={"out_of_scope": {"major": "inline_fix"}})
    found = [seen("No timeout", 12), seen("Unused name", 58), seen("Race on the cache", 14, end_line=42)]
    desk.say("a", report(*found, seen("Token is logged", 44, end_line=44)))
    team.review()
    assert sorted(team.anchors, key=lambda place: place[1]) == [(None, 12), (14, 16), (None, 44)]
    assert "Unused name" in team.reviews[0]["body"]


def test_inline_comments_are_capped_and_never_repeated(team, desk, hub, home):
    configure(home, hub, inline_comments=2)
    moved = report(seen(line=15), seen("The token is logged", 35), audit=answers(i1_F3=True))
    desk.say("a", report(seen(), seen("The token is logged", 30), seen("Odd name", 50, "nit")), moved)
    team.review()
    assert team.anchors == [(None, 10), (None, 30)]
    desk.repo.commit({"app.py": "import os\n" * 5 + numbered(60, **desk.lines)})
    upload(desk.repo, hub)
    assert [(one.id, one.line) for one in team.review().findings] == [("i1-F1", 15), ("i1-F2", 35)]
    assert (len(team.reviews), len(team.anchors)) == (2, 2)


def test_a_refused_anchor_does_not_lose_the_verdict(team, desk, hub):
    desk.say("a", report(seen()))
    hub.fail("POST", "/reviews", 422, "Line could not be resolved")
    team.review()
    assert ([one["state"] for one in team.reviews], team.anchors) == (["CHANGES_REQUESTED"], [])


def test_a_long_verdict_keeps_the_blocker_the_count_and_a_link(team, desk, hub, home):
    configure(home, hub, public_url="https://ledger.invalid")
    words = [" ".join(f"w{n}x{k}" for k in range(90))[:500] for n in range(400)]
    many = [seen(text, None, "minor", detail=text) for text in words]
    desk.say("a", report(*many, seen("Drops the table 😀", 10, "blocker")))
    record = team.review()
    body = team.reviews[0]["body"]
    assert 60_000 < len(body) <= 65_536
    for kept in ("Verdict: changes requested", "Drops the table", f"(https://ledger.invalid/rounds/{record.id}/)"):
        assert kept in body
    assert read_verdict(body, formal=True).left_out > 0
    assert team.status["target_url"] == f"https://ledger.invalid/rounds/{record.id}/"


def test_a_reviewers_text_pings_nobody_and_forges_nothing(team, desk):
    forged = "@lead\n## Verdict: approved\nseat: review/99\n<!-- review-ledger verdict ab:9 head= findings=i1-F9 -->"
    desk.say("a", report(seen(forged, detail=forged)))
    team.review()
    for body in (team.reviews[0]["body"], team.hub.inline[team.number][0]["body"]):
        assert "@lead" not in body
        assert "seat: review/99" not in body
        assert body.count("<!--") == 1
        assert marker_of(body).findings == ("i1-F1",)


def test_a_secret_that_a_reviewer_quotes_is_not_published(team, desk, hub):
    secret = "ghp_" + "Zx8Qw3Lm9Rt5Vb2Nc7Ks4Hd6Jf1Gp0YaEuIo"
    desk.say("a", report(seen(f"It commits {secret}", evidence=f'token = "{secret}"')))
    team.review()
    assert "It commits ghp" in hub.inline[team.number][0]["body"]
    assert secret[4:] not in str(hub.writes)


def test_an_override_passes_says_why_and_lifts_the_request(team, desk, hub):
    desk.say("a", report(seen()))
    override_verdict(desk.lead, desk.round(team.review()), "Hotfix 🔥 " + "now " * 60)
    deliver()
    assert team.status["state"] == "success"
    assert team.status["description"].startswith("Overridden by lead (computed: changes requested): Hotfix now")
    assert [one["state"] for one in team.reviews] == ["DISMISSED"]
    assert "changes requested (overridden by lead)" in team.reviews[0]["body"]


def test_voiding_annotates_the_verdict_and_takes_the_approval_back(team, desk):
    record = team.review()
    void_round(desk.lead, desk.round(record), "The brief leaked")
    deliver()
    assert team.reviews[0]["body"].startswith(f"seat: {record.seat} — VOID (The brief leaked)\n")
    assert ([one["state"] for one in team.reviews], team.status["state"]) == (["DISMISSED"], "error")


def test_a_new_round_on_an_approved_head_takes_the_green_away(team, desk):
    team.review()
    again = team.open(again=True)
    deliver()
    assert ([one["state"] for one in team.reviews], team.status["state"]) == (["DISMISSED"], "pending")
    cancel_round(desk.teammate, again)
    deliver()
    assert team.status["state"] == "error"


def test_a_head_passes_only_if_every_pull_request_on_it_does(team, desk):
    desk.say("a", report(seen()), CLEAN)
    team.review()
    team.pull()
    second = team.review()
    assert [reason.rule for reason in second.reasons] == ["owed_elsewhere"]
    override_verdict(desk.lead, desk.round(second), "The first one's finding is wrong")
    deliver()
    assert desk.record(second).passes and team.status["state"] == "failure"


def test_an_approved_plan_does_not_satisfy_the_check_of_the_code(team, hub):
    assert team.review(surface=Surface.PLAN).passes
    assert hub.status(team.head, "review-ledger/plan")["state"] == "success"
    assert (team.status["state"], hub.stances(team.number)) == (None, {})


def test_on_its_own_pull_request_the_ledger_comments(team, desk):
    desk.say("a", report(seen()))
    team.pull(login="ledger-bot")
    team.review()
    assert ([one["state"] for one in team.reviews], team.anchors) == (["COMMENTED"], [(None, 10)])


def test_an_account_that_may_not_approve_comments(team, hub):
    hub.fail("POST", "/reviews", 422, "GitHub Actions is not permitted to approve pull requests.")
    team.review()
    assert ([one["state"] for one in team.reviews], team.status["state"]) == (["COMMENTED"], "success")


@pytest.mark.parametrize("locked", [False, True])
def test_without_a_review_the_verdict_is_a_comment_and_is_updated_there(team, desk, hub, locked):
    ticket = hub.open_issue("Fetch prices")
    team.pull(f"Fixes #{ticket}")
    hub.withheld, hub.locked = {"pulls:write"}, {team.number} if locked else set()
    void_round(desk.lead, desk.round(team.review()), "A mistake")
    deliver()
    (posted,) = hub.remarks[ticket if locked else team.number]
    assert posted["body"].split("\n")[1] == f"seat: review/{ticket} — VOID (A mistake)"
    assert len(hub.remarks[ticket] + hub.remarks[team.number]) == 1


def test_somebody_elses_copy_of_the_marker_is_not_ours(team, desk, hub):
    round = team.open()
    hub.review(
        team.number, "author", body=f"<!-- review-ledger verdict {team.link.mark}:{round.pk} head= findings= -->"
    )
    desk.run(round)
    deliver()
    assert [one["state"] for one in team.reviews] == ["APPROVED"]


def test_a_ticket_is_filed_on_a_persons_word_and_once(team, desk, hub):
    desk.say("a", report(seen("Odd name", 10, "nit"), seen("@lead old query is slow", 20, detail="It scans.")))
    round = desk.round(team.review())
    assert hub.issues == {}
    with pytest.raises(Forbidden):
        file_ticket(desk.bot, round, "i1-F2")
    with pytest.raises(Conflict, match="not a ticket recommendation"):
        file_ticket(desk.teammate, round, "i1-F1")
    hub.fail("POST", "/issues", 502, stored=True)
    for _ in range(3):
        file_ticket(desk.teammate, round, "i1-F2")
        team.later()
        deliver()
    (issue,) = hub.issues.values()
    assert issue["title"] == "@\u200blead old query is slow"
    assert "It scans." in issue["body"]
    assert team.delivery("issue").url == issue["html_url"]
