"""Texts of our own, laid out as CodeRabbit and Copilot lay out theirs."""

import pytest

from reviews.forges.conversation import Conversation
from reviews.forges.reviewing.comments import observed
from reviews.forges.reviewing.reports import reply_of, said_by
from reviews.forges.shapes import InlineComment, Remark, Review

OLD, HEAD = "1a" * 20, "2b" * 20
ICON = '<picture><source media="dark" srcset="d.svg"><img src="i.svg" width="16" alt="{}"></picture>'
PROMPT = "<details>\n<summary>Prompt for AI Agents</summary>\n\n```\n`9`: </details>\n```\n\n</details>"
BANNER = f'<!-- summary by a bot -->\n<a href="https://bot.invalid/{"x" * 600}"><img src="s.svg" alt="Stack"></a>\n\n'
HIDDEN_IDS = '- [ ] <!-- {"checkboxId":"0badcafe-1111-2222-3333-abcdefabcdef"} --> Commit to this branch'


def fold(summary, *inside):
    return (
        f"<details>\n<summary>{summary}</summary><blockquote>\n\n" + "\n\n".join(inside) + "\n\n</blockquote></details>"
    )


def caution(text):
    return "**Actionable comments posted: 0**\n\n> [!CAUTION]\n> Some are outside the diff.\n> \n> " + text.replace(
        "\n", "\n> "
    )


BY_FILE = (
    caution(
        fold(
            "⚠️ Outside diff range comments (3)",
            fold(
                "app.py (2)",
                "`10-12`: _⚠️ Potential issue_ | _🔴 Critical_\n\n**Bind the input.**\n\nIt reaches SQL.",
                PROMPT,
                "---",
                "`30`: _⚠️ Potential issue_ | _🟠 Major_ | _💤 Low value_\n\n**Close the file.**",
            ),
            fold("lib/net.py (1)", "`4-4`: **Retry less often.**"),
        )
    )
    + "\n\n"
    + fold("🧹 Nitpick comments (1)", fold("app.py (1)", "`50-50`: **Rename it.**"))
)
EACH_FOLDED = (
    caution(
        "**⚠️ Outside diff range comments (1)**\n\n"
        + fold(
            f"<strong>{ICON.format('')} Critical</strong> · Bind the input. · <code>app.py:10</code>",
            f"<dl>\n<dd>\n<br>\n\n`app.py:10`\n**{ICON.format('')} Critical** · **Security & Privacy** · **Quick win**",
            f"**Bind the input.**\n\nIt reaches SQL.\n\n{PROMPT}\n\n</dd>\n</dl>",
        )
    )
    + "\n\n---\n\n"
    + fold("Prompt to fix all issues", "Fix them.")
)
SUPPRESSED = "## Pull request overview\n\nI reviewed 2 files and generated no new comments.\n\n" + fold(
    "Suppressed comments (2)",
    "**app.py:10**\n* The call can hang.\n```\n**x.py:1**\n```\n**lib/net.py:4**\n* It leaks.",
)
UNDER_A_HEADING = "### 🟢 Approval recommended\n\nIt is small.\n\n" + fold(
    "Review details",
    "### Suppressed comments (2)\n\n**Previously missed (1)**\n\n**app.py:10**\n* The call can hang.",
    "**lib/net.py:4**\n* It leaks.\n\n- **Files reviewed:** 2/2",
)
MISSED = "### 🟢 Approval recommended\n\n**0 open findings**\n\n" + fold(
    "<strong>1 previously missed issue</strong>",
    "In code that has not changed",
    fold(f"{ICON.format('High severity')} Close the socket", "`lib/\u200bnet.py:4`", "It leaks."),
)
UNGRADED = [("app.py", 10, None, "The call can hang."), ("lib/net.py", 4, None, "It leaks.")]


def read(*, review="", remark="", inline=""):
    by_bot = {"author": "one[bot]", "author_type": "Bot"}
    conversation = Conversation(None, 1)
    conversation.reviews = [Review(id=1, state="COMMENTED", commit=HEAD, body=review, **by_bot)]
    conversation.remarks = [Remark(id=2, body=remark, **by_bot)]
    conversation.inline = [InlineComment(id=3, path="app.py", last_line=10, commit=HEAD, body=inline, **by_bot)][
        : bool(inline)
    ]
    return reply_of(said_by(conversation, "one", HEAD))


