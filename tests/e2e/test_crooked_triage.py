"""Triage with Back, reload, a second tab, a colleague, an ended sign-in and a phone."""

import pytest
from playwright.sync_api import expect

from tests.desk import numbered, report, routes, seen
from tests.e2e.steps import PHONE, end_every_sign_in, fits_a_phone, press, sign_in_and_send_again, until_saved


@pytest.fixture
def batch(desk):
    desk.say("a", report(seen(severity="minor"), seen("Money is summed as floats", 30, "minor")))
    return desk.review(accept=False)


def triage_page(visit, actor, record):
    page = visit(actor, f"/rounds/{record.id}/triage/")
    expect(page.get_by_role("button", name="Keys")).to_be_visible()
    return page


def submit(page):
    press(page, "Submit the batch")
    return page.locator(".verdict h2")


def test_a_draft_outlasts_reload_search_back_and_another_tabs_filter(desk, visit, batch):
    page, other = (triage_page(visit, desk.teammate, batch) for _ in range(2))
    page.keyboard.press("j")
    page.reload()
    page.get_by_label("Search the batch").fill("app.py:30")
    page.keyboard.press("Enter")
    expect(page.locator(".item")).to_have_count(1)
    page.locator(".item").click(position={"x": 5, "y": 5})
    page.keyboard.press("f")
    until_saved(page)
    press(other, "Filter")
    page.go_back()
    expect(page.locator("#tally")).to_contain_text("1 must fix")
    expect(submit(page)).to_have_text("Changes requested")
    assert routes(desk.record(batch)) == {"i1-F1": "inline_fix", "i1-F2": "feature"}


def test_a_blocker_dropped_as_a_duplicate_still_blocks_after_the_merge_and_the_merge_can_be_undone(desk, visit):
    desk.say("a", report(seen(severity="blocker"), seen("Money is summed as floats", 30, "blocker")))
    page = triage_page(visit, desk.teammate, desk.review(accept=False))
    page.keyboard.type("dduplicate of F2\nxkxm")
    expect(page.locator(".item")).to_have_count(1)
    expect(page.locator("#tally")).to_contain_text("1 must fix")
    page.keyboard.press("u")
    expect(page.locator(".item")).to_have_count(2)
    expect(page.get_by_label("Reason for i1-F1", exact=True)).to_have_value("duplicate of F2")
    page.keyboard.type("xjxm")
    expect(page.locator(".item")).to_have_count(1)
    expect(submit(page)).to_have_text("Changes requested")


def test_who_loses_the_race_keeps_their_drafts_and_their_note_stays_off_other_rounds(desk, visit, batch):
    page = triage_page(visit, desk.teammate, batch)
    page.keyboard.press("d")
    page.locator("summary", has_text="More").click()
    page.get_by_label("Note for the record").fill("Only for this round")
    until_saved(page)
    expect(submit(triage_page(visit, desk.lead, batch))).to_have_text("Approved")
    press(page, "Submit the batch")
    expect(page.locator("main")).to_contain_text("Your note: Only for this round")
    desk.push(line50="v50 = 0")
    desk.say("a", report(seen("The loop never ends", 50, "blocker")))
    second = desk.review(accept=False)
    expect(submit(triage_page(visit, desk.teammate, second))).to_have_text("Changes requested")
    assert desk.record(second).triage[0].reason == ""


def test_a_batch_that_is_submitted_after_the_sign_in_has_ended_is_not_lost(desk, visit, batch):
    page = triage_page(visit, desk.teammate, batch)
    end_every_sign_in()
    page.keyboard.press("f")
    expect(page.locator("#tally")).to_contain_text("your sign-in has ended")
    press(page, "Submit the batch")
    sign_in_and_send_again(page, desk.teammate)
    expect(page.locator(".verdict h2")).to_have_text("Changes requested")


def test_keys_are_exact_across_the_end_of_a_page(desk, visit):
    desk.repo.commit({"notes.txt": numbered(600)})
    desk.say("a", report(*(seen(f"Fault {n}", 10 * n, "minor", "notes.txt", rule=f"R{n}") for n in range(1, 61))))
    record = desk.review(accept=False)
    page = visit(desk.teammate, f"/rounds/{record.id}/triage/?show=i1-F49")
    expect(page.get_by_role("button", name="Keys")).to_be_visible()
    page.keyboard.type("tfdkkke")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict h2")).to_have_text("Changes requested")
    decided = routes(desk.record(record))
    assert [decided[f"i1-F{n}"] for n in range(48, 53)] == ["inline_fix", "defer", "feature", "drop", "inline_fix"]


def test_one_reason_goes_to_all_that_are_selected_and_every_choice_fits_a_phone(desk, visit, batch):
    page = triage_page(visit, desk.teammate, batch)
    page.keyboard.press("a")
    page.keyboard.press("Shift+D")
    page.keyboard.type("by design\n")
    assert fits_a_phone(page)
    drop = page.locator(".item").first.locator("label", has_text="Drop").bounding_box()
    assert drop["x"] + drop["width"] <= PHONE["width"]
    expect(submit(page)).to_have_text("Approved")
    assert [one.decision_reason for one in desk.record(batch).findings] == ["by design"] * 2
