"""What is still open; and security and deferred findings, by age."""

from bisect import bisect_left

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils import timezone

from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count
from reviews.analytics.open_findings import open_findings
from reviews.analytics.selection import Selection
from reviews.models import Appearance, DeferralDecision, Finding, Promotion, Round
from reviews.queries.following.courses import tracked
from reviews.queries.ids import written_out
from reviews.queries.seats.history import standings
from reviews.queries.seats.work import deferred
from reviews.rules.following.course import Course, course_of
from reviews.rules.vocabulary import SECURITY, RoundState, Route, Severity, Status

_AGES = ("Up to 7 days", "8 to 30 days", "31 to 90 days", "Over 90 days")
_LAST_DAYS = (7, 30, 90)
_AT_ONCE = 2_000
_UNSETTLED = (Status.UNTRIAGED, Status.OPEN, Status.CLAIMED)
Aged = dict[int, tuple[int, str, int]]  # by appearance: its age in days, its severity, and its first finding


def backlog(selection: Selection) -> Summary:
    still_open, ticketed = _security(selection)
    raised = selection.appearances().filter(disposition__route=Route.DEFER).values("finding")
    entries = deferred(selection.repositories).filter(finding__in=raised)
    put_off = _once_each(_aged(selection, entries))
    blockers = [pk for pk, (_, severity, _) in still_open.items() if severity == Severity.BLOCKER]
    headlines, tables = open_findings(selection)
    headlines += [
        Headline(
            Column("security", "Security findings of any severity, not ticketed"),
            count("findings", list(still_open)),
            alarming=True,
        ),
        Headline(Column("blockers", "Of those, blockers"), count("findings", blockers), alarming=True),
        Headline(Column("ticketed", "Security findings sent to tickets"), count("findings", list(ticketed))),
        Headline(Column("deferred", "Deferred findings"), count("findings", list(put_off))),
    ]
    open_note = "Untriaged, deferred, or owed by the author. Until a merge, only an audit closes one."
    tables += [
        _by_age("security", "Open security findings that are not ticketed", still_open, open_note),
        _by_age("deferred", "Deferred findings", put_off, "Those that nobody has promoted, accepted or withdrawn."),
        _by_age("ticketed", "Security findings sent to tickets", ticketed, "Until one is fixed in a named commit."),
    ]
    return Summary(
        headlines,
        tables,
        ["Findings raised in these dates, as they stand today, aged from when they were first raised."],
        sheet="security",
    )


def _security(selection: Selection) -> tuple[Aged, Aged]:
    raised = selection.appearances().filter(category=SECURITY).filter(Q(trial=False) | Q(alert=True))
    promoted = Promotion.objects.filter(Exists(raised.filter(pk=OuterRef("appearance"))))
    # Found once: as a subquery, this would read every appearance again in each query that follows.
    findings = sorted({*raised.values_list("finding", flat=True), *promoted.values_list("finding", flat=True)})
    still_open, ticketed = Aged(), Aged()
    for start in range(0, len(findings), _AT_ONCE):
        open_ids, ticketed_ids = _outstanding(written_out(findings[start : start + _AT_ONCE]))
        still_open |= _aged(selection, Appearance.objects.filter(pk__in=open_ids))
        ticketed |= _aged(selection, Appearance.objects.filter(pk__in=ticketed_ids))
    return _once_each(still_open), _once_each(ticketed)


def _outstanding(findings: RawSQL) -> tuple[list[int], list[int]]:
    """The last appearances of those that are still open, and of those that were sent to tickets."""
    # Later rounds settle a finding too, whatever the filters.
    seats = Finding.objects.filter(pk__in=findings).values("seat")
    rounds = Round.objects.filter(seat__in=seats, review_closed=True).exclude(state=RoundState.VOID)
    ended = Q(choice=DeferralDecision.Choice.ACCEPT) | Q(promotion__isnull=False)
    off_the_list = set(DeferralDecision.objects.filter(ended, finding__in=findings).values_list("finding", flat=True))
    stands = standings(rounds, Q(finding__in=findings))
    # A commit may have closed it under another ticket, or after its change was merged.
    shared = Finding.objects.filter(Q(same_as__isnull=False) | Q(repeats__isnull=False), pk__in=findings)
    unsure = {pk for pk in shared.values_list("pk", flat=True) if pk in stands and stands[pk][0].is_ticket}
    unsure |= {pk for pk, (now, _) in stands.items() if now.status is Status.CLAIMED}
    fixed = {pk for pk, one in tracked(unsure).items() if one.now.course is Course.FIXED}
    still_open, ticketed = [], []
    for finding, (now, last) in stands.items():
        if finding in fixed:
            continue
        if now.status in _UNSETTLED or (course_of(now) is Course.DEFERRED and finding not in off_the_list):
            still_open.append(last)
        elif now.is_ticket:
            ticketed.append(last)
    return still_open, ticketed


def _aged(selection: Selection, appearances: QuerySet[Appearance]) -> Aged:
    rows = appearances.values_list("id", "finding__created_at", "severity", Coalesce("finding__same_as", "finding"))
    today = selection.day_of(timezone.now())
    return {pk: ((today - selection.day_of(raised)).days, severity, first) for pk, raised, severity, first in rows}


def _once_each(findings: Aged) -> Aged:
    """Of one issue on several tickets, the oldest."""
    oldest = {findings[pk][2]: pk for pk in sorted(findings, key=lambda pk: (findings[pk][0], -pk))}
    return {pk: findings[pk] for pk in oldest.values()}


def _by_age(key: str, title: str, findings: Aged, note: str) -> Table:
    rows = []
    for position, age in enumerate(_AGES if findings else ()):
        own = {
            pk: severity for pk, (days, severity, _) in findings.items() if bisect_left(_LAST_DAYS, days) == position
        }
        by_severity = ([pk for pk in own if own[pk] == severity] for severity in Severity)
        rows.append([Figure(age), *(count("findings", ids) for ids in (list(own), *by_severity))])
    columns = [Column("age", "Age", "text"), Column("findings", "Findings")]
    columns += [Column(severity, severity.capitalize() + "s") for severity in Severity]
    return Table(key, title, columns, rows, note, Chart("bar", ("findings",)))
