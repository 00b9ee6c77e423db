"""A round's overview with its live roster, and what the heading of each of its pages needs."""

from datetime import timedelta
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from reviews.access import visible_repositories
from reviews.errors import NotFound
from reviews.models import Appearance, Round
from reviews.queries.findings import BATCH_ORDER
from reviews.queries.inbox import visible_alerts
from reviews.queries.lookup import find_round
from reviews.queries.rounds.lists import listed_rounds
from reviews.queries.rounds.outline import assessed, audit_entries, outline, roster_summaries
from reviews.queries.seats.cap import rounds_left
from reviews.rules.deciding.assessment import last_gate_report
from reviews.rules.deciding.coverage import must_be_read, unread_files
from reviews.rules.record import phrases
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import ArtifactKind, RoundState, Severity
from reviews.web.actors import actor_of, may
from reviews.web.paging import page_of

_FINDINGS_A_PAGE = 25
_UNCLAIMED = timedelta(seconds=20)


def round_context(request: HttpRequest, id: int) -> dict[str, Any]:
    """What the heading and banners of each of a round's pages need."""
    actor = actor_of(request)
    round = listed_rounds().filter(pk=id, repository__in=visible_repositories(actor)).first()
    if round is None:
        raise NotFound("unknown_round", f"There is no round {id}.")
    record = outline(round)
    round.stale = record.stale
    gaps = [a for a in record.assignments if a.is_gap and not a.trial]
    return {
        "round": round,
        "record": record,
        "may": may(request, round.repository),
        "panel": phrases.panel_size(record),
        "gaps": gaps,
        "required_gap": any(a.required for a in gaps),
        "unread_source": _unread_source(record),
        "review_again": review_again(round),
    }


def _unread_source(record: RoundRecord) -> list[str]:
    """For whoever triages, who would otherwise learn of it only from the verdict."""
    waiting = record.state is RoundState.TRIAGE
    return [file.path for file in unread_files(record) if must_be_read(file, record.surface)] if waiting else []


def round_page(request: HttpRequest, id: int) -> HttpResponse:
    context = round_context(request, id)
    round, record = context["round"], context["record"]
    batch = Appearance.objects.current().filter(round=round)
    shown = batch if "superseded" not in request.GET else round.appearances.filter(supersession__isnull=False)
    page = page_of(request, shown.order_by(*BATCH_ORDER).values_list("id", "finding"), _FINDINGS_A_PAGE)
    findings = assessed(Appearance.objects.filter(pk__in=[pk for pk, _ in page]), record)
    audit = [entry.status for entry in audit_entries(round, record)]
    counts = dict(batch.order_by().values_list("severity").annotate(Count("id")))
    judged = {criterion.number: criterion for criterion in record.criteria}
    current = round.state == RoundState.CLOSED and not (round.stale or round.followed)
    context |= {
        "page": page,
        "findings": [(finding_id, findings[pk]) for pk, finding_id in page],
        "severities": [(severity, counts[severity]) for severity in Severity if severity in counts],
        "has_superseded": round.appearances.filter(supersession__isnull=False).exists(),
        "audit": {status: audit.count(status) for status in ("refused", "unanswered", "accepted", "settled")},
        "criteria": [(one, judged.get(one.number)) for one in record.opening.criteria],
        "gate": last_gate_report(record),
        "no_criteria": phrases.no_criteria(record),
        "seat_line": phrases.seat_line(record),
        "ci": phrases.ci(record),
        "usage": phrases.usage(record.telemetry),
        "reading": phrases.reading(record),
        "is_current": current,
        "may_add": context["may"]["lead"] or any(r.remote == actor_of(request).name for r in record.policy.reviewers),
        "at_cap": is_at_cap(round),
        "may_retry": context["may"]["reviewer"]
        and not (round.stale or round.followed or record.override)
        and round.state in (RoundState.CLOSED, RoundState.TRIAGE)
        and (any(a.is_gap for a in record.assignments) or any(r.rule == "check_failed" for r in record.reasons)),
    }
    return render(request, "rounds/overview.html", context | _progress(request, round, record))


def is_at_cap(round: Any) -> bool:
    """Of a row of `listed_rounds`."""
    is_last = round.state == RoundState.CLOSED and not round.followed
    return is_last and rounds_left(round.artifact, round.policy.max_rounds) <= 0


def progress(request: HttpRequest, id: int) -> HttpResponse:
    """Polled while a round runs. Once there is more to show than the roster, the page loads again."""
    round = find_round(actor_of(request), id)
    if round.state != RoundState.RUNNING:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    record = outline(round)
    return render(
        request, "rounds/progress.html", {"round": round, "record": record} | _progress(request, round, record)
    )


def _progress(request: HttpRequest, round: Round, record: RoundRecord) -> dict[str, Any]:
    summaries, now = roster_summaries(round, record), timezone.now()
    ours = any(a.state == "open" and a.kind not in ("remote", "forge") for a in record.assignments)
    held = round.lease_until and round.lease_until > now
    return {
        "roster": [(a, summaries[a.id]) for a in record.assignments],
        "ended": sum(a.state != "open" for a in record.assignments),
        "alerts": list(visible_alerts(actor_of(request)).filter(round=round)[:6]),
        "unclaimed": ours and not held and now - (round.woken_at or round.created_at) > _UNCLAIMED,
        "poll_seconds": 1 if now - round.created_at < timedelta(minutes=2) else 5,
    }


def review_again(round: Round) -> str:
    """The start form, filled in for the next round."""
    artifact = round.artifact
    fields: dict[str, str | int] = {"ticket": round.ticket.number}
    if artifact.kind == ArtifactKind.DOCUMENT:
        fields |= {"kind": "document", "name": artifact.name, "surface": round.generation.seat.surface}
    elif artifact.kind == ArtifactKind.BRANCH:
        fields |= {"kind": "branch", "head": artifact.name}
    elif artifact.kind == ArtifactKind.PULL_REQUEST:
        fields |= {"kind": "pull_request", "pull_request": artifact.name.lstrip("#")}
    else:
        fields |= {"kind": "diff"} if artifact.kind == ArtifactKind.DIFF else {"kind": "branch", "head": "HEAD"}
    fields |= {"base": round.opening.named_base} if round.opening.named_base else {}
    query = urlencode(fields | {"policy": round.policy_name})
    return f"{reverse('open_review', args=[round.repository.name])}?{query}"
