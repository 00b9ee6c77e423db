"""What is still open, who owns it and how late it is."""

from collections import defaultdict
from datetime import date

from django.db.models import Exists, OuterRef, Q

from reviews.analytics.figures import Column, Figure, Headline, Table, count, texts
from reviews.analytics.selection import Selection
from reviews.models import Audit, DeferralDecision, FollowUp, Promotion
from reviews.queries.following.courses import Tracked, once_each, tracked
from reviews.rules.following.course import Course
from reviews.rules.vocabulary import RoundState, Route, Severity

_NOBODY = "(nobody)"
_COLUMNS = [
    *texts("Finding", "Severity", "Title", "State", "Owner", "Due"),
    Column("days_late", "Days late"),
    *texts("First raised", "Tracker", "Also on"),
]


def open_findings(selection: Selection) -> tuple[list[Headline], list[Table]]:
    serious, chosen = _candidates(selection)
    found = [one for one in tracked(serious | chosen, selection.zone).values() if _is_listed(one, chosen)]
    issues = sorted(once_each(found), key=lambda issue: _most_pressing(issue[0]))
    listed = [issue[0] for issue in issues]
    listing = Table(
        "open",
        "Open findings",
        _COLUMNS,
        [_row(issue[0], issue[1:]) for issue in issues],
        "Every blocker and major, and any other that was promoted, reopened or given an owner or a date. The most "
        "overdue come first, and accepted risks last. One that is known on several tickets is listed once.",
        lists="issues",
        ids=[one.pk for one in listed],
    )
    by_owner = defaultdict(list)
    for one in listed:
        by_owner[one.now.owner or _NOBODY].append(one)
    columns = [Column("open", "Open findings"), Column("late", "Overdue"), Column("accepted", "Risk accepted for now")]
    owners = Table(
        "owners",
        "Who owns them",
        [*texts("Owner"), *columns, Column("days_late", "Most days late")],
        [
            [Figure(owner), *_counts(own), Figure(max(one.now.days_late for one in own))]
            for owner, own in by_owner.items()
        ],
    )
    totals = zip(columns, _counts(listed), strict=True)
    headlines = [Headline(column, figure, alarming=column.key == "late") for column, figure in totals]
    unowned = [one.pk for one in by_owner.get(_NOBODY, []) if one.now.course.is_open]
    headlines.insert(2, Headline(Column("unowned", "Open with no owner"), count("issues", unowned)))
    return headlines, [listing, owners]


def _candidates(selection: Selection) -> tuple[set[int], set[int]]:
    """The blockers and majors that may be open, and the findings that a person chose to follow."""
    seen = selection.appearances().filter(Q(trial=False) | Q(alert=True))
    later = Audit.objects.filter(finding=OuterRef("finding"), round__gte=OuterRef("round"), accepted=True)
    decided = seen.filter(severity__in=[Severity.BLOCKER, Severity.MAJOR], disposition__isnull=False)
    decided = decided.exclude(disposition__route=Route.DROP)
    serious = decided.exclude(Exists(later.filter(round__state=RoundState.CLOSED)))
    within = Exists(seen.filter(finding=OuterRef("finding")))
    steps = FollowUp.objects.exclude(kind=FollowUp.Kind.NOTE).filter(within)
    promoted = DeferralDecision.objects.filter(within, choice=DeferralDecision.Choice.PROMOTE)
    moved = Promotion.objects.filter(Exists(seen.filter(pk=OuterRef("appearance"))))
    chosen = {pk for rows in (steps, promoted, moved) for pk in rows.values_list("finding", flat=True)}
    return set(serious.values_list("finding", flat=True)), chosen


def _is_listed(one: Tracked, chosen: set[int]) -> bool:
    outstanding = one.now.course.is_open or one.now.course is Course.RISK_ACCEPTED
    return outstanding and (one.severity.serious or one.pk in chosen)


def _most_pressing(one: Tracked) -> tuple[object, ...]:
    return (not one.now.course.is_open, -one.now.days_late, one.now.due or date.max, one.severity.rank, one.pk)


def _row(one: Tracked, others: list[Tracked]) -> list[Figure]:
    now = one.now
    return [
        Figure(f"{one.repository} {one.seat} {one.key}", round_id=one.round_id, finding_id=one.pk),
        *map(Figure, (str(one.severity), one.title, now.in_words, now.owner, str(now.due or ""))),
        Figure(now.days_late),
        Figure(str(one.raised)),
        Figure(now.link, url=now.link),
        Figure(", ".join(f"{other.seat} {other.key}" for other in others)),
    ]


def _counts(some: list[Tracked]) -> list[Figure]:
    return [
        count("issues", [one.pk for one in some if one.now.course.is_open]),
        count("issues", [one.pk for one in some if one.now.days_late]),
        count("issues", [one.pk for one in some if one.now.course is Course.RISK_ACCEPTED]),
    ]
