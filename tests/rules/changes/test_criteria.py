import pytest

from reviews.rules.changes.criteria import claimed_tickets, read_criteria, read_criteria_file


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
