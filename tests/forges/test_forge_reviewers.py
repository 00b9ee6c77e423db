import threading

import pytest

from reviews.forges.incoming.reading import read_pull_request
from reviews.forges.reviewing import waiting
from reviews.forges.reviewing.comments import observed
from tests.desk import audited, routes
from tests.forges.github.answers import user


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    monkeypatch.setattr(waiting, "_FIRST_WAIT", 0.2)
    monkeypatch.setattr(waiting, "_FRESH", 0.1)


def on(line, body, **more):
    return {"path": "app.py", "line": line, "body": body, **more}


def bot(name, **more):
    return {"name": name, "forge": name, "required": True, **more}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "_⚠️ Potential issue_ | _🟠 Major_\n\n**Add a timeout.**\n\nIt can hang.\n\n<details>\n<summary>Prompt"
            "</summary>\n<details><summary>More</summary>x</details>\n\n```\n</details>\n```\n</details>\n<!-- id -->",
            ("Add a timeout.", "It can hang.", "major", ""),
        ),
        (
            "![security-critical](https://b.invalid/s.svg) ![critical](https://b.invalid/c.svg)"
            "\n\nInput reaches SQL. Bind it.",
            ("Input reaches SQL.", "Input reaches SQL. Bind it.", "blocker", "security"),
        ),
        (
            "### Off by one\n\n**Low Severity**\n\n<!-- START -->\nUse `a<b>c`.\n"
            '<div><a href="x"><img alt="Fix" src="y"></a></div>',
            ("Off by one", "Use `a<b>c`.", "nit", ""),
        ),
        (
            "**<sub><sub>![P1 Badge](https://b.invalid/P1)</sub></sub>  Close the file**\n\nIt leaks."
            "\n\nUseful? React with 👍 / 👎.",
            ("Close the file", "It leaks.", "major", ""),
        ),
        ("[nitpick] Rename it", ("Rename it", "", "nit", "")),
        ("**issue (non-blocking):** Slow loop", ("Slow loop", "", "minor", "")),
        ("suggestion (blocking): Lock first", ("Lock first", "", "blocker", "")),
        ("Why: this is critical to me", ("Why: this is critical to me", "", "minor", "")),
        ("<details><summary>Leak</summary>\n\nClose it.</details>", ("Leak", "Leak\n\nClose it.", "minor", "")),
        ("praise: neat", None),
        ("👍 <!-- bot -->", None),
    ],
)
def test_badges_and_boilerplate_are_removed(body, expected):
    seen = observed(body)
    assert (seen and (seen.title, seen.detail, seen.severity, seen.category)) == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("**🔒 Security** | **🔴 Critical** | **⚡ Quick win**", "blocker"),
        ("🎯 **Correctness** | 🟠 **Major**", "major"),
        ('<picture><source srcset="x"><img src="y"></picture> Security · Critical · Quick win', "blocker"),
        ("_⚠️ Potential issue_", None),
        ("**🔒 Security** | **Grade 5**", None),
        ("", None),
    ],
)
def test_a_bots_severity_is_read_or_is_unknown(labels, expected):
    seen = observed(f"{labels}\n\n**Bind the input.**\n\nIt reaches SQL.", by_bot=True)
    assert (seen.title, None if seen.severity_unknown else seen.severity) == ("Bind the input.", expected)
    assert not observed(f"{labels}\n\nIt reaches SQL.").severity_unknown


def test_the_bots_at_work_on_this_head_are_found_and_can_be_read(team, desk, hub):
    old = team.head
    team.push(line30="v30 = fetch(0)")
    number = team.pull(requested_reviewers=[user("Copilot") | {"type": "Bot"}, user("teammate")])
    hub.review(number, "earlier[bot]", "COMMENTED", "Overview", commit=old)
    hub.review(number, "done[bot]", "COMMENTED", "", on(10, "No timeout"))
    hub.remark(number, "busy[bot]", f"Review in progress, between {old} and {team.head}")
    hub.remark(number, "coverage[bot]", f"Coverage of {team.head} is 90%")
    assert read_pull_request(team.repository, number).change.review_bots == ["busy[bot]", "copilot[bot]", "done[bot]"]

    hub.review(number, "copilot-pull-request-reviewer[bot]", "COMMENTED", "Overview", on(30, "It can hang"))
    hub.inline[number][-1]["user"]["login"] = "Copilot"
    desk.use("gate", bot("copilot[bot]"))
    assert [(one.line, one.sources[0].severity_unknown) for one in team.review().findings] == [(30, True)]


def test_a_suggestion_is_the_fix():
    seen = observed("```suggestion\nv = 1\n```")
    assert (seen.title, seen.fix) == ("Suggests a change to these lines", "```\nv = 1\n```")


