import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviews.actions.decisions.submissions import submit_report
from reviews.models import Assignment
from tests.desk import CLEAN, answers, numbered, report, seen
from tests.web.reading import is_green, words

HTMX = {"HX-Request": "true"}


def pages_of(record):
    tickets = ["/repositories/shop/", "/repositories/shop/tickets/7/"]
    return ["/", "/rounds/", f"/rounds/{record.id}/", f"/rounds/{record.id}/changes/", *tickets]


@pytest.mark.parametrize("fate", ["stale", "void", "overridden", "reviewers missing"])
def test_only_a_standing_approval_looks_green(desk, browse, fate):
    lead = browse(desk.lead)
    desk.use("panel", "a", "b")
    if fate in ("overridden", "reviewers missing"):
        desk.say("b", None)
    record = desk.review()
    if record.outcome == "approved":
        assert all(is_green(lead.get(url)) for url in pages_of(record))
    if fate == "stale":
        desk.push(line20="v20 = 0")
    elif fate != "reviewers missing":
        lead.post(f"/rounds/{record.id}/{'void' if fate == 'void' else 'override'}/", {"reason": "Because"})
    for url in pages_of(record):
        page = lead.get(url)
        assert not is_green(page), url
        assert fate in words(page).lower(), url


def test_a_missing_reviewer_is_named_above_the_verdict_and_can_be_retried(desk, browse):
    desk.use("panel", "a", "b")
    desk.say("b", None, CLEAN)
    record, teammate = desk.review(), browse(desk.teammate)
    text = words(teammate.get(f"/rounds/{record.id}/"))
    assert text.index("b (required, failed)") < text.index("b did not report (failed)")
    assert "Review again with today’s policy" in text
    assert "Settle the escalation" not in text
    retry = teammate.post(f"/rounds/{record.id}/retry/", {"reviewer": "b"})
    assert desk.run(desk.repository.rounds.latest("id")).outcome == "approved"
    assert is_green(teammate.get(retry.url))


def test_a_lead_settles_an_escalation_with_a_reason(desk, browse):
    desk.say("a", None)
    record, lead = desk.review(), browse(desk.lead)
    url = f"/rounds/{record.id}/settle/"
    assert browse(desk.teammate).get(url).status_code == 403
    assert lead.post(url, {"choice": "merge", "reason": " "}).status_code == 400
    text = words(lead.post(url, {"choice": "merge", "reason": "The outage"}, follow=True))
    assert "Overridden by lead" in text
    assert "Waived: 0 of 1 reviewer reported." in text
    again = lead.post(url, {"choice": "merge", "reason": "What I typed"})
    assert "is overridden already" in words(again)
    assert "What I typed" in again.text


def test_no_report_or_alert_reaches_a_reviewer_who_has_yet_to_report(desk, browse):
    desk.use("panel", {"name": "first", "remote": desk.bot.name}, {"name": "second", "remote": desk.teammate.name})
    round = desk.open()
    first = Assignment.objects.get(reviewer="first")
    submit_report(desk.bot, first, json.dumps(report(seen("Leaks the key", 10, "blocker", category="security"))))
    peer, lead, base = browse(desk.teammate), browse(desk.lead), f"/rounds/{round.pk}/"
    below = ["", "progress/", "triage/", "audit/", "changes/", "changes/file/?path=app.py", f"reports/{first.pk}/"]
    for url in ["/", "/findings/", "/repositories/shop/tickets/7/", *(base + end for end in below)]:
        assert "Leaks the key" not in peer.get(url).text, url
    assert "1 of 2 done" in words(peer.get(f"{base}progress/"))
    assert "Waiting for your report" in words(peer.get("/"))
    assert "Leaks the key" in words(lead.get("/"))
    assert lead.get(f"{base}reports/{first.pk}/").status_code == 409
    lead.post(f"{base}cancel/")
    assert lead.get(f"{base}progress/").headers["HX-Refresh"] == "true"
    assert "Leaks the key" in words(lead.get(f"{base}reports/{first.pk}/"))


