"""A seat's dossier: its verdicts in order, and each finding with what became of it."""

import json
from datetime import datetime
from typing import Any

from reviews.models import Audit, Override, Resolution, Retirement, Seat, Verdict
from reviews.queries.lookup import active_generation
from reviews.queries.seats.history import claim_of, finished_rounds, known_findings
from reviews.rules.record.packet import FindingBrief, ResolutionClaim
from reviews.rules.record.record import FORMAT_VERSION, Act, FindingRecord, Reason
from reviews.rules.values import Value
from reviews.rules.vocabulary import Outcome, RoundState, Status


class DossierVerdict(Value):
    round_id: int
    round: int
    seat: str
    artifact: str
    head: str
    outcome: Outcome
    reasons: list[Reason]
    at: datetime
    override: Act | None = None


class DossierAudit(Value):
    round_id: int
    status: str
    note: str
    answered_by: list[str]


class DossierFinding(FindingRecord):
    status: Status
    round_id: int
    resolutions: list[ResolutionClaim] = []
    audits: list[DossierAudit] = []


class Dossier(Value):
    format_version: int = FORMAT_VERSION
    repository: str
    seat: str
    verdicts: list[DossierVerdict]
    findings: list[DossierFinding]
    retirements: list[Act]
    vacancies: list[Act]


def dossier(seat: Seat, *, only_sealed: bool = False) -> Dossier:
    """Void rounds are left out. So, with `only_sealed`, is a promoted finding that no round of the seat has raised."""
    own = set(seat.rounds.values_list("id", flat=True)) if only_sealed else None
    closed = {"round__seat": seat, "round__state": RoundState.CLOSED}
    related = ("round__generation__seat__ticket", "round__artifact", "round__revision")
    newest = {
        row.round_id: row for row in Verdict.objects.filter(**closed).select_related(*related).order_by("round", "id")
    }
    overrides = {row.verdict_id: Act(**row.in_record()) for row in Override.objects.filter(**closed)}
    resolutions: dict[int, list[ResolutionClaim]] = {}
    for resolution in Resolution.objects.filter(finding__seat=seat).order_by("id"):
        resolutions.setdefault(resolution.finding_id, []).append(claim_of(resolution))
    audits: dict[int, dict[int, DossierAudit]] = {}
    for row in Audit.objects.filter(**closed).order_by("id"):
        answer = DossierAudit(round_id=row.round_id, status=row.status, note=row.note, answered_by=row.answered_by)
        audits.setdefault(row.finding_id, {})[row.round_id] = answer
    return Dossier(
        repository=seat.ticket.repository.name,
        seat=active_generation(seat).key,
        verdicts=[
            DossierVerdict(
                round_id=row.round_id,
                round=row.round.number,
                seat=row.round.generation.key,
                artifact=row.round.artifact.name,
                head=row.round.revision.head,
                outcome=Outcome(row.outcome),
                reasons=json.loads(row.body)["reasons"],
                at=row.created_at,
                override=overrides.get(row.pk),
            )
            for row in newest.values()
        ],
        findings=[
            DossierFinding(
                **dict(known.last)
                | {"resolution": known.standing.resolution, "disposition": known.standing.disposition},
                status=known.standing.status,
                round_id=known.round_id,
                resolutions=resolutions.get(known.pk, []),
                audits=list(audits.get(known.pk, {}).values()),
            )
            for known in known_findings(finished_rounds(seat), seat=seat.pk)
            if own is None or known.round_id in own
        ],
        retirements=[Act(**row.in_record()) for row in Retirement.objects.filter(generation__seat=seat).order_by("id")],
        vacancies=[Act(**row.in_record()) for row in seat.vacancies.order_by("id")],
    )


def dossier_in_brief(seat: Seat) -> dict[str, Any]:
    """For the seat's own packet. Each finding's words are there once, without the observations behind them."""
    kept = {*FindingBrief.model_fields, "status", "round_id", "resolutions", "audits", "decision_reason"}
    whole = dict.fromkeys(Dossier.model_fields, True)
    return dossier(seat).model_dump(mode="json", include=whole | {"findings": {"__all__": kept}})
