"""A change goes from an empty ledger to its exported record, in a browser, against a real `serve`."""

import json

from playwright.sync_api import expect

from reviews.sample import shop


def test_from_start_through_triage_resolution_and_audit_to_export(server, repo, cli, page, inspect):
    def click(name):
        page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name)).first.click()

    repo.commit(shop.START)
    repo.branch("refunds")
    repo.commit(shop.REFUNDS, "Refund an order")
    page.goto(server.sign_in_link)
    click("Sign in as")
    expect(page.get_by_text("You have no password yet")).to_be_visible()
    inspect()
    click("Add a repository")
    page.get_by_label("Folder on the server").fill(str(repo.path))
    click("Add the repository")
    expect(page.get_by_label("Branch or commit")).to_have_value("refunds")
    inspect()
    click("Start the review")

    # Nothing reloads the page here but its own polling.
    click("Triage the batch")
    expect(page.locator(".pane .marked")).to_contain_text("raise UnknownOrder")
    page.wait_for_load_state()
    page.keyboard.press("j")
    expect(page.locator(".pane .marked")).to_contain_text("the sum comes back")
    page.keyboard.press("Shift+E")
    page.keyboard.type("Covered next week\n")
    expect(page.locator("#tally")).to_contain_text("1 changed from the proposal")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict h2")).to_have_text("Changes requested")
    expect(page.get_by_text("changed it from “Must fix” to “Defer”. Covered next week")).to_be_visible()
    inspect()

    repo.commit(shop.REFUNDS_REMEDY | {"tests/test_refunds.py": shop.REFUNDS["tests/test_refunds.py"]}, "Mend it")
    click("Resolve the work items")
    click("Resolve i1-F1")
    click("Resolve the finding")
    expect(page.locator("#work")).to_contain_text("resolved")
    inspect()
    click("Start the next round")
    click("Start the review")
    expect(page.locator(".verdict.success h2")).to_have_text("Approved")
    verdict = page.url

    click("The code then and now")
    expect(page.get_by_text("It ran again and no longer reports this.")).to_be_visible()
    expect(page.locator(".excerpt .marked").last).to_contain_text("raise UnknownOrder")
    inspect()
    click("Changes")
    click("Since round 1")
    expect(page.locator(".line.added", has_text="class UnknownOrder")).to_be_visible()
    inspect()

    page.goto(verdict)
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        click("JSON")
    record = json.loads(download.value.path().read_text())
    assert record["outcome"] == "approved"
    assert {entry["finding"]: entry["status"] for entry in record["audit"]} == {"i1-F1": "accepted", "i1-F2": "settled"}
    cli("verify", download.value.path())
