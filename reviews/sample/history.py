"""A few months of reviews, so that the sample's reports have something to show. The real actions write all of it."""

import json
from datetime import timedelta
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from reviews.access import LEDGER, Access, Actor
from reviews.actions.admin.people import add_bot, add_person
from reviews.actions.admin.repositories import add_repository, set_role
from reviews.actions.decisions.merges import record_merge
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.triage import Amendment, triage_batch
from reviews.actions.decisions.verdicts import override_verdict
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.actions.opening.retry import retry_round
from reviews.actions.pipeline.advance import advance_round
from reviews.actions.pipeline.waking import foreground
from reviews.models import Repository, Round
from reviews.policies import named_policy
from reviews.rules.changes.diff import render_diff, whole_file
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.text import digest
from reviews.rules.vocabulary import ArtifactKind, ResolutionKind, RoundState, Route
from reviews.sample.aftermath import aftermath
from reviews.sample.clock import Clock, clock_at
from reviews.sample.past import EPISODES, FAULTS, ON_TRIAL, PANEL, Episode, Fault
from reviews.sources.change import Change

_APART = 12  # lines between two faults


def make_history(admin: Actor) -> Repository:
    today = timezone.now()
    with foreground(), clock_at(today - timedelta(days=EPISODES[0].days_ago + 1)) as clock:
        User.objects.filter(username=admin.name).update(date_joined=clock.moment)
        repository = add_repository(admin, "sample-history", sample=True)
        accounts = {name: add_bot(f"sample-{name}") for name, *_ in PANEL}
        accounts |= {name: add_person(admin, f"sample-{name}") for name in ("lead", "teammate")}
        for name, user in accounts.items():
            set_role(admin, repository, user, Access.LEAD if name == "lead" else Access.REVIEWER)
        cast = {name: Actor.of(user) for name, user in accounts.items()}
        plays = [
            (episode.days_ago, _PullRequest(repository, cast, clock, number, episode).play)
            for number, episode in enumerate(EPISODES, 1)
        ]
        for days_ago, play in sorted([*plays, *aftermath(admin, repository, cast)], key=lambda one: -one[0]):
            clock.moment = today - timedelta(days=days_ago)
            play()
    return repository


class _PullRequest:
    def __init__(self, repository: Repository, cast: dict[str, Actor], clock: Clock, number: int, episode: Episode):
        self.repository, self.cast, self.clock, self.number, self.episode = repository, cast, clock, number, episode
        self.faults = sorted(FAULTS[name] for name in episode.faults.split())
        self.unfixed, self.pushes = list(self.faults), 0
        self.author = cast["lead"].name if episode.by_lead else f"sample-author-{number % 3 + 1}"

    @property
    def head(self) -> str:
        return digest(f"sample {self.number} {self.pushes}")[:40]

    def play(self) -> None:
        ending, lead = self.episode.ending, self.cast["lead"]
        if ending != "unreviewed":
            round = self.answer(self.open(), silent="logic" if "down" in ending else "")
            if "second try" in ending:
                round = self.push_fix(round, leaving=[fault for fault in self.faults if fault.severity == "major"][:1])
            if "fixed" in ending:
                self.push_fix(round, leaving=[])
            if "retried" in ending:
                self.answer(retry_round(lead, round))
            if "overridden" in ending:
                override_verdict(lead, round, "The release cannot wait. We will look at it again next week.")
            if "signed off" in ending:
                override_verdict(lead, round, "I have read the change to the order flow.")
            if "withdrawn" in ending:
                why = "The database's constraint refuses the second buyer."
                resolve_finding(self.cast["teammate"], round.first_raised.get(), ResolutionKind.WITHDRAWN, reason=why)
                self.answer(self.open(again=True))
            if "voided" in ending:
                void_round(lead, round, "The brief carried the author's own notes.")
                self.answer(self.open())
        self.pushes += "pushed" in ending
        self.clock.wait(hours=2)
        if ending != "left open":
            named: dict[str, Any] = {
                "name": f"#{self.number}",
                "head": self.head,
                "title": self.episode.title,
                "author": self.author,
            }
            record_merge(self.cast["teammate"], self.repository, **named)

    def open(self, again: bool = False) -> Round:
        files = [
            whole_file(f"shop/{path}", "".join(map(self.lines, own)))
            for path, own in groupby(self.faults, key=lambda fault: fault.path)
        ]
        about: dict[str, Any] = {"title": self.episode.title, "authors": [self.author]}
        change = Change(ArtifactKind.PULL_REQUEST, f"#{self.number}", self.head, render_diff(files), **about)
        panel = [Reviewer(name=name, remote=f"sample-{name}", trial=name == ON_TRIAL) for name, *_ in PANEL]
        policy = named_policy("panel").model_copy(update={"reviewers": panel, "model": None, "max_rounds": 3})
        if "signed off" in self.episode.ending:
            guarded = policy.verdict.model_copy(update={"sensitive_paths": ["shop/orders.py"]})
            policy = policy.model_copy(update={"verdict": guarded})
        return open_round(LEDGER, self.repository, change, Request(ticket=self.number, policy=policy, again=again))

    def lines(self, fault: Fault) -> str:
        return (fault.code if fault in self.unfixed else "fixed()") + "\n" + "...\n" * (_APART - 1)

    def push_fix(self, round: Round, leaving: list[Fault]) -> Round:
        self.clock.wait(hours=20)
        self.unfixed, self.pushes = leaving, self.pushes + 1
        following = self.open()
        for item in round.work_items.all():
            resolve_finding(self.cast["teammate"], item.finding, ResolutionKind.ADDRESSED, revision=self.head)
        return self.answer(following)

    def answer(self, round: Round, silent: str = "") -> Round:
        """Each reviewer reports, and a person triages."""
        started, waiting = self.clock.moment, {a.reviewer: a for a in round.assignments.filter(state="open")}
        for name, letter, seconds, cost in sorted(PANEL, key=lambda reviewer: reviewer[2]):
            if name in waiting and name != silent:
                size = 0.5 + len(self.unfixed) / 4
                self.clock.moment = started + timedelta(seconds=seconds * size)
                usage = {
                    "model": "sample",
                    "input_tokens": int(9_000 * size),
                    "output_tokens": 600,
                    "cost": cost * size,
                }
                submit_report(self.cast[name], waiting[name], json.dumps(self.report(round, letter) | {"usage": usage}))
        self.clock.wait(minutes=26 if silent else 0)
        advance_round(round)
        if round.state == RoundState.TRIAGE:
            self.clock.wait(minutes=40)
            decisions = {
                fault.title: Amendment(Route(fault.decision), fault.reason) for fault in self.faults if fault.decision
            }
            batch = round.appearances.filter(title__in=decisions).values_list("finding__key", "title")
            amendments = {key: decisions[title] for key, title in batch}
            triage_batch(self.cast["lead" if self.episode.by_lead else "teammate"], round, amendments)
        return round

    def report(self, round: Round, letter: str) -> dict[str, Any]:
        findings = [
            {"title": fault.title, "severity": fault.severity, "category": fault.category, "evidence": fault.code}
            | {
                "path": f"shop/{fault.path}",
                "line": [f for f in self.faults if f.path == fault.path].index(fault) * _APART + 1,
            }
            | {"confidence": 6 if fault.decision else 9}
            for fault in self.unfixed
            if letter in fault.seen_by and round.number == 1
        ]
        unfixed = {fault.title for fault in self.unfixed}
        audit = [{"finding": one.id, "accepted": one.title not in unfixed} for one in round.opening.profile.prior]
        return {"findings": findings, "audit": audit}
