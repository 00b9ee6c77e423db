"""What was waved through, by whom and why."""

from collections import defaultdict
from dataclasses import replace

from reviews.analytics.figures import Column, Figure, Headline, Summary, Table, count, texts
from reviews.analytics.selection import Selection
from reviews.queries.following.dismissals import Dismissal, dismissals
from reviews.rules.vocabulary import Severity

_WAYS = {
    how: how.replace("_", " ").capitalize() for how in ("dropped", "lowered", "withdrawn", "ignored", "risk_accepted")
}
_COUNTS = [
    Column("dismissed", "Dismissals"),
    Column("blockers", "Of blockers"),
    Column("by_author", "By the change's author"),
    *(Column(how, label) for how, label in _WAYS.items()),
]
_COLUMNS = [
    *texts("Finding", "Date", "Severity", "Title", "How", "By"),
    Column("by_author", "Wrote the change", "text"),
    *texts("Reason", "Afterwards"),
]


def dismissed(selection: Selection) -> Summary:
    whenever = replace(selection, since=None, until=None).reviewed()
    found = dict(enumerate(dismissals(whenever, selection.dated("created_at")), 1))
    newest_first = list(reversed(found))
    listing = Table(
        "dismissals",
        "Blockers and majors that were waved through",
        _COLUMNS,
        [_row(found[pk], selection) for pk in newest_first],
        "A decision that a later round only keeps is listed once. So a finding has several rows only if it was "
        "decided several times.",
        naming=2,
        lists="dismissals",
        ids=newest_first,
    )
    by_person: dict[str, dict[int, Dismissal]] = defaultdict(dict)
    for pk, one in found.items():
        by_person[one.by][pk] = one
    busiest = sorted(by_person.items(), key=lambda item: (-len(item[1]), item[0]))
    people = Table("people", "By whom", [*texts("By"), *_COUNTS], [[Figure(by), *_counts(own)] for by, own in busiest])
    totals = zip(_COUNTS, _counts(found), strict=True)
    headlines = [Headline(column, figure, column.key in ("blockers", "by_author")) for column, figure in totals]
    return Summary(headlines, [listing, people], ["A dismissal belongs to the day on which it was made."])


def _row(one: Dismissal, selection: Selection) -> list[Figure]:
    how = f"{one.how.replace('_', ' ')} {one.detail}".strip()
    afterwards = f"{one.ending} on {selection.day_of(one.ended_at)}" if one.ended_at else ""
    return [
        Figure(one.name, round_id=one.round_id, finding_id=one.finding),
        *map(Figure, (str(selection.day_of(one.at)), str(one.severity), one.title, how, one.by)),
        *map(Figure, ("yes" if one.by_author else "no", one.reason or "(none given)", afterwards)),
    ]


def _counts(some: dict[int, Dismissal]) -> list[Figure]:
    groups = [
        list(some),
        [pk for pk, one in some.items() if one.severity is Severity.BLOCKER],
        [pk for pk, one in some.items() if one.by_author],
        *([pk for pk, one in some.items() if one.how == how] for how in _WAYS),
    ]
    return [count("dismissals", ids) for ids in groups]
