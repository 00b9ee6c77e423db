"""What every policy shares: where criteria come from, and what the Markdown record holds."""

import pytest

from reviews.errors import Refusal
from reviews.formats.markdown import verdict_markdown
from reviews.queries.exports import export_round
from tests.desk import report, seen

TICKET = "# Retry payments\n\nThey fail now and then.\n\n## Exit criteria\n\n- A failed payment is tried again\n"


def criteria(record):
    return [criterion.text for criterion in record.opening.criteria]


@pytest.mark.parametrize(
    "words", ["Ticket: tickets/0042-x.md", "**Ticket:** tickets/0042-x.md", "Ticket-ref: tickets/0042-x.md"]
)
def test_a_ticket_file_gives_its_criteria_as_the_base_has_them(desk, words):
    desk.rebase({"tickets/0042-x.md": TICKET})
    desk.repo.commit({"tickets/0042-x.md": TICKET.replace("is tried again", "is logged")}, f"Retry\n\n{words}")
    record = desk.review(ticket=None)
    assert (record.opening.title, criteria(record)) == ("Retry payments", ["A failed payment is tried again"])
    desk.push(line10="v10 = 0")
    assert desk.review(ticket=None).ticket == record.ticket


def test_a_claimed_file_that_the_base_lacks_is_refused_and_nothing_is_written(desk):
    desk.repo.commit({"tickets/0042-x.md": TICKET}, "Retry\n\nTicket: tickets/0042-x.md")
    with pytest.raises(Refusal, match="base has no such file"):
        desk.review()
    assert not desk.repository.tickets.exists()


def test_a_ticket_in_prose_is_one_criterion(desk):
    desk.rebase({"tickets/1.md": "Payments are\ntried again.\n"})
    desk.repo.commit({}, "Retry\n\nTicket: tickets/1.md")
    assert criteria(desk.review(ticket=None)) == ["Payments are tried again."]


def test_reviewers_get_the_whole_spec_in_every_round_and_the_handback_as_a_claim(desk):
    desk.review(criteria=["A failed payment is tried again"], spec=TICKET, handback="I tried it by hand.")
    brief = (desk.replies / "a" / "brief").read_text()
    assert "They fail now and then." in brief
    assert "account of the work\n\nA claim, not evidence.\n\n````data\nI tried it by hand." in brief
    desk.push(line10="v10 = 0")
    desk.review()
    assert (desk.packet("a")["spec"], desk.packet("a")["handback"]) == (TICKET, "")


def test_a_dissent_is_shown_beside_the_concern_and_is_no_agreement(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen()))
    desk.say("b", report(seen("This is intentional: the call has no timeout by design", severity="nit")))
    record = desk.review()
    (finding,) = record.findings
    assert (finding.agreement, [one.reviewer for one in finding.dissents]) == (1, ["b"])
    assert "b disagrees:" in verdict_markdown(record)


def test_the_markdown_record_has_each_reviewers_findings_the_joins_and_the_grades(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(seen(), test_quality={"unit": "weak"}))
    desk.say("b", report(seen("No timeout on this call", severity="minor")))
    text = verdict_markdown(desk.review())
    assert "Grades: unit tests weak" in text
    assert "(major) The call has no timeout · `app.py:10`" in text and "(minor) No timeout on this call" in text
    assert "joined into i1-F1 (same line;" in text


def test_ticket_recommendations_export_on_their_own(desk):
    desk.say("a", report(seen(), seen("Money is summed as floats", 20, detail="Cents are lost.")))
    download = export_round(desk.round(desk.review()), "tickets")
    text = "".join(download.chunks)
    assert text.startswith("# Money is summed as floats\n") and "Cents are lost." in text and "timeout" not in text
    assert download.file_name.endswith("-tickets.md")


def test_untracked_source_files_are_named_in_a_warning(desk):
    desk.repo.write({"forgotten.py": "x = 1\n"})
    assert "forgotten.py" in desk.review().warnings[0].message


def test_a_policy_can_name_another_for_a_surface(desk):
    desk.use("panel", "a", surfaces={"review": "gate"})
    with pytest.raises(Refusal, match="policy 'gate'"):
        desk.review()
