"""Findings across rounds. Every condition is tested row by row, so the database walks the ids and stops early."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact

from reviews.models import Appearance, Disposition, Finding, Repository, Round, Source
from reviews.models.rounds import LIVE_STATES
from reviews.queries.seats.history import standings
from reviews.rules.vocabulary import RoundState, Status


def newest_appearances(repositories: QuerySet[Repository], filters: Mapping[str, Any]) -> QuerySet[Appearance]:
    """Each finding once, as it was last seen."""
    rounds = Round.objects.filter(pk=OuterRef("round"), repository__in=repositories)
    return last_seen(matching(Appearance.objects.filter(Exists(rounds)), filters))


def matching(rows: QuerySet[Appearance], filters: Mapping[str, Any]) -> QuerySet[Appearance]:
    for word in filters.get("q", "").split()[:10]:
        rows = rows.filter(Q(title__icontains=word) | Q(path__icontains=word) | _has_id(word))
    if severity := filters.get("severity"):
        rows = rows.filter(severity=severity)
    if category := filters.get("category"):
        rows = rows.filter(category=category.lower())
    if filters.get("alert"):
        rows = rows.filter(alert=True)
    if route := filters.get("disposition"):
        rows = rows.filter(Exists(Disposition.objects.filter(appearance=OuterRef("pk"), route__iexact=route)))
    if reviewer := filters.get("reviewer"):
        rows = rows.filter(Exists(Source.objects.filter(appearance=OuterRef("pk"), assignment__reviewer=reviewer)))
    return rows


def last_seen(rows: QuerySet[Appearance]) -> QuerySet[Appearance]:
    later = Appearance.objects.filter(finding=OuterRef("finding"), pk__gt=OuterRef("pk"))
    # A void round does not speak for a finding that another round has.
    valid = Appearance.objects.filter(finding=OuterRef("finding")).exclude(round__state=RoundState.VOID)
    is_void = Exact(Subquery(Round.objects.filter(pk=OuterRef("round")).values("state")), RoundState.VOID)
    return rows.filter(~Exists(later.exclude(round__state=RoundState.VOID)), ~Q(is_void) | ~Exists(valid))


def statuses(findings: Collection[int]) -> dict[int, Status]:
    """A finding that no finished round has is left out."""
    if not findings:
        return {}
    seen_in = Round.objects.filter(seat__in=Finding.objects.filter(pk__in=findings).values("seat"))
    # Said the other way round, SQLite would start from the index of states, and read every closed round.
    finished = seen_in.exclude(state__in=[*LIVE_STATES, RoundState.VOID])
    return {finding: now.status for finding, (now, _) in standings(finished, Q(finding__in=findings)).items()}


def finding_rows(ids: Collection[int]) -> list[Any]:
    """These appearances, in order, with what a list shows of each. `status` also knows 'merged' and 'void'."""
    related = ("finding", "disposition", "supersession", "round__repository", "round__generation__seat__ticket")
    found = Appearance.objects.select_related(*related).in_bulk(ids)
    rows: list[Any] = [found[pk] for pk in ids]
    now = statuses({row.finding_id for row in rows})
    for row in rows:
        gone = "merged" if hasattr(row, "supersession") else "void" if row.round.state == RoundState.VOID else ""
        row.status = gone or now.get(row.finding_id, Status.UNTRIAGED)
    return rows


def _has_id(word: str) -> Q:
    if "-f" not in word.lower():
        return Q()
    return Q(Exists(Finding.objects.filter(pk=OuterRef("finding"), key__iexact=word)))
