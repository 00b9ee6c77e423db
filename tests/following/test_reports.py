"""What was waved through, and who could have done so."""

import tomllib
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User

from reviews.access import Access
from reviews.actions.admin.people import change_account
from reviews.actions.admin.repositories import configure_repository, set_role
from reviews.actions.admin.tokens import Scope, create_bot_token, revoke_token
from reviews.actions.decisions.deferrals import decide_deferred
from reviews.actions.decisions.triage import Amendment, triage_batch
from reviews.actions.decisions.verdicts import override_verdict
from reviews.analytics.selection import select
from reviews.errors import Refusal
from reviews.queries.following.repeated_drops import ignore_offers
from reviews.queries.signed.pack_tables import exceptions_table
from reviews.rules.deciding import routing
from reviews.rules.following.ignoring import IGNORED, offer
from reviews.rules.globs import matches
from reviews.rules.vocabulary import Route
from reviews.sample.clock import clock_at
from tests.desk import OTHER, answers, report, seen
from tests.factories import ADMIN
from tests.following.steps import decided, finding, merge, picked, read
from tests.repos import IDENTITY


def test_every_way_of_dismissing_is_listed_once(desk):
    findings = [seen(severity="blocker"), seen(OTHER, 30), seen("Money is summed as floats", 50)]
    findings += [seen("The name is unclear", 10, "nit"), seen("An old fault", 20)]
    decided(desk, *findings, i1_F1="drop", i1_F2="defer", i1_F4="drop")
    desk.resolve("i1-F3", "withdrawn", reason="They are cents")
    decide_deferred(desk.lead, finding(desk, "i1-F2"), "accept", "It cannot fail")
    assert desk.review(again=True).passes
    merge(desk)
    assert picked(read(desk.viewer, "dismissed", "dismissals"), "severity", "how", "by", "by_author", "reason") == [
        ("major", "risk accepted for good", "lead", "no", "It cannot fail"),
        ("major", "withdrawn", "teammate", "no", "They are cents"),
        ("major", "lowered to “Defer”", "teammate", "no", "decided"),
        ("blocker", "dropped", "teammate", "no", "decided"),
    ]
    assert picked(read(desk.viewer, "merges", "exceptions"), "how", "dismissed") == [("rested on a dismissal", 3)]
    assert read(desk.outsider, "dismissed")["dismissed"] == 0


def test_an_ignored_finding_is_listed_with_its_entrys_reason(desk, monkeypatch):
    ignored = routing.Proposal(Route.DROP, f"{IGNORED}Only our own bytes.")
    monkeypatch.setattr(routing, "propose", lambda policy, record: {one.id: ignored for one in record.findings})
    desk.use("panel", "a", triage=False)
    desk.say("a", report(seen()))
    desk.review()
    assert picked(read(desk.viewer, "dismissed", "dismissals"), "how", "by", "reason") == [
        ("ignored by .review-ledger.toml", "the policy", "Only our own bytes.")
    ]


def test_a_merge_does_not_rest_on_what_was_fixed_after_all(desk):
    decided(desk, seen(), i1_F1="inline_fix")
    desk.push(line10="v10 = 10")
    desk.say("a", report(audit=answers(i1_F1=True)))
    desk.review()
    merge(desk)
    assert (read(desk.viewer, "merges")["dismissed"], read(desk.viewer, "dismissed")["lowered"]) == (0, 1)


def test_dismissing_a_major_needs_a_reason(desk):
    desk.say("a", report(seen()))
    waiting = desk.review(accept=False)
    with pytest.raises(Refusal, match="needs a reason: i1-F1"):
        triage_batch(desk.teammate, desk.round(waiting), {"i1-F1": Amendment(Route.DEFER)})
    desk.triage(waiting, i1_F1="defer")
    with pytest.raises(Refusal, match="needs a reason"):
        decide_deferred(desk.teammate, finding(desk), "accept")


def test_an_author_is_known_by_account_name_and_address(desk):
    address, name = IDENTITY["GIT_AUTHOR_EMAIL"], IDENTITY["GIT_AUTHOR_NAME"]
    change_account(ADMIN, User.objects.get(pk=desk.teammate.user_id), email=address)
    author = type(desk.teammate).of(User.objects.get(pk=desk.teammate.user_id))
    decided(desk, seen(), actor=author, i1_F1="drop")
    merge(desk)
    for asked, found in {
        "teammate": 1,
        address.upper(): 1,
        name: 1,
        desk.lead.name: 0,
        address[1:]: 0,
        ".*": 0,
    }.items():
        assert read(desk.viewer, "dismissed", author=asked)["by_author"] == found, asked
        assert read(desk.viewer, "merges", author=asked)["merges"] == found, asked


