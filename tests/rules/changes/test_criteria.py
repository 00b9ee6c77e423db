import pytest

from reviews.rules.changes.criteria import claimed_tickets, read_criteria, read_criteria_file, referred_tickets


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("Intro\n- not one\n## Acceptance criteria\n- a\n* b\n## Notes\n- no", ["a", "b"]),
        ("**EXIT CRITERIA:**\r\n1. a\r\n2) b\r\n", ["a", "b"]),
        ("Acceptance Criteria\n---\n- [ ] a\n- [x] b\n  goes on\n", ["a", "b goes on"]),
        ("# Acceptance criteria\n## Server\n- a\n## Client\n- b\n# Later\n- c", ["a", "b"]),
        ("## Acceptance criteria\n```\n- code\n```\n- a", ["a"]),
        ("- a\n\n- b\n", ["a", "b"]),
        ("Fix things\n\n- changed a\n- changed b", []),
        ("", []),
    ],
)
def test_criteria(text, criteria):
    assert read_criteria(text) == criteria


@pytest.mark.parametrize("text", ["a\nb\n", "# Goals\nWe want:\n- a\n- b", "Acceptance criteria:\na\nb"])
def test_a_file_of_criteria_needs_no_heading_or_bullets(text):
    assert read_criteria_file(text) == ["a", "b"]


def test_claims_stand_on_lines_of_their_own():
    text = "Ticket: 12\nticket: #12\r\nTicket: abc-3\nSee Ticket: 4\n> Ticket: 5\n```\nTicket: 6\n```"
    assert claimed_tickets(text) == ["12", "ABC-3"]


def test_a_criterion_pasted_with_a_terminals_colours_is_not_lost():
    assert read_criteria_file("\x1b[32m- Links open\x1b[0m\n- Prices show\n") == ["Links open", "Prices show"]


@pytest.mark.parametrize(
    "hidden",
    ["<!--\n{}\n-->", "Hello <!--\n{}\n-->", "````md\n```\n{}\n```\n````", "~~~\n```\n{}\n~~~", "> quoted\n{}"],
)
def test_what_is_only_shown_or_hidden_is_not_claimed(hidden):
    assert claimed_tickets(hidden.format("Ticket: 12") + "\n\nTicket: 3") == ["3"]
    assert referred_tickets(hidden.format("See #12")) == []
    assert read_criteria(hidden.format("Exit criteria:") + "\n\nChanges:\n- a") == []


@pytest.mark.parametrize(
    "text", ["a\nb\n- c\nd\ne", "a\n2) b\nc\nd\ne\n", "- a\nb\nc\nd\ne", "Exit criteria\na\nb\nc\nd\n- e"]
)
def test_one_stray_mark_does_not_shorten_a_typed_list(text):
    assert read_criteria_file(text) == list("abcde")


def test_claims_in_bold_and_of_files():
    text = "**Ticket:** tickets/0042-x.md\n**Ticket**: #7\n**Ticket: 8**\nTicket: `a/B.md`\nTicket: [#9](http://x/9)"
    assert claimed_tickets(text) == ["tickets/0042-x.md", "7", "8", "a/B.md", "9"]


def test_references():
    text = "Mend the cart (#12), not other/repo#5 or `#333`\n\n**Ticket-ref:** tickets/1.md\nTicket-ref: abc-3"
    assert referred_tickets(text) == ["tickets/1.md", "ABC-3", "12"]
