import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from reviews.models import Assignment
from reviews.workers.claims import claim_round
from reviews.workers.runner import run_stage
from tests.desk import audited, report, seen


@pytest.fixture
def person(desk, browse):
    desk.use("panel", {"name": "eyes", "remote": desk.teammate.name})
    return browse(desk.teammate)


def page(round):
    return f"/assignments/{round.assignments.get(account='teammate').pk}/"


def test_a_person_reports_a_finding_and_audits_it_in_the_next_round(desk, person):
    round = desk.open(criteria=["Prices load"])
    assert page(round) in person.get("/").text
    typed = {"findings": 1, "findings-0-title": "No timeout", "findings-0-path": "app.py", "findings-0-line": 10}
    typed |= {"findings-0-severity": "major", "criteria-0-status": "met", "criteria-0-evidence.path": "app.py"}
    longer = person.post(page(round), typed | {"do": "add"}, follow=True).text
    assert 'value="No timeout"' in longer and "findings-1-title" in longer

    assert person.post(page(round), typed | {"do": "report", "findings": 2}).url == f"/rounds/{round.pk}/"
    record = desk.triage(desk.run(round))
    assert [(f.title, f.line, f.severity) for f in record.findings] == [("No timeout", 10, "major")]
    assert [(c.status, c.evidence.path) for c in record.assignments[0].report.criteria] == [("met", "app.py")]

    desk.push(line10="v10 = fetch(10, timeout=5)")
    second = desk.open()
    assert "No timeout" in person.get(page(second)).text
    person.post(page(second), {"do": "report", "audit-0-accepted": "no", "audit-0-note": "Line 30 still has none"})
    assert audited(desk.run(second)) == {"i1-F1": "refused"}


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ({}, "The form is empty"),
        ({"findings-0-title": "It hangs"}, "Choose how severe it is"),
        ({"findings-0-title": "It hangs", "findings-0-path": "ap.py"}, "It may mean app.py"),
        ({"findings-0-title": "It hangs", "findings-0-path": "app.py", "findings-0-line": "400"}, "which has 60 lines"),
        ({"findings-0-detail": "It hangs"}, "Fill this in"),
        ({"findings-0-title": "It hangs", "findings-0-line": "0"}, "greater than or equal to 1"),
    ],
)
def test_a_form_that_is_empty_or_half_filled_is_no_clean_report(desk, person, typed, told):
    response = person.post(page(desk.open()), typed | {"do": "report"})
    assert (response.status_code, Assignment.objects.get().state) == (400, "open")
    assert all(text in response.text for text in (told, *typed.values()))


def test_after_the_deadline_what_was_typed_is_not_lost(desk, person):
    round = desk.open()
    Assignment.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    text = person.post(page(round), {"do": "report", "report-summary": "An hour of work"}).text
    assert "has ended as missing" in text and "An hour of work" in text


def test_a_report_can_be_sent_as_a_file(desk, person):
    round = desk.open()
    file = SimpleUploadedFile("report.json", json.dumps(report(seen())).encode("utf-16"))
    person.post(page(round), {"do": "upload", "file": file})
    assert [finding.line for finding in desk.run(round).findings] == [10]


def test_a_scorer_gets_a_form_for_scores(desk, person):
    desk.use("gate", "a", {"name": "eyes", "role": "scorer", "remote": "teammate"})
    desk.say("a", report(seen()))
    round = desk.open()
    claim = claim_round(round)
    run_stage(round, claim)
    assert "The call has no timeout" in person.get(page(round)).text
    person.post(page(round), {"do": "report", "scores-0-confidence": 2, "scores-0-reason": "The caller sets one"})
    run_stage(round, claim)
    assert [(f.score.confidence, f.disposition) for f in desk.record(round).findings] == [(2, "drop")]