@pytest.mark.parametrize(("findings", "signed_off"), [([], 1), ([seen()], 0)])
def test_a_sign_off_is_no_override_unless_it_waives_more(desk, findings, signed_off):
    desk.use("panel", "a", verdict={"sensitive_paths": ["app.py"]})
    desk.say("a", report(*findings))
    override_verdict(desk.lead, desk.round(desk.review()), "I read it")
    merge(desk)
    expected = {"signed_off": signed_off, "overridden": 1 - signed_off}
    assert all(read(desk.viewer, topic).items() >= expected.items() for topic in ("outcomes", "merges"))
    assert read(desk.viewer, "merges")["unapproved"] == 0
    ever = select(desk.lead, {"since": "2020-01-01", "until": "2999-01-01"})
    assert len(exceptions_table(ever).rows) == 1 - signed_off


def test_access_at_any_date(desk):
    def on(day, table="rights"):
        rows = read(desk.lead, "access", table, since=f"2999-01-{day:02}", until=f"2999-01-{day:02}")
        if table == "settings":
            return [(row["value"], row["set_by"]) for row in rows if row["setting"] == "policy"]
        return sorted(
            (row["held"].split()[0], row["given_by"], row["ended_by"]) for row in rows if row["account"] != "lead"
        )

    assert desk.lead
    with clock_at(datetime(2999, 1, 2, 12, tzinfo=UTC)) as clock:
        user = User.objects.get(pk=desk.teammate.user_id)
        for step in (
            lambda: set_role(desk.lead, desk.repository, user, Access.LEAD),
            lambda: change_account(ADMIN, user, active=False),
            lambda: change_account(ADMIN, user, active=True, admin=True),
            lambda: create_bot_token(desk.lead, "ci", Scope(desk.repository)),
            lambda: configure_repository(desk.lead, desk.repository, policy="gate"),
            lambda: revoke_token(ADMIN, desk.repository.tokens.get().pk),
        ):
            clock.wait(days=2)
            step()
        later = [("administrator", "admin", ""), ("lead", "admin", "")]
        assert {day: on(day) for day in (1, 3, 5, 7, 9, 11, 15)} == {
            1: [],
            3: [("reviewer", "admin", "lead")],
            5: [("lead", "lead", "admin, who disabled the account")],
            7: [],
            9: later,
            11: [*later, ("reviewer", "lead", ""), ("token", "lead", "admin")],
            15: [*later, ("reviewer", "lead", "")],
        }
        assert (on(11, "settings"), on(13, "settings")) == ([("the ledger's default", "admin")], [("gate", "lead")])
        assert read(desk.viewer, "access", "rights") == []


def test_the_third_drop_of_an_analysers_rule_brings_an_offer(desk):
    results = [
        {"ruleId": "S301", "level": "error", "message": {"text": "Unpickling is unsafe"}}
        | {"locations": [{"physicalLocation": {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": line}}}]}
        for line in (10, 30, 50)
    ]
    desk.say("a", {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}, "results": results}]})
    record = desk.triage(desk.review(accept=False), i1_F1="drop", i1_F2="drop")
    assert ignore_offers(desk.round(record)) == []
    record = desk.triage(desk.review(accept=False, ticket=8), i1_F3="drop")
    (one,) = ignore_offers(desk.round(record))
    assert tomllib.loads(one.lines) == {"ignore": [{"rule": "S301", "paths": ["app.py"], "reason": "decided"}]}


@pytest.mark.parametrize(
    ("paths", "globs"),
    [
        (["cache/a.py", "cache/b.py", "web/a.py"], ["cache/**", "web/a.py"]),
        (["a.py", "b.py"], ["a.py", "b.py"]),
        (["app/[id].ts", "!x.py"], ["\\!x.py", "app/\\[id].ts"]),
    ],
)
def test_an_offer_is_toml_that_covers_the_drops(paths, globs):
    (entry,) = tomllib.loads(offer("S301", [(path, 'It is "ours"\n\x7f🙂') for path in paths]).lines)["ignore"]
    assert (entry["paths"], entry["reason"]) == (globs, 'It is "ours" \x7f🙂')
    assert all(matches(path, globs) for path in paths)
