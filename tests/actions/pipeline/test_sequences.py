"""Random sequences of everything that can happen to a seat, held against a plain model of what is true."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from reviews.actions.decisions.seats import grant_round, retire_seat, vacate_seat, void_round
from reviews.actions.decisions.submissions import add_addendum, submit_report
from reviews.actions.decisions.triage import refuse_batch
from reviews.actions.decisions.verdicts import override_verdict
from reviews.actions.pipeline.advance import advance_round
from reviews.actions.pipeline.cancel import cancel_round
from reviews.errors import Conflict, PersonNeeded
from reviews.models import Appearance, Round
from reviews.queries.verify import verify_ledger
from reviews.rules.deciding.verdict import decide
from tests.desk import Desk, numbered, report, seen
from tests.repos import Repo

FAULTS = {10: "The call has no timeout", 30: "The result is never checked", 50: "Password is printed"}
lines = st.sampled_from(sorted(FAULTS))


class SeatMachine(RuleBasedStateMachine):
    """The reviewer is honest: it raises every fault that is there, and accepts only those that are gone."""

    def __init__(self, home):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.folder = tempfile.TemporaryDirectory()
        self.desk = Desk(Repo(Path(self.folder.name) / "shop"), home)
        self.broken, self.shift, self.edits = set(FAULTS), 0, 0
        self.waived = set()  # faults that a person settled, on the lines as they then were
        self.titles, self.appearances = {}, 0

    def teardown(self):
        try:
            assert verify_ledger() == []
        finally:
            transaction.set_rollback(True)
            self.undo.__exit__(None, None, None)
            self.folder.cleanup()

    @initialize(policy=st.sampled_from(["panel", "solo"]))
    def choose(self, policy):
        self.desk.use(
            policy, {"name": "a", "remote": self.desk.bot.name}, max_rounds=3, admission={"work_items": "any"}
        )
        self.review(behaviour="honest")

    def text(self):
        return "".join(f"# header {n}\n" for n in range(self.shift)) + numbered(60, **self.desk.lines)

    def newest(self, *states):
        round = Round.objects.order_by("id").last()
        return round if round and round.state in states else None

    def raised(self):
        return [seen(FAULTS[line], line + self.shift, "blocker") | {"class": "tech"} for line in sorted(self.broken)]

    @rule(mended=st.sets(lines, min_size=1), amend=st.booleans())
    def mend(self, mended, amend):
        self.edits += 1
        self.broken -= mended
        self.desk.lines |= {f"line{line}": f"v{line} = safe({self.edits})" for line in mended}
        self.desk.repo.write({"app.py": self.text()})
        self.desk.repo.run("commit", "-qam", "Mend", *(["--amend"] if amend else []))
        self.review(behaviour="honest")

    @rule(line=lines)
    def break_again(self, line):
        self.edits += 1
        self.broken.add(line)
        self.waived.discard(FAULTS[line])
        self.desk.lines[f"line{line}"] = f"v{line} = fetch({line}, {self.edits})"
        self.desk.repo.commit({"app.py": self.text()})

    @rule()
    def rebase(self):
        self.shift += 7
        self.desk.repo.switch("main")
        self.desk.repo.commit({"app.py": "".join(f"# header {n}\n" for n in range(self.shift)) + numbered(60)})
        self.desk.repo.switch("change")
        self.desk.repo.run("rebase", "-q", "main")

    @rule(behaviour=st.sampled_from(["honest", "honest", "skips the audit", "fails", "stalls"]))
    def review(self, behaviour):
        counted = {r.root_id for r in Round.objects.filter(state="closed").exclude(integrity="not_run")}
        try:
            round = self.desk.open(again=True)
        except PersonNeeded:
            assert Round.objects.filter(state="closed", outcome="changes_requested").count() >= 3
            return
        except Conflict as refusal:
            assert refusal.code == "round_running"
            return
        assert round.number == len(counted) + 1
        if behaviour == "stalls":
            return
        present = {FAULTS[line] for line in self.broken}
        audit = [{"finding": p.id, "accepted": p.title not in present} for p in round.opening.profile.prior]
        failure = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "a"}}, "results": None}]}
        reply = (
            failure if behaviour == "fails" else report(*self.raised(), audit=audit if behaviour == "honest" else [])
        )
        submit_report(self.desk.bot, round.assignments.get(), json.dumps(reply))
        advance_round(round)
        record = self.desk.record(round)
        if behaviour == "fails":
            assert record.outcome == "escalated"
        owed = [
            p for p in record.opening.profile.prior if p.disposition == "feature" and p.status in ("open", "claimed")
        ]
        if owed and behaviour != "honest":
            assert record.outcome != "approved"
        for prior in record.opening.profile.prior:
            again = [f.id for f in record.findings if f.title == prior.title]
            assert not again or again == [prior.id] or self.edits, "a finding on untouched lines lost its id"

    @precondition(lambda self: self.newest("triage"))
    @rule(route=st.sampled_from(["feature", "feature", "drop", "defer", "refuse"]))
    def triage(self, route):
        record = self.desk.record(self.newest("triage"))
        undecided = [finding for finding in record.findings if not finding.disposition]
        with suppress(Conflict):
            if route == "refuse":
                refuse_batch(self.desk.teammate, self.desk.round(record))
                return
            self.desk.triage(record, **{finding.id: route for finding in undecided})
            assert not record.stale
            if route != "feature":
                self.waived |= {finding.title for finding in undecided}

    @precondition(lambda self: self.titles)
    @rule(pick=st.integers(0, 9), kind=st.sampled_from(["addressed", "superseded", "withdrawn"]), by_bot=st.booleans())
    def resolve(self, pick, kind, by_bot):
        key = sorted(self.titles)[pick % len(self.titles)]
        with suppress(Conflict):
            self.desk.resolve(key, kind, reason="because", actor=self.desk.bot if by_bot else self.desk.teammate)
            if kind == "withdrawn" and not by_bot:
                self.waived.add(self.titles[key])

    @rule(act=st.sampled_from(["retire", "vacate", "void", "cancel", "grant", "override", "addendum"]))
    def lead(self, act):
        lead, round = self.desk.lead, Round.objects.latest("id")
        with suppress(Conflict):
            if act in ("retire", "vacate"):
                {"retire": retire_seat, "vacate": vacate_seat}[act](lead, round.seat, "because")
            elif act != "addendum":
                {"void": void_round, "cancel": cancel_round, "grant": grant_round, "override": override_verdict}[act](
                    lead, round, "because"
                )
            elif round.integrity == "complete" and round.generation == round.seat.generations.latest("number"):
                add_addendum(lead, round, "a", json.dumps(report(seen("Odd name", None, "nit"))))

    @invariant()
    def the_rules_hold(self):
        round = Round.objects.order_by("id").last()
        if round is None:
            return
        record = self.desk.record(round)
        assert Round.objects.filter(state__in=["running", "triage"]).count() <= 1
        assert Appearance.objects.count() >= self.appearances
        self.appearances = Appearance.objects.count()
        for finding in record.findings:
            assert self.titles.setdefault(finding.id, finding.title) == finding.title, (
                "an id was given to another issue"
            )
        if record.state == "closed":
            assert decide(record.policy, record).outcome == record.outcome
        if record.passes and not record.override:
            assert record.head == self.desk.repo.head and record.integrity == "complete"
            assert {FAULTS[line] for line in self.broken} <= self.waived, "approved over a fault that nobody settled"


def test_any_sequence_keeps_the_rules(db, home):
    runs = settings(max_examples=int(os.environ.get("SEQUENCES", 12)), stateful_step_count=14, database=None)
    run_state_machine_as_test(lambda: SeatMachine(home), settings=runs)
