"""What merged without a current approval, and who allowed it."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from reviews.analytics.figures import Column, Figure, Headline, Summary, Table, count
from reviews.analytics.selection import Selection
from reviews.models import Merge
from reviews.rules.vocabulary import Integrity, Outcome, RoundState

_FLAGS = {
    "open_blockers": "With open blockers",
    "overridden": "Overridden",
    "unapproved": "Against the verdict",
    "stale": "Stale",
    "unreviewed": "Unreviewed",
}
MERGE_COLUMNS = [
    Column("change", "Change", "text"),
    Column("head", "Head", "text"),
    Column("title", "Title", "text"),
    Column("merged_at", "Merged", "text"),
    Column("how", "How", "text"),
    Column("open_blockers", "Open blockers"),
    Column("allowed_by", "Allowed by", "text"),
    Column("reason", "Their reason", "text"),
]
_READ = (
    *("id", "name", "head", "title", "merged_at", "merged_by", "outcome", "stale", "open_blockers", "repository__name"),
    *("round", "round__state", "round__integrity", "override__actor", "override__reason", "override__by_author"),
)


def merges(selection: Selection) -> Summary:
    everything = read_merges(selection.merges().order_by("-merged_at", "-id"))
    flagged = [merge for merge in everything if merge["flags"]]
    by_person = defaultdict(list)
    for merge in flagged:
        by_person[_allowed_by(merge)].append(merge)
    columns = [Column(flag, label) for flag, label in _FLAGS.items()]
    exceptions = Table(
        "exceptions",
        "Merged without a current approval",
        MERGE_COLUMNS,
        [merge_row(merge, selection) for merge in sorted(flagged, key=lambda merge: not merge["open_blockers"])],
        "Those with open blockers come first. A blocker is open until an audit accepts it or a person settles it.",
        naming=2,
    )
    people = Table(
        "people",
        "Who allowed it",
        [Column("allowed_by", "Allowed by", "text"), Column("merges", "Merges"), *columns],
        [
            [Figure(name), _counted(own), *_by_flag(own)]
            for name, own in sorted(by_person.items(), key=lambda item: (-len(item[1]), item[0]))
        ],
        "The lead who overrode the verdict, else whoever merged. One merge can count in several columns.",
    )
    headlines = [Headline(Column("merges", "Merges"), _counted(everything))]
    headlines += [Headline(*pair, alarming=True) for pair in zip(columns, _by_flag(flagged), strict=True)]
    notes = (
        [] if everything else ["No merge is recorded here. The ledger hears of merges from GitHub or through its API."]
    )
    if selection.reviewer or selection.policy:
        notes.append("A merge without a round has no reviewer or policy, so this filter hides it.")
    return Summary(headlines, [exceptions, people], notes)


def read_merges(rows: QuerySet[Merge]) -> list[dict[str, Any]]:
    return [merge | {"flags": _flags(merge)} for merge in rows.values(*_READ)]


def merge_row(merge: dict[str, Any], selection: Selection) -> list[Figure]:
    words = {
        "unapproved": f"against the verdict ({merge['outcome'].replace('_', ' ')})",
        "overridden": "overridden by its author" if merge["override__by_author"] else "overridden",
        "unreviewed": "unreviewed (its round is void)" if merge["round__state"] == RoundState.VOID else "unreviewed",
    }
    how = [words.get(flag, flag) for flag in merge["flags"] if flag != "open_blockers"]
    return [
        Figure(f"{merge['repository__name']} {merge['name']}", round_id=merge["round"]),
        Figure(merge["head"][:10]),
        Figure(merge["title"]),
        Figure(f"{merge['merged_at'].astimezone(selection.zone):%Y-%m-%d %H:%M}"),
        Figure(", ".join(how) or "approved"),
        count("findings", merge["open_blockers"]),
        Figure(_allowed_by(merge)),
        Figure(merge["override__reason"] or ""),
    ]


def _flags(merge: dict[str, Any]) -> list[str]:
    reviewed = merge["round__state"] == RoundState.CLOSED and merge["round__integrity"] != Integrity.NOT_RUN
    overridden = merge["override__actor"] is not None
    holds = {
        "open_blockers": merge["open_blockers"],
        "overridden": overridden,
        "unapproved": reviewed and not overridden and merge["outcome"] != Outcome.APPROVED,
        "stale": reviewed and merge["stale"],
        "unreviewed": not reviewed,
    }
    return [flag for flag in _FLAGS if holds[flag]]


def _allowed_by(merge: dict[str, Any]) -> str:
    return merge["override__actor"] or merge["merged_by"] or "not known"


def _counted(rows: list[dict[str, Any]]) -> Figure:
    return count("merges", [merge["id"] for merge in rows])


def _by_flag(rows: list[dict[str, Any]]) -> list[Figure]:
    return [_counted([merge for merge in rows if flag in merge["flags"]]) for flag in _FLAGS]
