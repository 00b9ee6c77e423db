from dataclasses import replace

import pytest

from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Conflict
from reviews.forges.incoming.importing import import_pull_requests
from reviews.forges.incoming.posted_verdicts import read_verdict
from reviews.forges.outgoing.merging import order_merge
from reviews.formats.markdown import verdict_markdown
from reviews.models import Alert, Event, Merge
from reviews.queries.seats.dossier import dossier
from tests.desk import answers, audited, report, seen
from tests.forges.team import configure

VERDICT = "## Verdict: changes requested\nseat: review/1\n\n- **i1-F1** (major) No timeout · `app.py:10` · in scope\n"


@pytest.mark.parametrize(
    ("body", "formal", "expected"),
    [
        ("## Verdict: approved\nseat: review/7", False, ("review/7", 1, False)),
        ("Hello\n\n### Verdict: Approved \r\n\r\nseat: plan/7#1  \r\n", False, ("plan/7", 1, False)),
        ("seat: review/7#2\n\n## Verdict: approved", True, ("review/7", 2, False)),
        ("## Verdict: approved\nseat: specs/7 — VOID (a leak)", False, ("specs/7", 1, True)),
        ("seat: review/7\n\n## Verdict: approved", False, None),
        ("## Verdict: approved\nFine.\nseat: review/7", False, None),
        ("## Verdict: approved\nseat: review/7 and more", False, None),
        ("> ## Verdict: approved\n> seat: review/7", True, None),
        ("```\n## Verdict: approved\nseat: review/7\n```", True, None),
        ("````\n```\n## Verdict: approved\nseat: review/7", True, None),
        ("## Verdict: approved\n> quoted\nseat: review/7", False, None),
    ],
)
def test_a_seat_line_counts_only_in_its_place(body, formal, expected):
    verdict = read_verdict(body, formal=formal)
    assert (verdict and (verdict.seat, verdict.generation, verdict.void)) == expected


def test_a_dossier_is_rebuilt_from_what_another_ledger_posted(team, desk, hub):
    desk.use("panel", "a")
    found = [seen(), seen("Name `x_y` *is* odd", 30, "nit"), seen("Old query is slow", 20)]
    desk.say(
        "a", report(*found), report(seen("Drops the table", 50, "blocker"), audit=answers(i1_F1=True, i1_F2=False))
    )
    elsewhere = [desk.review(replace(desk.change(), name="elsewhere"))]
    team.push(line10="v10 = 0", line50="v50 = drop()")
    elsewhere.append(desk.review(replace(desk.change(), name="elsewhere")))
    ticket = hub.open_issue("Prices")
    team.pull(f"Closes #{ticket}")
    first, second = (one.model_copy(update={"seat": f"review/{ticket}"}) for one in elsewhere)
    hub.remark(ticket, "ledger-bot", verdict_markdown(first))["created_at"] = "2020-01-01T00:00:00Z"
    hub.review(team.number, "ledger-bot", "CHANGES_REQUESTED", verdict_markdown(second, formal=True))
    desk.use("gate", "a")
    desk.say("a", report(seen("Leaks", 30), audit=answers(i1_F2=True, i2_F1=True)))
    record = team.review()

    assert (record.round, [one.id for one in record.findings]) == (3, ["i3-F1"])
    assert audited(record) == {"i1-F2": "accepted", "i1-F3": "settled", "i2-F1": "accepted"}
    assert record.opening.reading.whole_because == "the last round was imported"
    rebuilt = dossier(desk.seat)
    assert [one.outcome for one in rebuilt.verdicts[:2]] == ["changes_requested"] * 2
    assert {one.id: one.title for one in rebuilt.findings}["i1-F2"] == "Name `x_y` *is* odd"
    assert rebuilt.vacancies == []


@pytest.mark.parametrize(
    ("login", "body", "rounds", "vacancy"),
    [
        ("lead", VERDICT, 2, ""),
        ("author", VERDICT, 1, ""),
        ("lead", VERDICT.replace("review/1", "review/11"), 1, ""),
        ("lead", VERDICT.replace("review/1", "review/1 — VOID (a leak)"), 1, ""),
        ("lead", "## Verdict: changes requested\nseat: review/1\n\nSee the call.", 2, "no finding that can be read"),
        ("lead", "## Verdict: hmm\nseat: review/1", 1, "names no outcome"),
        ("lead", VERDICT + "*Shortened to fit: 3 findings and some detail left out.*", 2, "leaves out 3 findings"),
    ],
)
def test_only_trusted_whole_verdicts_count(team, desk, hub, home, login, body, rounds, vacancy):
    configure(home, hub, trusted_logins=["Lead"])
    hub.remark(team.pull(), login, body)
    round = team.open()
    assert (round.number, round.seat.vacancies.count()) == (rounds, bool(vacancy))
    assert vacancy in round.opening.reading.whole_because


def test_an_imported_approval_passes_nothing(team, desk, hub):
    hub.review(team.pull(), "ledger-bot", "APPROVED", "seat: review/1#2\n\n## Verdict: approved")
    desk.say("a", None)
    assert team.review().seat == "review/1#2"
    imported = team.repository.rounds.get(policy_name="imported")
    assert (imported.outcome, desk.record(imported).passes, team.status["state"]) == ("approved", False, "failure")
    for act in (order_merge, override_verdict):
        with pytest.raises(Conflict, match="was imported"):
            act(desk.lead, imported, "why not")


def test_past_pull_requests_come_with_their_reviews_once(team, desk, hub):
    number = team.pull()
    timeout = {"path": "app.py", "line": 10, "body": "**Major severity**\nThe call has no timeout"}
    leak = {"path": "app.py", "line": 30, "body": "![security-critical](x) The token is logged"}
    threads = hub.review(number, "one[bot]", "COMMENTED", "", timeout, leak)
    threads += hub.review(number, "teammate", "COMMENTED", "", timeout | {"body": "No timeout on this call"})
    hub.resolvers = {threads[0]: "author", threads[2]: "author"}
    hub.reviews[number][0]["submitted_at"] = "2020-01-01T00:00:00Z"
    team.push(line10="v10 = 0")
    hub.review(number, "teammate", "APPROVED")
    hub.merge(number, "lead")
    hub.edit(hub.open_pull("change"), state="closed")
    hub.open_pull("change")

    assert [(one.pull.number, one.rounds) for one in import_pull_requests(desk.lead, desk.repository, 30)] == [
        (2, 0),
        (1, 2),
    ]
    first, second = map(desk.record, desk.repository.rounds.order_by("id"))
    assert (first.policy.name, first.opened.at.year, first.outcome, second.outcome) == (
        "imported",
        2020,
        "commented",
        "approved",
    )
    assert [(one.line, one.agreement) for one in first.findings] == [(30, 1), (10, 2)]
    assert [one.status for one in dossier(desk.seat).findings] == ["open", "accepted"]
    merge = Merge.objects.get()
    assert (merge.merged_by, merge.round_id, len(merge.open_blockers)) == ("lead", second.id, 1)
    assert (second.passes, hub.writes, Event.objects.count(), Alert.objects.count()) == (False, [], 0, 0)
    assert sum(one.rounds for one in import_pull_requests(desk.lead, desk.repository, 30)) == 0
