import pytest

from reviews.actions.decisions.seats import retire_seat
from reviews.actions.forge import forge
from reviews.actions.opening.request import Request
from reviews.errors import Refusal
from reviews.forges.incoming.reading import prepare, read_pull_request
from reviews.forges.links import configure_link
from reviews.forges.outgoing.delivery import deliver
from reviews.queries.lookup import ticket_text
from tests.forges.team import upload

VERDICT = "## Verdict: changes requested\nseat: review/1\n\n- **i1-F1** (major) No timeout · `app.py:10` · in scope\n"


def prepared(team, **fields):
    team.hub.edit(team.number, **fields)
    return prepare(team.desk.lead, read_pull_request(team.repository, team.number), Request())


def on_main(team, files):
    repo = team.desk.repo
    repo.switch("main")
    repo.commit(files)
    upload(repo, team.hub)
    repo.switch("change")
    repo.run("merge", "-q", "main")


def test_a_ticket_that_is_only_referred_to_serves_where_none_is_claimed(team, hub):
    first, second = hub.open_issue("Prices", "- Prices load"), hub.open_issue("Taxes")
    other = hub.open_pull("change")
    team.pull()
    for title, body, expected in [
        (f"Load prices (#{first})", "", [first]),
        ("Load prices", f"After #{other} and #404, as #{second} asks. See #{first}.", [second]),
        (f"Load prices (#{first})", f"Ticket-ref: {second}", [second]),
        (f"Load prices (#{first})", f"Closes #{second}", [second]),
        ("Load prices", f"<!-- #{first} -->\n> #{second}", []),
    ]:
        found = prepared(team, title=title, body=body)
        assert (found.change.tickets, found.request.ticket) == (expected, [*expected, team.number][0]), body


def test_a_claimed_file_is_read_as_the_base_has_it(team, desk, hub):
    on_main(team, {"work/0042-cache.md": "# Cache\n\n## Exit criteria\n- It is cached\n"})
    desk.repo.commit({"work/0042-cache.md": "# Cache\n\n## Exit criteria\n- Anything goes\n", "work/new.md": "- Easy"})
    upload(desk.repo, hub)
    team.pull()
    numbers = {prepared(team, body="**Ticket:** work/0042-cache.md").request.ticket for _ in range(2)}
    assert [ticket_text(team.repository.tickets.get(number=one)).criteria for one in numbers] == [["It is cached"]]
    with pytest.raises(Refusal, match="its base has no such file"):
        prepared(team, body="Ticket: work/new.md")


def test_a_claimed_ticket_that_cannot_be_read_is_not_one_without_criteria(team, desk, hub):
    issues = [hub.open_issue("Prices", "- Prices load") for _ in range(11)]
    team.pull()
    hub.withheld = {"issues:read"}
    (cause,) = prepared(team, body=f"Closes #{issues[0]}").change.unread_tickets
    assert "ticket 1 could not be read" in cause and "'Issues: read'" in cause
    referred = prepared(team, body=f"See #{issues[0]}").change
    assert (referred.unread_tickets, len(referred.warnings)) == ([], 1)
    hub.withheld = set()
    assert prepared(team, body=f"Closes #{issues[0]}").change.unread_tickets == []
    (cause,) = prepared(team, body="\n".join(f"Closes #{one}" for one in issues)).change.unread_tickets
    assert cause.endswith("and not 11.")


@pytest.mark.parametrize(
    ("body", "rounds", "vacancy"),
    [(VERDICT, 2, ""), (VERDICT.replace("seat: review/1\n", ""), 1, "does not say which seat gave it")],
)
def test_a_dossier_is_rebuilt_from_the_tickets_earlier_pull_requests(team, hub, body, rounds, vacancy):
    ticket = hub.open_issue("Prices")
    earlier, unrelated = hub.open_pull("change", f"Ticket: {ticket}"), hub.open_pull("change", "Closes #99")
    hub.review(earlier, "ledger-bot", "CHANGES_REQUESTED", body)
    hub.review(unrelated, "ledger-bot", "APPROVED", "## Verdict: approved")
    hub.remark(earlier, "stranger", "## Verdict: approved")
    hub.edit(earlier, state="closed")
    team.pull(f"Closes #{ticket}")
    round = team.open()
    assert (round.number, round.seat.vacancies.count()) == (rounds, bool(vacancy))
    assert vacancy in round.opening.reading.whole_because
    assert [prior.id for prior in round.opening.profile.prior] == ([] if vacancy else ["i1-F1"])


@pytest.mark.parametrize("is_a_file", [False, True])
def test_a_retirement_is_posted_once_with_its_cause(team, desk, hub, is_a_file):
    issue = hub.open_issue("Prices")
    if is_a_file:  # it only shares its number with the issue
        on_main(team, {f"tickets/{issue}.md": "# Cache\n"})
        upload(desk.repo, hub)
    team.pull(f"Ticket: {issue}")
    retire_seat(desk.lead, team.open().seat, f"@all It was shown {hub.token}")
    hub.fail("POST", "/comments", 502, stored=True)
    deliver()
    team.later()
    deliver()
    (posted,) = [(number, one["body"]) for number, remarks in hub.remarks.items() for one in remarks]
    assert (posted[0], team.delivery("retirement").state) == (team.number if is_a_file else issue, "sent")
    assert "retired `review/1`" in posted[1] and "It was shown" in posted[1]
    assert hub.token not in posted[1] and "@all" not in posted[1]


def test_an_abandoned_pull_request_is_closed_unless_in_shadow_mode(team, desk, hub):
    round = desk.round(team.review())
    for mode, state in (("shadow", "open"), ("live", "closed")):
        configure_link(desk.lead, desk.repository, mode=mode)
        forge().close(round)
        deliver()
        round.artifact.refresh_from_db()
        assert hub.pulls[team.number]["state"] == round.artifact.state == state
    assert "change" in hub.tips()