def test_scores_and_rulings_stand_beside_their_findings(desk, browse):
    desk.use(
        "gate",
        "a",
        {"name": "scorer", "role": "scorer"},
        {"name": "judge", "role": "adjudicator"},
        adjudication={"enabled": True},
    )
    met = [{"number": 1, "status": "met", "evidence": {"path": "app.py", "line": 30}}]
    desk.say("a", report(seen(severity="blocker"), criteria=met, vote="revise"))
    desk.say("scorer", {"scores": [{"finding": "i1-F1", "confidence": 9, "reason": "Seen to hang"}]})
    desk.say("judge", {"rulings": [{"finding": "i1-F1", "ruling": "valid", "evidence": "app.py:10 has none"}]})
    record = desk.review(criteria=["Values are fetched"])
    text = words(browse(desk.viewer).get(f"/rounds/{record.id}/"))
    assert "Scored 9 of 10 Seen to hang" in text
    assert "Ruled valid app.py:10 has none" in text
    assert "1. Values are fetched a app.py:30 met" in text
    assert "tokens unknown" in text


def test_skipped_stages_give_their_reasons(desk, browse):
    desk.use("gate", "a", {"name": "scorer", "role": "scorer"})
    text = words(browse(desk.viewer).get(f"/rounds/{desk.review().id}/"))
    assert "scorer skipped There was nothing to score." in text
    assert "nothing to raise" in text


def test_an_addendum_from_a_file_reopens_the_round(desk, browse):
    record, lead = desk.review(), browse(desk.lead)
    url = f"/rounds/{record.id}/addendum/"
    assert lead.post(url, {"reviewer": "a", "text": "Looks fine"}).status_code == 400
    file = SimpleUploadedFile("more.json", json.dumps(report(seen("One more thing"))).encode("utf-16"))
    page = lead.post(url, {"reviewer": "a", "file": file}, follow=True)
    assert "One more thing" in words(page)
    assert not is_green(page)


def test_at_the_cap_a_lead_grants_a_round(desk, browse):
    desk.use("panel", "a", max_rounds=1)
    desk.say("a", report(seen()))
    url, lead = f"/rounds/{desk.review().id}/", browse(desk.lead)
    assert "The round cap of 1 is reached" in words(lead.get(url))
    assert "round cap" not in words(lead.post(f"{url}grant/", {"reason": "Nearly there"}, follow=True))
    assert "lead granted one more round Nearly there" in words(lead.get("/repositories/shop/tickets/7/"))


def test_a_long_file_comes_in_parts_with_each_finding_under_its_line(desk, browse):
    desk.repo.commit({"café menu.py": numbered(900)})
    desk.say("a", report(seen("Early", 400, path="café menu.py"), seen("Something late", 401, path="café menu.py")))
    url, viewer = f"/rounds/{desk.review().id}/changes/", browse(desk.viewer)
    assert "v400" not in viewer.get(url).text
    first, second = (
        words(viewer.get(f"{url}file/", {"path": "café menu.py", "page": n}, headers=HTMX)) for n in (1, 2)
    )
    assert "v400 = 400 major Early" in first
    assert "v401 = 401 major Something late" in second
    assert "Something late" not in first
    assert "Early" not in second
    assert viewer.get(f"{url}file/?path=../README.md").status_code == 404


def test_the_audit_shows_the_claim_the_code_and_the_answer(desk, browse):
    desk.say("a", report(seen(), seen("The result is never checked", 50)), report(audit=answers(i1_F1=True)))
    desk.review()
    desk.push(line10="v10 = fetch(10, timeout=5)")
    desk.resolve("i1-F1")
    record, teammate = desk.review(), browse(desk.teammate)
    url = f"/rounds/{record.id}/"
    assert "teammate says addressed" in words(teammate.get(f"{url}audit/"))
    then, now = words(teammate.get(f"{url}audit/i1-F1/", headers=HTMX)).split("Now")
    assert "10 - v10 = fetch(10) 11 v11" in then
    assert "10 + v10 = fetch(10, timeout=5) 11 v11" in now
    since = words(teammate.get(f"{url}changes/file/?path=app.py&since"))
    assert "timeout=5" in since
    assert "fetch(50)" not in since
    text = words(teammate.post(f"{url}audit/i1-F2/answer/", {"answer": "accepted", "reason": "Ran it"}, follow=True))
    assert "accepted by teammate Ran it" in text
    assert desk.record(record).outcome == "approved"


def test_the_audit_is_there_while_the_batch_waits(desk, browse):
    desk.say("a", report(seen()), report(seen("Crashes now", 20, "blocker"), audit=answers(i1_F1=False)))
    desk.review()
    desk.push(line20="v20 = 1 / 0")
    record = desk.review(accept=False)
    assert "refused by a" in words(browse(desk.viewer).get(f"/rounds/{record.id}/audit/"))
