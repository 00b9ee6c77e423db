"""A file counts as read only where something vouches for that."""

import pytest

from tests.desk import numbered
from tests.doubt.reports import result, sarif

SYNTAX_ERROR = {"level": "warning", "message": {"text": "Syntax error at line app.py:10"}}


@pytest.mark.parametrize(
    ("reviewer", "reply", "unread"),
    [
        ({}, sarif(tool="Hadolint"), ["app.py"]),
        ({}, sarif(tool="ruff"), []),
        ({"reads": ["*.py"]}, sarif(), []),
        ({}, sarif(result("app.py", 2, level="note")), []),
        ({"reads": ["*"]}, sarif(tool="ESLint", artifacts=[{"location": {"uri": "other.js"}}]), ["app.py"]),
        (
            {"reads": ["*.py"]},
            sarif(
                tool="Semgrep",
                invocations=[{"executionSuccessful": True, "toolExecutionNotifications": [SYNTAX_ERROR]}],
            ),
            ["app.py"],
        ),
    ],
)
def test_what_an_analyser_has_read(desk, reviewer, reply, unread):
    desk.use("panel", {"name": "a", **reviewer})
    desk.say("a", reply)
    record = desk.review()
    assert (record.unread, record.outcome) == (unread, "escalated" if unread else "approved")


def test_the_verdict_says_how_to_vouch_for_an_unknown_tool(desk):
    desk.say("a", sarif(tool="homemade"))
    assert "cannot tell what a can read: say so with `reads`" in desk.review().summary


@pytest.mark.parametrize(("old", "outcome"), [("lib.py", "approved"), ("lib.rs", "escalated")])
def test_renaming_source_is_a_change_of_code(desk, old, outcome):
    desk.rebase({old: numbered(5)})
    desk.repo.run("reset", "-q", "--hard", "main")
    desk.repo.run("mv", old, f"new_{old}")
    desk.repo.commit()
    record = desk.review(policy="panel")
    assert record.outcome == outcome and "No code changed" not in record.summary