def test_three_bots_become_one_batch_and_are_not_posted_again(team, desk, hub):
    desk.use("gate", bot("one"), bot("two"), bot("three"))
    old = team.head
    team.push(line30="v30 = fetch(0)")
    number = team.pull()
    hub.review(number, "one[bot]", "COMMENTED", "Overview", on(30, "An old head's complaint"), commit=old)
    hub.review(number, "one[bot]", "COMMENTED", "Overview", on(10, "![high](x)\nThe call has no timeout"))
    hub.review(number, "two[bot]", "COMMENTED", "", on(10, "The request can hang forever, no timeout is set"))
    hub.remark(number, "three[bot]", f"Didn't find any major issues.\n\nReviewed commit: `{team.head[:10]}`")
    record = team.review()
    (finding,) = record.findings
    assert (finding.severity, finding.agreement, finding.independent) == ("major", 2, False)
    assert (record.integrity, len(hub.inline[number])) == ("complete", 3)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("**Critical severity**\n\nThe query is built from the request.", ["blocker"]),
        ("The retry loop never ends.", ["major"]),  # ungraded, and its bot is required
        ("No issues in the tests, but the retry loop never ends.", ["major"]),
        ("**Actionable comments posted: 0**", []),
        ("## Overview\n\n" + "It fetches values. " * 30 + "\n\nI reviewed 1 file and generated no comments.", []),
    ],
    ids=["labelled", "plain", "with a reservation", "counted", "after an overview"],
)
def test_a_bots_review_without_inline_comments_is_clean_only_if_it_says_so(team, desk, hub, body, expected):
    desk.use("gate", bot("one"))
    hub.review(team.pull(), "one[bot]", "COMMENTED", body)
    assert [finding.severity for finding in team.review().findings] == expected


@pytest.mark.parametrize(("body", "count"), [("LGTM", 0), ("Good, but this leaks the token.\nLGTM otherwise", 1)])
def test_a_persons_reservation_counts_wherever_it_stands(team, desk, hub, body, count):
    desk.use("gate", bot("teammate"))
    hub.review(team.pull(), "teammate", "COMMENTED", body)
    assert len(team.review().findings) == count


def test_an_all_clear_for_another_head_a_promise_and_a_draft_are_no_reports(team, desk, hub):
    desk.use("gate", bot("one", timeout=2), bot("teammate", timeout=2))
    old = team.head
    team.push(line30="v30 = fetch(0)")
    hub.remark(team.pull(), "one[bot]", f"No issues found in {old}")
    hub.remark(team.number, "teammate", f"I will review {team.head} tomorrow.")
    hub.review(team.number, "teammate", "PENDING", "LGTM")
    record = team.review()
    assert ([one.state for one in record.assignments], record.outcome) == (["missing", "missing"], "escalated")


@pytest.mark.parametrize("comments", [[], [on(10, "Could this be shorter?")]])
def test_a_request_for_changes_is_at_least_a_major(team, desk, hub, comments):
    desk.use("gate", bot("teammate"), verdict={"majors_to_block": 1})
    hub.review(team.pull(), "teammate", "CHANGES_REQUESTED", "", *comments)
    record = team.review()
    assert (record.findings[0].severity, record.outcome) == ("major", "changes_requested")


def test_a_late_answer_is_waited_for(team, desk, hub):
    desk.use("gate", bot("one", timeout=60))
    round = team.open()
    hub.remark(team.number, "one[bot]", f"Review in progress for {team.head}")
    threading.Timer(1, hub.review, (team.number, "one[bot]", "APPROVED")).start()
    assert desk.run(round).outcome == "approved"


def test_silence_is_a_warning_after_a_bounded_wait_and_an_excuse_is_no_clean_report(team, desk, hub):
    desk.use("gate", "a", {"name": "silent", "forge": "silent", "timeout": 2}, {"name": "spent", "forge": "spent"})
    hub.remark(team.pull(), "silent[bot]", f"Walkthrough of {team.head}")
    hub.review(team.number, "spent[bot]", "COMMENTED", "I wasn't able to review any files in this pull request.")
    record = team.review()
    assert [one.state for one in record.assignments] == ["reported", "missing", "failed"]
    assert (record.outcome, len(record.warnings)) == ("approved", 2)


def test_a_persons_request_blocks_until_they_themselves_let_it_go(team, desk, hub):
    desk.use("gate", bot("teammate"), verdict={"majors_to_block": 1})
    (thread,) = hub.review(team.pull(), "teammate", "CHANGES_REQUESTED", "", on(10, "major: no timeout"))
    assert routes(team.review()) == {"i1-F1": "feature"}
    for resolver, status in (("author", "unanswered"), ("teammate", "accepted")):
        team.push(line10=f"v10 = '{resolver}'")
        hub.resolvers[thread] = resolver
        hub.review(team.number, "teammate", "COMMENTED", "No new issues.")
        assert audited(team.review()) == {"i1-F1": status}


def test_an_optional_bots_ungraded_remark_stays_a_minor(team, desk, hub):
    desk.use("gate", "a", bot("one") | {"required": False})
    hub.review(team.pull(), "one[bot]", "COMMENTED", "The loop could be shorter.")
    record = team.review()
    assert ([finding.severity for finding in record.findings], record.outcome) == (["minor"], "approved")