def found(reply):
    return [(o.path, o.line, None if o.severity_unknown else o.severity, o.title) for o in reply.report.findings]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            BY_FILE,
            [
                ("app.py", 10, "blocker", "Bind the input."),
                ("app.py", 30, "major", "Close the file."),
                ("lib/net.py", 4, None, "Retry less often."),
                ("app.py", 50, "nit", "Rename it."),
            ],
        ),
        (EACH_FOLDED, [("app.py", 10, "blocker", "Bind the input.")]),
        (SUPPRESSED, UNGRADED),
        (SUPPRESSED.replace("Suppressed comments", "Comments suppressed due to low confidence"), UNGRADED),
        (UNDER_A_HEADING, UNGRADED),
        (MISSED, [("lib/net.py", 4, "major", "Close the socket")]),
        (
            caution(fold("Outside diff range comments (2)", "| app.py | in a new layout |")),
            [(None, None, None, "2 findings under “Outside diff range comments” could not be read")],
        ),
        ("## Copilot review overview\n\n### 🟢 Approval recommended\n\nSmall but useful.\n\n**Findings:** None", []),
        (
            "### 🔵 Needs a closer look\n\nZero is not handled.\n\nNo new issues.",
            [(None, None, None, "🔵 Needs a closer look")],
        ),
        ("**Actionable comments posted: 0**\n\n" + fold("Additional comments (1)", "`app.py:1`: LGTM"), []),
    ],
    ids=[
        "by_file",
        "each_folded",
        "suppressed",
        "low_confidence",
        "heading",
        "missed",
        "unknown_layout",
        "approval",
        "concern",
        "praise",
    ],
)
def test_findings_that_are_only_in_the_body(body, expected):
    assert found(read(review=body)) == expected


@pytest.mark.parametrize(
    ("labels", "severity", "category"),
    [
        ("_⚠️ Potential issue_ | _🟠 Major_ | _💤 Low value_", "major", ""),
        ("**🔴 Critical** | **Error Handling**", "blocker", ""),
        ("_🔒 Security & Privacy_ | _🔴 Critical_ | _⚡ Quick win_", "blocker", "security"),
        (f"**{ICON.format('')} Minor** · **Maintainability & Code Quality** · **Heavy lift**", "minor", ""),
        ("_🧹 Nitpick_ | _🔵 Trivial_", "nit", ""),
        ("_⚠️ Potential issue_ | _💤 Low value_", None, ""),
    ],
)
def test_only_a_grade_gives_the_severity(labels, severity, category):
    seen = observed(f"{labels}\n\n**Bind it.**", by_bot=True)
    assert (seen.title, None if seen.severity_unknown else seen.severity, seen.category) == (
        "Bind it.",
        severity,
        category,
    )


def test_copilot_grades_an_inline_comment_in_its_overview():
    listed = f"- {ICON.format('High severity')} [Set a timeout](#discussion_r3) · New"
    reply = read(
        review="### 🟡 Changes recommended\n\n" + fold("<strong>1 open finding</strong>", listed), inline="It hangs."
    )
    assert found(reply) == [("app.py", 10, "major", "It hangs.")]


def commits(head):
    return fold("Commits", f"Reviewing files that changed from the base of the PR and between {'0c' * 20} and {head}.")


def clean_pass(head):
    words = "No actionable comments were generated in the recent review. 🎉"
    return f"<!-- recent_review_start -->\n\n{words}\n\n{commits(head)}\n\n<!-- recent_review_end -->"


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (clean_pass(HEAD), "reported"),
        (clean_pass(OLD), None),
        (f"> Currently processing new changes.\n\n{commits(HEAD)}\n\n{clean_pass(OLD)}", None),
        (f"> ## Rate limit exceeded\n\n{commits(HEAD)}\n\n{clean_pass(OLD)}", "failed"),
        (f"## Walkthrough\n\nThe parser now has no issues with tabs.\n\n{commits(HEAD)}", None),
    ],
    ids=["clean", "on an old head", "at work", "rate-limited", "a walkthrough"],
)
def test_a_clean_pass_only_edits_a_comment(text, state):
    reply = read(remark=f"{BANNER}{text}\n\n## Walkthrough\n\nIt fetches, but slowly.\n\n{HIDDEN_IDS}")
    assert (reply and reply.state) == state
    assert state != "reported" or found(reply) == []


def test_a_critical_finding_outside_the_diff_is_not_approved(team, desk, hub):
    desk.use("gate", "a", {"name": "rabbit", "forge": "coderabbitai"})
    hub.review(team.pull(), "coderabbitai[bot]", "COMMENTED", EACH_FOLDED)
    record = team.review()
    assert (record.outcome, record.findings[0].alert) == ("changes_requested", True)
