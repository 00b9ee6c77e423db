"""The triage form, sent as a browser without JavaScript sends it."""

import pytest

from reviews.models import TriageDraft
from tests.desk import report, routes, seen
from tests.web.reading import fields, words


class Form:
    def __init__(self, client, record, query=""):
        self.client, self.url = client, f"/rounds/{record.id}/triage/"
        self.page = client.get(self.url + query)

    def press(self, edits=None, **buttons):
        self.page = self.client.post(self.url, fields(self.page) | (edits or {}) | buttons, follow=True)
        return words(self.page)


@pytest.fixture
def form(desk, browse, batch):
    return Form(browse(desk.teammate), batch)


def test_the_first_finding_comes_with_its_code_and_each_reviewers_words(form):
    text = words(form.page)
    assert "v10 = fetch(10)" in text
    assert "No timeout is set on the call" in text
    assert "2 of 2" in text
    assert "rated blocker, major" in text


def test_submitting_takes_the_proposals_and_the_amendments(desk, batch, form):
    text = form.press({"route:i1-F2": "defer", "reason:i1-F2": "After the release"}, do="submit", note="Looked")
    record = desk.record(batch)
    assert routes(record) == {"i1-F1": "feature", "i1-F2": "defer", "i1-F3": "inline_fix"}
    assert record.triage[0].reason == "Looked"
    assert "teammate changed it from “Must fix” to “Defer”. After the release" in text
    assert not TriageDraft.objects.exists()


def test_lowering_a_blocker_without_a_reason_keeps_every_edit(desk, batch, form):
    text = form.press({"route:i1-F1": "drop", "route:i1-F3": "ticket"}, do="submit", note="Mine")
    assert "Lowering a blocker or a major needs a reason: i1-F1. Your drafts are kept." in text
    assert (fields(form.page)["route:i1-F1"], fields(form.page)["route:i1-F3"]) == ("drop", "ticket")
    assert ">Mine</textarea>" in form.page.text
    assert desk.record(batch).state == "triage"


def test_drafts_are_private_and_a_second_submit_overwrites_nothing(desk, browse, batch, form):
    form.press({"route:i1-F3": "drop"}, do="save")
    other = Form(browse(desk.lead), batch)
    assert fields(other.page)["route:i1-F3"] == "inline_fix"
    other.press(do="submit")
    text = form.press({"route:i1-F2": "ticket", "reason:i1-F2": "Later"}, do="submit")
    assert "lead has triaged it already" in text
    assert "What you had drafted i1-F2 Follow-up ticket Later i1-F3 Drop" in text
    assert routes(desk.record(batch))["i1-F3"] == "inline_fix"


def test_a_batch_that_somebody_regrouped_is_refused_and_only_real_edits_stay(desk, browse, batch, form):
    Form(browse(desk.lead), batch).press(selected=["i1-F3", "i1-F2"], do="merge")
    assert "Look at the batch again" in form.press({"route:i1-F1": "ticket", "reason:i1-F1": "Old"}, do="submit")
    assert fields(form.page)["route:i1-F1"] == "ticket"
    # It was shown as an inline fix, and left alone. Now it holds a major.
    assert fields(form.page)["route:i1-F3"] == "feature"


def test_turning_a_page_does_not_hide_that_the_batch_has_changed(desk, browse, batch, form):
    Form(browse(desk.lead), batch).press(split="i1-F1", move="1")
    assert "since you opened this batch" in form.press(turn="1")
    assert "since you opened this batch" not in form.press(turn="1")


def test_drafts_follow_a_batch_into_the_next_round(desk, browse, batch, form):
    desk.push(line20="v20 = 0")
    assert "The head has moved" in form.press({"route:i1-F2": "defer", "reason:i1-F2": "Soon"}, do="submit")
    carried = fields(Form(form.client, desk.review(accept=False)).page)
    assert (carried["route:i1-F2"], carried["reason:i1-F2"]) == ("defer", "Soon")


def test_split_and_merge(desk, batch, form):
    assert "A split moves some of them" in form.press(split="i1-F1")
    assert "i1-F4 was split off i1-F1." in form.press(split="i1-F1", move="1")
    assert "Merged into i1-F2." in form.press(selected=["i1-F2", "i1-F4"], do="merge")
    assert {f.id: f.reviewers for f in desk.record(batch).findings}["i1-F2"] == ["a", "b"]
    assert "Merge by teammate into i1-F2" in words(form.client.get(f"/rounds/{batch.id}/?superseded"))


def test_refusing_the_batch_escalates(desk, batch, form):
    assert "teammate refused the batch. Wrong branch" in form.press(do="refuse", note="Wrong branch")
    assert desk.record(batch).outcome == "escalated"


@pytest.mark.parametrize(
    ("query", "shown"),
    [("?severity=minor", "F3"), ("?reviewer=b", "F1"), ("?q=never+checked", "F2"), ("?only=inline_fix", "F3")],
)
def test_filters(batch, form, query, shown):
    rows = [name for name in fields(Form(form.client, batch, query).page) if name.startswith("route:")]
    assert rows == [f"route:i1-{shown}"]


def test_a_batch_of_many_pages_is_decided_in_bulk_and_page_by_page(desk, browse):
    desk.say("a", report(*(seen(f"Fault {n}", 1, "major", f"file{n}.py", rule=f"R{n}") for n in range(120))))
    record = desk.review(accept=False)
    form = Form(browse(desk.teammate), record)
    assert "Drafted 120 findings as “Drop”" in form.press(
        bulk="drop", bulk_reason="Noise", everything="on", selected="i1-F1"
    )
    form.press({"route:i1-F1": "feature"}, after="i1-F100")
    assert "route:i1-F1" not in fields(form.page)
    form.press({"route:i1-F120": "defer"}, do="submit")
    decided = routes(desk.record(record))
    assert (decided.pop("i1-F1"), decided.pop("i1-F120"), set(decided.values())) == ("feature", "defer", {"drop"})


def test_bad_input_and_viewers_decide_nothing(desk, browse, batch, form):
    assert "A disposition is one of" in form.press({"route:i1-F1": "later"}, do="submit")
    assert "Look at the batch again" in form.press(do="submit", version="x")
    viewer = browse(desk.viewer)
    assert "Triage takes the role reviewer" in words(viewer.get(form.url))
    assert viewer.post(form.url, {"do": "submit"}).status_code == 403
    assert desk.record(batch).state == "triage"


def test_whoever_triages_is_told_of_source_that_nobody_read(desk, browse):
    desk.repo.commit({"main.go": "package main\n", "notes.md": "# Notes\n"})
    desk.use("panel", {"name": "a", "reads": ["*.py"]})
    desk.say("a", report(seen()))
    page = words(browse(desk.teammate).get(f"/rounds/{desk.review(accept=False).id}/triage/"))
    assert "Not read, which forbids approval: main.go ." in page
