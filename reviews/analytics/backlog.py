"""Open security findings and deferred findings, by age."""

from bisect import bisect_left

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count
from reviews.analytics.selection import Selection
from reviews.models import Appearance, DeferralDecision, Finding, Round
from reviews.queries.seats.history import standings
from reviews.queries.seats.work import deferred
from reviews.rules.vocabulary import SECURITY, RoundState, Route, Severity, Status

_AGES = ("Up to 7 days", "8 to 30 days", "31 to 90 days", "Over 90 days")
_LAST_DAYS = (7, 30, 90)
_AT_ONCE = 2_000
_UNSETTLED = (Status.UNTRIAGED, Status.OPEN, Status.CLAIMED)
Aged = dict[int, tuple[int, str]]  # by appearance: days since it was first raised, and its severity


def backlog(selection: Selection) -> Summary:
    still_open, ticketed = _security(selection)
    raised = selection.appearances().filter(disposition__route=Route.DEFER).values("finding")
    entries = deferred(selection.repositories).filter(finding__in=raised)
    put_off = _aged(selection, entries)
    blockers = [pk for pk, (_, severity) in still_open.items() if severity == Severity.BLOCKER]
    headlines = [
        Headline(Column("security", "Open security findings"), count("findings", list(still_open)), alarming=True),
        Headline(Column("blockers", "Of those, blockers"), count("findings", blockers), alarming=True),
        Headline(Column("ticketed", "Security findings sent to tickets"), count("findings", list(ticketed))),
        Headline(Column("deferred", "Deferred findings"), count("findings", list(put_off))),
    ]
    open_note = "Untriaged, deferred, or owed by the author. A resolution closes one only when an audit accepts it."
    tables = [
        _by_age("security", "Open security findings", still_open, open_note),
        _by_age("deferred", "Deferred findings", put_off, "Those that nobody has promoted, accepted or withdrawn."),
        _by_age(
            "ticketed", "Security findings sent to tickets", ticketed, "The ledger does not know if they were fixed."
        ),
    ]
    return Summary(
        headlines,
        tables,
        ["Findings raised in these dates, as they stand today, aged from when they were first raised."],
    )


def _security(selection: Selection) -> tuple[Aged, Aged]:
    raised = selection.appearances().filter(category=SECURITY).filter(Q(trial=False) | Q(alert=True))
    # Found once: as a subquery, this would read every appearance again in each query that follows.
    findings = sorted(set(raised.values_list("finding", flat=True)))
    still_open, ticketed = Aged(), Aged()
    for start in range(0, len(findings), _AT_ONCE):
        open_ids, ticketed_ids = _outstanding(_written_out(findings[start : start + _AT_ONCE]))
        still_open |= _aged(selection, Appearance.objects.filter(pk__in=open_ids))
        ticketed |= _aged(selection, Appearance.objects.filter(pk__in=ticketed_ids))
    return still_open, ticketed


def _written_out(ids: list[int]) -> RawSQL:
    """Django would prepare each id of a list again for every query, which takes longer than the queries do."""
    return RawSQL(",".join(f"{pk:d}" for pk in ids), [])


def _outstanding(findings: RawSQL) -> tuple[list[int], list[int]]:
    """The last appearances of those that are still open, and of those that were sent to tickets."""
    # Later rounds settle a finding too, whatever the filters.
    seats = Finding.objects.filter(pk__in=findings).values("seat")
    rounds = Round.objects.filter(seat__in=seats, review_closed=True).exclude(state=RoundState.VOID)
    accepted = DeferralDecision.objects.filter(finding__in=findings, choice=DeferralDecision.Choice.ACCEPT)
    for_good = set(accepted.values_list("finding", flat=True))
    still_open, ticketed = [], []
    for finding, (now, last) in standings(rounds, Q(finding__in=findings)).items():
        routed = now.disposition if now.resolution is None and finding not in for_good else None
        if now.status in _UNSETTLED or routed is Route.DEFER:
            still_open.append(last)
        elif routed is Route.TICKET:
            ticketed.append(last)
    return still_open, ticketed


def _aged(selection: Selection, appearances: QuerySet[Appearance]) -> Aged:
    rows = appearances.values_list("id", "finding__created_at", "severity")
    today = selection.day_of(timezone.now())
    return {pk: ((today - selection.day_of(raised)).days, severity) for pk, raised, severity in rows}


def _by_age(key: str, title: str, findings: Aged, note: str) -> Table:
    rows = []
    for position, age in enumerate(_AGES if findings else ()):
        own = {pk: severity for pk, (days, severity) in findings.items() if bisect_left(_LAST_DAYS, days) == position}
        by_severity = ([pk for pk in own if own[pk] == severity] for severity in Severity)
        rows.append([Figure(age), *(count("findings", ids) for ids in (list(own), *by_severity))])
    columns = [Column("age", "Age", "text"), Column("findings", "Findings")]
    columns += [Column(severity, severity.capitalize() + "s") for severity in Severity]
    return Table(key, title, columns, rows, note, Chart("bar", ("findings",)))
