"""Which outcomes a variation would have changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from reviews.analytics.figures import Column, Figure, Headline, Summary, Table, count
from reviews.analytics.selection import Selection
from reviews.queries.exports import each_round
from reviews.queries.rounds.record import round_record
from reviews.rules.deciding.counterfactual import Variation
from reviews.rules.deciding.replay import differences, replay, what_if
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import listed, shorten
from reviews.rules.vocabulary import IMPORTED, RoundState

_LABELS = {"same": "Same outcome", "changed": "Changed", "unknown": "Needs a report that nobody made"}


def replay_selection(selection: Selection, variation: Variation, most: int | None = None) -> Summary:
    """With `most`, only that many of the newest."""
    closed = selection.rounds().filter(state=RoundState.CLOSED).exclude(policy_name=IMPORTED)
    summary = replay_records(map(round_record, islice(each_round(closed, newest_first=True), most)), variation)
    notes = list(summary.notes)
    if most and (total := closed.count()) > most:
        notes.insert(0, f"Only the newest {most:,} of {total:,} rounds were replayed. `review-ledger replay` does all.")
    return replace(summary, notes=notes)


def replay_records(records: Iterable[RoundRecord], variation: Variation) -> Summary:
    ids: dict[str, list[int]] = defaultdict(list)
    rows: dict[str, list[list[Figure]]] = defaultdict(list)
    reviewers = set[str]()
    for record in records:
        result, would_be, why = _judged(record, variation)
        reviewers |= {a.reviewer for a in record.assignments}
        ids[result].append(record.id)
        if result != "same":
            name = Figure(f"{record.repository} round {record.id}", round_id=record.id)
            outcomes = (str(outcome).replace("_", " ") for outcome in (record.outcome, would_be))
            rows[result].append([name, *map(Figure, (record.opening.title, *outcomes, shorten(why, 400)))])

    def table(key: str, title: str, *labels: str) -> Table:
        named = zip(("round", "title", "was", "would_be", "why"), ("Round", "Title", "Was", *labels), strict=True)
        return Table(key, title, [Column(*pair, "text") for pair in named], rows[key])

    headlines = [Headline(Column("rounds", "Replayed"), count("rounds", [pk for some in ids.values() for pk in some]))]
    headlines += [Headline(Column(key, label), count("rounds", ids[key])) for key, label in _LABELS.items()]
    if not variation:
        return Summary(headlines[:3], [table("changed", "Verdicts that do not replay", "Replayed", "Difference")])
    tables = [
        table("changed", "Outcomes that would have changed", "Would be", "Why"),
        table("unknown", "Rounds that cannot be told", "On the reports that exist", "It would need"),
    ]
    return Summary(headlines, tables, list(_notes(variation, reviewers)))


def _judged(record: RoundRecord, variation: Variation) -> tuple[str, str, str]:
    if not variation:
        verdict = replay(record)
        found = differences(record, verdict)
        return "changed" if found else "same", verdict.outcome, "; ".join(found)
    result = what_if(record, variation)
    if result.lacking:
        return "unknown", result.verdict.outcome, "; ".join(result.lacking)
    moved = f" ({listed(result.rerouted)})" if result.rerouted else ""
    same = result.verdict.outcome is record.outcome
    return "same" if same else "changed", result.verdict.outcome, result.verdict.reasons[0].message + moved


def _notes(variation: Variation, reviewers: set[str]) -> Iterator[str]:
    if strangers := [name for name in (*variation.without, *variation.counting) if name not in reviewers]:
        had = listed(sorted(reviewers), 25) or "none"
        yield f"None of these rounds had a reviewer named {listed(strangers)}. They had {had}."
    yield "Each round is replayed on its own, with its findings joined as they were. What a person changed stays."
