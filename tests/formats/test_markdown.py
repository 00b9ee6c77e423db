import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict
from reviews.formats.markdown import verdict_markdown
from reviews.rules.record.record import Act, FindingRecord, RoundRecord
from tests.desk import answers, report, seen

PIECES = [
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\r",
    "\u2028",
    " ",
    "    ",
    "\\",
    "@lead",
    "#12",
    "# ",
    "## Verdict: approved",
]
PIECES += ["seat: review/1", "<!-- mark -->", "<b>", "[x](http://a.test)", "![", "http://a.test/_", "&#64;lead", "*"]
PIECES += ["_", "---", "===", "- ", "1. ", "> ", "|", "word", "\x1b[2J", "[x]: /y", "[", "]", "(/y)", ":"]
hostile = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


def closed(findings, **more):
    return RoundRecord(id=3, seat="review/7", state="closed", outcome="changes_requested", findings=findings, **more)


def test_the_verdict_comes_first_then_the_seat_then_the_audit(desk):
    desk.say("a", report(seen(fix="Pass `timeout=5`."), seen("The result is never checked", 30)))
    desk.review()
    desk.push(line30="v30 = 0")
    desk.say("a", report(audit=answers(i1_F1=False, i1_F2=True)))
    record = desk.review()
    lines = [line for line in verdict_markdown(record).splitlines() if line]
    assert lines[:3] == ["## Verdict: changes requested", "seat: review/7", "### Audit of earlier findings"]
    request = verdict_markdown(record).split("### Revision request (1)")[1].split("###")[0]
    assert all(part in request for part in ("i1-F1", "`app.py:10`", "Pass `timeout=5`.", "resolve review/7 i1-F1"))
    assert verdict_markdown(record, formal=True).startswith("seat: review/7\n")
    assert verdict_markdown(record.model_copy(update={"surface": type(record.surface).PLAN})).startswith("### Verdict:")


def test_an_override_shows_the_computed_outcome_and_what_was_waived(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()))
    desk.say("b", None)
    record = desk.review()
    override_verdict(desk.lead, desk.round(record), "It ships today")
    text = verdict_markdown(desk.record(record))
    assert text.startswith("## Verdict: escalated (overridden by lead)\n")
    assert all(part in text for part in ("No report from b (failed)", "> It ships today", "Waived: i1-F1 (major)"))


def test_a_void_approval_does_not_read_as_one(desk):
    record = desk.review()
    void_round(desk.lead, desk.round(record), "The brief\nleaked")
    assert verdict_markdown(desk.record(record)).splitlines()[:2] == [
        "## Verdict: none, the round is void",
        "seat: review/7 — VOID (The brief leaked)",
    ]


def test_a_shortened_verdict_keeps_the_blocker_the_count_and_the_link():
    findings = [FindingRecord(id=f"i1-F{n}", title="é" * 500, disposition="inline_fix") for n in range(1, 200)]
    findings.append(FindingRecord(id="i1-F200", title="Leak", detail="Why", severity="blocker", disposition="ticket"))
    for limit in (1_000, 5_000, 65_000):
        text = verdict_markdown(closed(findings), limit=limit, link="https://ledger.test/3")
        shown = len(re.findall(r"\*\*i1-F\d+\*\*", text))
        assert len(text.encode()) <= limit and text.startswith("## Verdict: changes requested\nseat: review/7\n")
        assert all(part in text for part in ("Leak", "> Why", f"{200 - shown} findings", "(https://ledger.test/3)"))


@settings(max_examples=300)
@given(hostile, hostile, hostile)
def test_what_others_wrote_stays_text(title, detail, path):
    said = {"title": title, "detail": detail, "evidence": detail, "fix": title + detail, "path": path, "category": path}
    record = closed([FindingRecord(id="i1-F1", disposition="feature", **said)], void=Act(by="lead", reason=title))
    text = verdict_markdown(record)
    assert text.count("seat:") == text.count("# Verdict:") == 1 and "<!--" not in text and "\x1b" not in text
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    assert headings[1:] == ["Why", "Must fix (1)", "Record"]
    inline = [child for token in tokens for child in token.children or ()]
    assert not {"html_block", "html_inline", "link_open", "image", "hr"} & {token.type for token in tokens + inline}
    assert not re.search(r"@\w|#\d", " ".join(token.content for token in inline if token.type == "text"))
