"""The files and categories that findings gather in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models.functions import Coalesce

from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count
from reviews.analytics.selection import Selection
from reviews.rules.vocabulary import Route, Severity

_SHOWN = 25
_DROP = Route.DROP.value


def hot_spots(selection: Selection) -> Summary:
    issue = Coalesce("finding__same_as", "finding")
    columns = ("id", issue, "round__repository", "path", "category", "severity", "disposition__route")
    last: dict[int, tuple[Any, ...]] = {}
    for row in selection.appearances().filter(trial=False).values_list(*columns).iterator():
        if row[0] > last.get(row[1], (0,))[0]:
            last[row[1]] = row
    names = {repository.pk: f"{repository.name}: " for repository in selection.repositories}
    several = len(names) > 1
    files, categories, severities = (defaultdict[str, set[int]](set) for _ in range(3))
    dropped = set()
    for pk, _, repository, path, category, severity, route in last.values():
        if path:
            files[names[repository] + path if several else path].add(pk)
        categories[category or "(none)"].add(pk)
        severities[severity].add(pk)
        if route == _DROP:
            dropped.add(pk)

    def figures(ids: set[int]) -> list[Figure]:
        kept = ids - dropped
        return [
            count("findings", some) for some in (kept, *(kept & severities[one] for one in Severity), ids & dropped)
        ]

    counts = [
        Column("findings", "Findings"),
        *(Column(one, one.capitalize() + "s") for one in Severity),
        Column("dropped", "Dropped"),
    ]

    def table(key: str, title: str, first: Column, groups: Mapping[str, set[int]]) -> Table:
        hottest = sorted(groups, key=lambda name: (-len(groups[name] - dropped), name))[:_SHOWN]
        note = f"The {_SHOWN} with most findings, of {len(groups):,}." if len(groups) > _SHOWN else ""
        rows = [[Figure(name), *figures(groups[name])] for name in hottest]
        return Table(key, title, [first, *counts], rows, note, Chart("bar", ("findings",)))

    totals = figures(set[int]().union(*categories.values()))
    return Summary(
        [Headline(*pair) for pair in zip(counts, totals, strict=True)],
        [
            table("files", "Hot files", Column("file", "File", "text"), files),
            table("categories", "Categories", Column("category", "Category", "text"), categories),
        ],
        ["A finding counts once, as last raised on any ticket. Dropped ones count apart, and a trial's not at all."],
    )
