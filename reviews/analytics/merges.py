"""What merged without a current approval, and who allowed it."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet

from reviews.analytics.figures import Column, Figure, Headline, Summary, Table, count
from reviews.analytics.selection import Selection
from reviews.models import Merge, Replacement, Round
from reviews.queries.following.dismissals import Dismissal, dismissals
from reviews.rules.following.sign_off import is_sign_off
from reviews.rules.text import listed
from reviews.rules.vocabulary import Integrity, Outcome, RoundState

_FLAGS = {
    "open_blockers": "With open blockers",
    "overridden": "Overridden",
    "unapproved": "Against the verdict",
    "stale": "Stale",
    "unreviewed": "Unreviewed",
    "dismissed": "Rested on a dismissal",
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
    Column("dismissed", "Dismissed"),
    Column("dismissals", "By whom", "text"),
]
_READ = (
    *("id", "name", "head", "title", "merged_at", "merged_by", "outcome", "stale", "open_blockers", "repository__name"),
    *("round", "round__state", "round__integrity", "override__actor", "override__reason", "override__by_author"),
    *("override__verdict__body", "round__artifact"),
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
        "Merged without a current approval, or on a dismissal",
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
    signed_off = [merge for merge in everything if merge["signed_off"]]
    headlines.append(Headline(Column("signed_off", "Signed off for sensitive paths"), _counted(signed_off)))
    notes = (
        [] if everything else ["No merge is recorded here. The ledger hears of merges from GitHub or through its API."]
    )
    if selection.reviewer or selection.policy:
        notes.append("A merge without a round has no reviewer or policy, so this filter hides it.")
    return Summary(headlines, [exceptions, people], notes)


def read_merges(rows: QuerySet[Merge]) -> list[dict[str, Any]]:
    found, waved = list(rows.values(*_READ)), _dismissals_by_artifact(rows)
    for merge in found:
        moment = merge["merged_at"]
        # Of several dismissals of one finding, the last is the one that the merge rested on.
        held = {one.finding: one for one in waved[merge["round__artifact"]] if one.held_at(moment)}
        merge["dismissed"] = list(held.values())
        merge["signed_off"] = is_sign_off(merge["override__verdict__body"])
        merge["flags"] = _flags(merge)
    return found


def _dismissals_by_artifact(rows: QuerySet[Merge]) -> dict[int, list[Dismissal]]:
    """Those of findings that would have blocked. An artifact takes over the ones of those that it replaced."""
    seats = rows.order_by().values("round__seat")
    replaced = dict(Replacement.objects.filter(new__seat__in=seats).values_list("old", "new"))
    found = defaultdict(list)
    for one in dismissals(Round.objects.filter(seat__in=seats).exclude(state=RoundState.VOID)):
        artifact = one.artifact if one.would_block else None
        while artifact:
            found[artifact].append(one)
            artifact = replaced.get(artifact)
    return found


def merge_row(merge: dict[str, Any], selection: Selection) -> list[Figure]:
    words = {
        "unapproved": f"against the verdict ({merge['outcome'].replace('_', ' ')})",
        "overridden": "overridden by its author" if merge["override__by_author"] else "overridden",
        "unreviewed": "unreviewed (its round is void)" if merge["round__state"] == RoundState.VOID else "unreviewed",
        "dismissed": "rested on a dismissal",
    }
    how = [words.get(flag, flag) for flag in merge["flags"] if flag != "open_blockers"]
    if merge["signed_off"]:
        how.insert(0, "signed off by its author" if merge["override__by_author"] else "signed off")
    waved: list[Dismissal] = merge["dismissed"]
    by = (f"{one.name.rpartition(' ')[2]} {one.how} by {one.by}{', its author' * one.by_author}" for one in waved)
    return [
        Figure(f"{merge['repository__name']} {merge['name']}", round_id=merge["round"]),
        Figure(merge["head"][:10]),
        Figure(merge["title"]),
        Figure(f"{merge['merged_at'].astimezone(selection.zone):%Y-%m-%d %H:%M}"),
        Figure(", ".join(how) or "approved"),
        count("findings", merge["open_blockers"]),
        Figure(_allowed_by(merge)),
        Figure(merge["override__reason"] or ""),
        count("findings", [one.appearance for one in waved]),
        Figure(listed(list(by))),
    ]


def _flags(merge: dict[str, Any]) -> list[str]:
    reviewed = merge["round__state"] == RoundState.CLOSED and merge["round__integrity"] != Integrity.NOT_RUN
    let_pass = merge["override__actor"] is not None
    holds = {
        "open_blockers": merge["open_blockers"],
        "overridden": let_pass and not merge["signed_off"],
        "unapproved": reviewed and not let_pass and merge["outcome"] != Outcome.APPROVED,
        "stale": reviewed and merge["stale"],
        "unreviewed": not reviewed,
        "dismissed": merge["dismissed"],
    }
    return [flag for flag in _FLAGS if holds[flag]]


def _allowed_by(merge: dict[str, Any]) -> str:
    return merge["override__actor"] or merge["merged_by"] or "not known"


def _counted(rows: list[dict[str, Any]]) -> Figure:
    return count("merges", [merge["id"] for merge in rows])


def _by_flag(rows: list[dict[str, Any]]) -> list[Figure]:
    return [_counted([merge for merge in rows if flag in merge["flags"]]) for flag in _FLAGS]
