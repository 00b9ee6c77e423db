"""What happened to a finding, and to a seat, in order."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from reviews.models import Finding, Grant, Replacement, Retirement, Round, Ticket, Vacancy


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
        proposed = f", and proposed as {seen.proposal.route.replace('_', ' ')}" if note else ""
        moments.append(
            Moment(seen.created_at, f"{verb}{where and ' at '}{where}{proposed}", note, seen.severity, round)
        )
        if made := getattr(seen, "disposition", None):
            who = f"{made.actor} decided" if made.by_person else "The proposal was taken"
            moments.append(Moment(made.created_at, who, made.reason, made.route, round))
        if gone := getattr(seen, "supersession", None):
            did = {"split": "split it into", "merge": "merged it as"}.get(gone.kind, "joined a later report to it as")
            moments.append(
                Moment(gone.created_at, f"{gone.actor} {did} {', '.join(gone.into)}", gone.reason, "", round)
            )
    for claim in finding.resolutions.all():
        at = f" at `{claim.revision[:10]}`" if claim.revision else ""
        who = claim.actor if claim.by_person else f"The bot {claim.actor}"
        moments.append(Moment(claim.created_at, f"{who} resolved it{at}", claim.reason, claim.kind))
    for audit in {row.round_id: row for row in finding.audits.select_related("round").order_by("id")}.values():
        by = f" by {', '.join(audit.answered_by)}" if audit.answered_by else ""
        moments.append(Moment(audit.created_at, f"Audited{by}", audit.note, audit.status, audit.round))
    for choice in finding.deferral_decisions.all():
        what = f"{choice.actor} decided on the deferred list"
        moments.append(Moment(choice.created_at, what, choice.reason, choice.choice))
    return sorted(moments, key=lambda moment: moment.at)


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
    timelines: dict[int, list[Moment]] = {}
    for seat, moment in sorted(acts, key=lambda act: act[1].at, reverse=True):
        timelines.setdefault(seat, []).append(moment)
    return timelines
