"""Outcomes, and rounds to approval, over time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from statistics import fmean

from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count, share
from reviews.analytics.periods import period_for, period_name, period_names
from reviews.analytics.selection import Selection
from reviews.models import Override, Round
from reviews.rules.following.sign_off import is_sign_off
from reviews.rules.text import counted
from reviews.rules.vocabulary import Integrity, Outcome, RoundState

_MANY_ROUNDS = 5


def outcomes(selection: Selection) -> Summary:
    rounds = list(selection.rounds().values_list("id", "state", "outcome", "created_at"))
    standing, took = _history(selection)
    days = {pk: selection.day_of(opened) for pk, _, _, opened in rounds if pk in standing}
    outcome_of = {pk: outcome for pk, _, outcome, _ in rounds}
    took = {pk: number for pk, number in took.items() if pk in days}
    passed = Override.objects.filter(round__in=selection.rounds()).values_list("round", "verdict__body")
    signed_off = {pk for pk, verdict in passed if is_sign_off(verdict)}
    overridden = {pk for pk, verdict in passed if not is_sign_off(verdict)}

    def figures(ids: list[int]) -> list[Figure]:
        by_outcome = {outcome: [pk for pk in ids if outcome_of[pk] == outcome] for outcome in Outcome}
        firsts = [pk for pk in ids if pk in took]
        return [
            count("rounds", ids),
            *(count("rounds", by_outcome[outcome]) for outcome in Outcome),
            count("rounds", [pk for pk in ids if pk in overridden]),
            Figure(round(fmean(took[pk] for pk in firsts), 2) if firsts else None, "rounds", firsts),
            count("rounds", [pk for pk in ids if pk in signed_off]),
        ]

    columns = [
        Column("rounds", "Verdicts"),
        *(Column(outcome, outcome.replace("_", " ").capitalize()) for outcome in Outcome),
        Column("overridden", "Overridden"),
        Column("rounds_to_approval", "Mean rounds to approval", "number"),
        Column("signed_off", "Signed off"),
    ]
    period, periods = _by_period(days)
    over_time = Table(
        "over_time",
        "Outcomes over time",
        [Column("period", "Week of" if period == "week" else period.capitalize(), "text"), *columns],
        [[Figure(name), *figures(ids)] for name, ids in periods.items()],
        "A round that was overridden, or signed off for its sensitive paths, keeps its computed outcome.",
        Chart("stacks", tuple(Outcome)),
    )
    totals = zip(columns, figures(list(days)), strict=True)
    headlines = [Headline(column, figure) for column, figure in totals if column.key != Outcome.COMMENTED]
    undecided = sum(state != RoundState.CLOSED for _, state, _, _ in rounds)
    left_out = {
        "with no verdict (under way or cancelled)": undecided,
        "replaced by a retry": len(rounds) - undecided - len(days),
    }
    notes = [f"Left out: {counted(number, 'round')} {why}." for why, number in left_out.items() if number]
    return Summary(headlines, [over_time, _to_approval(took)], notes)


def _history(selection: Selection) -> tuple[set[int], dict[int, int]]:
    """Whole artifacts, whatever the dates: the verdicts that no retry replaced, and what each first approval took."""
    closed = Round.objects.filter(artifact__in=selection.rounds().values("artifact")).order_by("id")
    rows = closed.values_list("id", "retry_of", "artifact", "state", "outcome", "integrity")
    newest = {row[1] or row[0]: row for row in rows if row[3] == RoundState.CLOSED}
    so_far, approved, took = Counter[int](), set[int](), {}
    for pk, _, artifact, _, outcome, integrity in newest.values():
        so_far[artifact] += integrity != Integrity.NOT_RUN
        if outcome == Outcome.APPROVED and artifact not in approved:
            approved.add(artifact)
            took[pk] = so_far[artifact]
    return {row[0] for row in newest.values()}, took


def _by_period(days: dict[int, date]) -> tuple[str, dict[str, list[int]]]:
    if not days:
        return "day", {}
    first, last = min(days.values()), max(days.values())
    period = period_for(first, last)
    periods: dict[str, list[int]] = {name: [] for name in period_names(first, last, period)}
    for pk, day in days.items():
        periods[period_name(day, period)].append(pk)
    return period, periods


def _to_approval(took: dict[int, int]) -> Table:
    by_number = defaultdict(list)
    for pk, number in took.items():
        by_number[min(number, _MANY_ROUNDS)].append(pk)
    numbers: Iterable[int] = range(1, max(by_number, default=0) + 1)
    return Table(
        "to_approval",
        "Rounds to approval",
        [Column("rounds", "Rounds", "text"), Column("changes", "Changes"), Column("share", "Share", "share")],
        [
            [
                Figure(f"{number} or more" if number == _MANY_ROUNDS else str(number)),
                count("rounds", by_number[number]),
                share("rounds", by_number[number], took),
            ]
            for number in numbers
        ],
        "Each change whose first approval falls in these dates. Retries and rounds that did not run are not counted.",
        Chart("bar", ("changes",)),
    )
