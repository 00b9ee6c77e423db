"""Rounds in which the review did not happen in full."""

from collections import defaultdict

from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count, share
from reviews.analytics.runs import chances
from reviews.analytics.selection import Selection
from reviews.rules.text import shorten
from reviews.rules.vocabulary import AssignmentState, Integrity, RoundState

_GAPS = (AssignmentState.FAILED, AssignmentState.MALFORMED, AssignmentState.MISSING)
_ROUND_COLUMNS = [
    Column("round", "Round", "text"),
    Column("title", "Title", "text"),
    Column("opened", "Opened", "text"),
    Column("integrity", "Integrity", "text"),
    Column("absent", "Did not report", "text"),
    Column("afterwards", "Afterwards", "text"),
]


def panels(selection: Selection) -> Summary:
    rounds = selection.rounds()
    states = rounds.values_list("id", "state", "integrity")
    integrity = {pk: integrity for pk, state, integrity in states if state == RoundState.CLOSED}
    short = rounds.filter(integrity__in=[Integrity.DEGRADED, Integrity.NOT_RUN])
    overridden = set(short.filter(overrides__isnull=False).values_list("id", flat=True))
    retries = rounds.model.objects.filter(artifact__in=short.values("artifact"), retry_of__isnull=False)
    made_whole = {
        root
        for root, state, whole in retries.values_list("retry_of", "state", "integrity")
        if state == RoundState.CLOSED and whole == Integrity.COMPLETE
    }
    absent: dict[int, list[str]] = defaultdict(list)
    gaps: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    failed = chances(selection).exclude(state=AssignmentState.REPORTED).filter(trial=False).order_by("id")
    for pk, round, name, state, cause in failed.values_list("id", "round", "reviewer", "state", "cause"):
        absent[round].append(f"{name} ({state})")
        gaps[name].append((pk, state, cause))

    listing = [
        [
            Figure(f"{name} round {pk}", round_id=pk),
            Figure(title),
            Figure(str(selection.day_of(opened))),
            Figure(integrity[pk].replace("_", " ")),
            Figure(", ".join(absent[pk])),
            Figure("overridden" if pk in overridden else "completed by a retry" if (root or pk) in made_whole else ""),
        ]
        for pk, root, name, title, opened in short.order_by("-id").values_list(
            "id", "retry_of", "repository__name", "title", "created_at"
        )
        if pk in integrity
    ]
    having = {one: [pk for pk in integrity if integrity[pk] == one] for one in Integrity}
    headlines = [
        Headline(Column("rounds", "Verdicts"), count("rounds", list(integrity))),
        Headline(Column("complete", "Complete", "share"), share("rounds", having[Integrity.COMPLETE], list(integrity))),
        Headline(Column("degraded", "Degraded"), count("rounds", having[Integrity.DEGRADED]), alarming=True),
        Headline(Column("not_run", "Not run"), count("rounds", having[Integrity.NOT_RUN]), alarming=True),
        Headline(Column("overridden", "Incomplete and overridden"), count("rounds", overridden), alarming=True),
    ]
    listed = Table(
        "rounds", "Degraded and not-run rounds", _ROUND_COLUMNS, listing, "A retry is a round of its own here."
    )
    return Summary(headlines, [_absentees(gaps), listed])


def _absentees(gaps: dict[str, list[tuple[int, str, str]]]) -> Table:
    columns = [Column("reviewer", "Reviewer", "text"), Column("gaps", "No report")]
    columns += [*(Column(state, state.capitalize()) for state in _GAPS), Column("cause", "Last cause", "text")]
    rows = [
        [
            Figure(name),
            count("assignments", [pk for pk, _, _ in own]),
            *(count("assignments", [pk for pk, state, _ in own if state == gap]) for gap in _GAPS),
            Figure(shorten(own[-1][2], 200)),
        ]
        for name, own in sorted(gaps.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    note = "An optional reviewer is listed too, though its absence degrades no round."
    return Table("absentees", "Who did not report", columns, rows, note, Chart("bar", ("gaps",)))
