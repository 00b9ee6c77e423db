"""What happened to a finding, and to a seat, in order."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from reviews.access import LEDGER
from reviews.models import (
    EscalationChoice,
    Finding,
    FollowUp,
    Grant,
    Override,
    Replacement,
    Retirement,
    Round,
    Ticket,
    Vacancy,
    Voiding,
    WorkItemMark,
)
from reviews.rules.following.sign_off import is_sign_off
from reviews.rules.labels import ROUTES
from reviews.rules.record import phrases
from reviews.rules.vocabulary import ActorKind

_DEFERRALS = {"promote": "made it a work item", "accept": "accepted it for good", "carry": "kept it on the list"}


@dataclass(frozen=True)
class Moment:
    at: datetime
    what: str
    note: str = ""
    mark: str = ""  # a word of the glossary, for a badge
    round: Any = None


def finding_history(finding: Finding) -> list[Moment]:
    moments = []
    related = ("round", "proposal", "disposition", "supersession")
    for number, seen in enumerate(finding.appearances.select_related(*related).order_by("id")):
        round, where = seen.round, f"{seen.path}:{seen.line}" if seen.line else seen.path
        verb = "Raised" if not number else "Seen again"
        note = seen.proposal.reason if hasattr(seen, "proposal") else ""
        proposed = f", and proposed as “{ROUTES[seen.proposal.route]}”" if note else ""
        moments.append(
            Moment(seen.created_at, f"{verb}{where and ' at '}{where}{proposed}", note, seen.severity, round)
        )
        if made := getattr(seen, "disposition", None):
            who = "The policy" if made.actor == LEDGER.name else _who(made)
            moments.append(Moment(made.created_at, f"{who} decided: {ROUTES[made.route]}", made.reason, "", round))
        if gone := getattr(seen, "supersession", None):
            did = {"split": "split it into", "merge": "merged it as"}.get(gone.kind, "joined a later report to it as")
            moments.append(
                Moment(gone.created_at, f"{gone.actor} {did} {', '.join(gone.into)}", gone.reason, "", round)
            )
    for claim in finding.resolutions.all():
        at = f" at `{claim.revision[:10]}`" if claim.revision else ""
        moments.append(Moment(claim.created_at, f"{_who(claim)} resolved it{at}", claim.reason, claim.kind))
    for audit in {row.round_id: row for row in finding.audits.select_related("round").order_by("id")}.values():
        by = f" by {', '.join(audit.answered_by)}" if audit.answered_by else ""
        moments.append(Moment(audit.created_at, f"Audited{by}", audit.note, audit.status, audit.round))
    for choice in finding.deferral_decisions.select_related("promotion__finding__seat__ticket"):
        moved = choice.promotion.finding if hasattr(choice, "promotion") else None
        did = f"promoted it to {moved.seat.key}, as {moved.key}" if moved else _DEFERRALS[choice.choice]
        moments.append(Moment(choice.created_at, f"{_who(choice)} {did}", choice.reason))
    if promotion := getattr(finding, "promotion", None):
        moments += finding_history(promotion.decision.finding)
    for step in finding.follow_ups.order_by("id"):
        moments.append(Moment(step.created_at, f"{_who(step)} {_followed_up(step)}", step.reason))
    return sorted(moments, key=lambda moment: moment.at)


def _followed_up(step: FollowUp) -> str:
    kind, value = FollowUp.Kind, step.value
    said = {
        kind.NOTE: "left a note",
        kind.OWNER: f"gave it to {value}" if value else "took its owner away",
        kind.DUE: f"made it due on {value}" if value else "took its due date away",
        kind.LINK: f"linked it to {value}" if value else "took its link away",
        kind.ACCEPT: f"accepted its risk until {value}",
        kind.REOPEN: f"reopened it as “{ROUTES.get(value)}”",
    }
    return said[kind(step.kind)]


def seat_timelines(ticket: Ticket, rounds: list[Round]) -> dict[int, list[Moment]]:
    """By seat id, newest first: these rounds of the ticket, and all that leads did to its seats."""
    acts = [(round.seat_id, Moment(round.created_at, "", round=round)) for round in rounds]
    for old in Retirement.objects.filter(generation__seat__ticket=ticket).select_related("generation"):
        what = f"{old.actor} retired generation {old.generation.number}"
        acts.append((old.generation.seat_id, Moment(old.created_at, what, old.reason)))
    for gap in Vacancy.objects.filter(seat__ticket=ticket):
        acts.append((gap.seat_id, Moment(gap.created_at, f"{gap.actor} marked the seat vacant", gap.reason)))
    for swap in Replacement.objects.filter(old__seat__ticket=ticket).select_related("old", "new"):
        what = f"`{swap.new.name}` replaced `{swap.old.name}`"
        acts.append((swap.old.seat_id, Moment(swap.created_at, what, f"{swap.actor}: {swap.reason}")))
    for grant in Grant.objects.filter(artifact__seat__ticket=ticket).select_related("artifact"):
        gave = "granted one more round" if grant.kind == Grant.Kind.ROUND else "waived the limit on files"
        acts.append((grant.artifact.seat_id, Moment(grant.created_at, f"{grant.actor} {gave}", grant.reason)))
    for passed in Override.objects.filter(round__ticket=ticket).select_related("round", "verdict"):
        did = "signed off" if is_sign_off(passed.verdict.body) else "overrode the verdict of"
        what = f"{_who(passed)} {did} round {passed.round.number}"
        acts.append((passed.round.seat_id, Moment(passed.created_at, what, passed.reason)))
    of_rounds: list[tuple[Any, str]] = [(Voiding, "voided"), (EscalationChoice, "chose to {0.choice} after")]
    for model, did in of_rounds:
        for act in model.objects.filter(round__ticket=ticket).select_related("round"):
            what = f"{_who(act)} {did.format(act)} round {act.round.number}"
            acts.append((act.round.seat_id, Moment(act.created_at, what, act.reason)))
    for mark in WorkItemMark.objects.filter(work_item__ticket=ticket).select_related("work_item__finding"):
        what = f"{_who(mark)} marked work item {mark.work_item.number} as {mark.kind.replace('_', ' ')}"
        acts.append((mark.work_item.finding.seat_id, Moment(mark.created_at, what, mark.reason)))
    timelines: dict[int, list[Moment]] = {}
    for seat, moment in sorted(acts, key=lambda act: act[1].at, reverse=True):
        timelines.setdefault(seat, []).append(moment)
    return timelines


def _who(act: Any) -> str:
    """Release 1.0.0 told only people from bots."""
    kind = act.actor_kind or (None if getattr(act, "by_person", True) else ActorKind.BOT)
    return phrases.who(act.actor, kind, author=bool(getattr(act, "by_author", False)))
