"""Thirty findings, some with awkward text, triaged without the mouse."""

import json

from playwright.sync_api import expect

from tests.desk import numbered, report, seen

AWKWARD = [
    seen("x" * 300, 1, "nit", "deep/" * 40 + "module.py"),
    seen("الاستدعاء لا يحتوي على مهلة 🎉 " * 4, 295, "nit", "notes.txt", detail="![a](https://a.invalid/a.png)"),
]


def test_thirty_findings_by_keyboard(server, repo, cli, tmp_path, page, inspect):
    repo.commit({"README.md": "# Shop\n"})
    repo.commit({"notes.txt": numbered(300)})
    blocker = seen("The call has no timeout", 10, "blocker", "notes.txt")
    majors = [seen(f"Fault {n}", 10 * n, "major", "notes.txt", rule=f"R{n}") for n in range(2, 29)]
    (tmp_path / "a.json").write_text(json.dumps(report(blocker, *majors, *AWKWARD)))
    (tmp_path / "b.json").write_text(json.dumps(report(blocker)))
    reports = ("--report", tmp_path / "a.json", "--report", tmp_path / "b.json")
    round = cli.json("review", repo.path, *reports, status=3)
    assert len(round["findings"]) == 30
    page.goto(server.sign_in_link)
    page.get_by_role("button", name="Sign in as").click()
    page.goto(f"{server.url}/rounds/{round['id']}/triage/")
    keys, tally, current = page.keyboard, page.locator("#tally"), page.locator(".item.current")

    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Merge the selected findings")
    keys.press("Escape")
    keys.press("s")
    keys.type(" \n")
    expect(page.get_by_text("i1-F31 was split off i1-F1")).to_be_visible()
    keys.type("xkxm")
    expect(page.get_by_text("Merged into i1-F1")).to_be_visible()

    # A blocker is not lowered without a reason, and letters typed into the reason decide nothing.
    keys.type("t\n")
    keys.press("Control+Enter")
    expect(page.get_by_label("Reason for i1-F1", exact=True)).to_be_focused()
    keys.type("filed upstream\n")
    keys.type("dnoise\ndnoise\ndnoise\nu")
    expect(current).to_have_attribute("data-key", "i1-F4")
    keys.type("xjxjxelater\n" + "ismall\n" * 22)
    expect(tally).to_have_text(
        "1 follow-up ticket 23 small fix 3 defer 3 drop 28 changed from the proposal", use_inner_text=True
    )
    expect(tally).to_have_attribute("aria-busy", "false")

    page.reload()
    expect(page.get_by_label("Reason for i1-F1", exact=True)).to_have_value("filed upstream")
    inspect()
    keys.press("Control+Enter")
    expect(page.locator(".verdict h2")).to_have_text("Approved")
    decided = {f["id"]: f["disposition"] for f in cli.json("show", round["id"], status=None)["findings"]}
    assert [decided[f"i1-F{n}"] for n in range(1, 8)] == ["ticket", "drop", "drop", *["defer"] * 3, "inline_fix"]
    for path in ("/findings/", "/findings/deferred/", "/findings/29/"):
        page.goto(server.url + path)
        inspect()
