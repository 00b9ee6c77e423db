"""Findings across rounds. Every condition is tested row by row, so the database walks the ids and stops early."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact

from reviews.models import Appearance, DeferralDecision, Disposition, Finding, FollowUp, Repository, Round, Source
from reviews.models.rounds import LIVE_STATES
from reviews.queries.following.people import owned_by
from reviews.queries.ids import written_out
from reviews.queries.seats.history import standings
from reviews.queries.words import containing, naming_round, search_words
from reviews.rules.deciding.status import Standing
from reviews.rules.vocabulary import RoundState, Route, Severity, Status

_ID = re.compile(r"(?:(?P<prefix>[a-z]\d+)-)?f(?P<serial>\d{1,9})", re.IGNORECASE | re.ASCII)
_PLACE = re.compile(r"(?P<path>.*):(?P<line>\d{1,9})(?:-\d+)?", re.ASCII)


def newest_appearances(repositories: QuerySet[Repository], filters: Mapping[str, Any]) -> QuerySet[Appearance]:
    """Each finding once, as it was last seen."""
    rounds = Round.objects.filter(pk=OuterRef("round"), repository__in=repositories)
    return last_seen(matching(Appearance.objects.filter(Exists(rounds)), filters))


def matching(
    rows: QuerySet[Appearance], filters: Mapping[str, Any], texts: Collection[str] = ("title", "path")
) -> QuerySet[Appearance]:
    for word in search_words(filters.get("q", "")):
        rows = rows.filter(containing(word, *texts) | _shown_beside(word))
    if severity := filters.get("severity"):
        rows = rows.filter(severity=severity)
    if category := filters.get("category"):
        rows = rows.filter(category=category.lower())
    if filters.get("alert"):
        rows = rows.filter(alert=True)
    if owner := filters.get("owner"):
        rows = rows.filter(finding__in=owned_by(owner))
    if route := filters.get("disposition"):
        decided = Q(Exists(Disposition.objects.filter(appearance=OuterRef("pk"), route__iexact=route)))
        promoted = Q(Exists(_deferrals(DeferralDecision.Choice.PROMOTE).filter(finding=OuterRef("finding"))))
        decided = {Route.FEATURE: decided | promoted, Route.DEFER: decided & ~promoted}.get(route, decided)
        since = {"finding": OuterRef("finding"), "after_round__gte": OuterRef("round")}
        reopened = FollowUp.objects.filter(kind=FollowUp.Kind.REOPEN, **since)
        rows = rows.filter((decided & ~Exists(reopened)) | Exists(reopened.filter(value__iexact=route)))
    if reviewer := filters.get("reviewer"):
        raised = Source.objects.filter(containing(reviewer, "assignment__reviewer", whole=True))
        rows = rows.filter(Exists(raised.filter(appearance=OuterRef("pk"))))
    return rows


def last_seen(rows: QuerySet[Appearance]) -> QuerySet[Appearance]:
    later = Appearance.objects.filter(finding=OuterRef("finding"), pk__gt=OuterRef("pk"))
    # A void round does not speak for a finding that another round has.
    valid = Appearance.objects.filter(finding=OuterRef("finding")).exclude(round__state=RoundState.VOID)
    is_void = Exact(Subquery(Round.objects.filter(pk=OuterRef("round")).values("state")), RoundState.VOID)
    return rows.filter(~Exists(later.exclude(round__state=RoundState.VOID)), ~Q(is_void) | ~Exists(valid))


def last_appearance(finding: Finding) -> Appearance:
    """A promoted finding that its new ticket has not raised has the one that it was promoted from."""
    return last_seen(finding.appearances.all()).order_by("id").last() or finding.promotion.appearance


def statuses(findings: Collection[int]) -> dict[int, Status]:
    return {finding: now.status for finding, (now, _) in present_standings(findings).items()}


def present_standings(findings: Collection[int]) -> dict[int, tuple[Standing, int]]:
    """A finding that no finished round has is left out."""
    if not findings:
        return {}
    ids = written_out(findings)
    seen_in = Round.objects.filter(seat__in=Finding.objects.filter(pk__in=ids).values("seat"))
    # Said the other way round, SQLite would start from the index of states, and read every closed round.
    finished = seen_in.exclude(state__in=[*LIVE_STATES, RoundState.VOID])
    return standings(finished, Q(finding__in=ids))


def finding_rows(ids: Collection[int]) -> list[Any]:
    """These appearances, in order, each with its present `route` and its `status`.

    Beyond a finding's statuses, `status` knows 'merged', 'void', 'promoted' and 'accepted_for_good'.
    """
    related = ("finding", "disposition", "supersession", "round__repository", "round__generation__seat__ticket")
    found = Appearance.objects.select_related(*related).in_bulk(ids)
    rows: list[Any] = [found[pk] for pk in ids]
    findings = {row.finding_id for row in rows}
    stands = present_standings(findings)
    closing = _deferrals(DeferralDecision.Choice.PROMOTE, DeferralDecision.Choice.ACCEPT).filter(finding__in=findings)
    ended = {
        finding: "promoted" if elsewhere else "accepted_for_good"
        for finding, choice, elsewhere in closing.values_list("finding", "choice", "promotion")
        if elsewhere or choice == DeferralDecision.Choice.ACCEPT
    }
    for row in rows:
        now, last = stands.get(row.finding_id, (Standing(), None))
        gone = "merged" if hasattr(row, "supersession") else "void" if row.round.state == RoundState.VOID else ""
        row.status, row.is_ticket = gone or now.status, now.is_ticket and not gone
        row.route = row.disposition.route if hasattr(row, "disposition") else ""
        if row.route and last == row.pk:
            row.route = now.disposition or row.route
        if row.route == Route.DEFER and not gone and row.finding_id in ended:
            row.route, row.status = "", ended[row.finding_id]
    return rows


def _deferrals(*choices: str) -> QuerySet[DeferralDecision]:
    return DeferralDecision.objects.filter(choice__in=choices)


def _shown_beside(word: str) -> Q:
    """What a row shows beside its title: the id, the place, the severity, the repository and the seat."""
    found = Q(Exists(Round.objects.filter(naming_round(word), pk=OuterRef("round"))))
    if key := _ID.fullmatch(word):
        same = Q(serial=key["serial"]) & (Q(prefix=key["prefix"].lower()) if key["prefix"] else Q())
        found |= Q(Exists(Finding.objects.filter(same, pk=OuterRef("finding"))))
    if place := _PLACE.fullmatch(word):
        line = int(place["line"])
        found |= containing(place["path"], "path") & (Q(line=line) | Q(line__lte=line, end_line__gte=line))
    return found | Q(severity=word.lower()) if word.lower() in list(Severity) else found
