"""What each reviewer is worth. It advises people, and nothing that writes a brief may import it."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from operator import itemgetter

from reviews.analytics.cast import Cast, cast_of
from reviews.analytics.figures import Chart, Column, Figure, Headline, Summary, Table, count, share, wilson_interval
from reviews.analytics.runs import Runs, runs_by_reviewer
from reviews.analytics.selection import Selection
from reviews.rules.vocabulary import Role, Route, Severity

_SERIOUS = (Severity.BLOCKER.value, Severity.MAJOR.value)
_DROP = Route.DROP.value
_MOST_PAIRS = 25
_NAME = Column("reviewer", "Reviewer", "text")
_WORTH = [
    _NAME,
    Column("role", "Role", "text"),
    Column("raised", "Raised"),
    Column("decided", "Decided"),
    Column("accepted", "Accepted"),
    Column("share", "Share", "share"),
    Column("low", "95% from", "share"),
    Column("high", "95% to", "share"),
    Column("unique", "Unique catches"),
    Column("unique_serious", "of them serious"),
    Column("overlap", "Overlap", "share"),
    Column("cost_per_accepted", "Cost per accepted", "cost"),
]
_RUNS = [
    _NAME,
    Column("role", "Role", "text"),
    Column("runs", "Runs"),
    Column("failures", "Failures"),
    Column("failure_share", "Failure share", "share"),
    Column("median_seconds", "Median time", "seconds"),
    Column("cost", "Cost", "cost"),
]


@dataclass
class _Findings:
    """Each finding goes by one appearance: the last that a person decided, else the last."""

    raised: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    in_earnest: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # raised while not on trial
    decided: set[int] = field(default_factory=set)
    accepted: set[int] = field(default_factory=set)
    serious: set[int] = field(default_factory=set)


def scorecard(selection: Selection) -> Summary:
    cast = cast_of(selection)
    findings, runs = _findings(selection, cast), runs_by_reviewer(selection, cast)
    names = {*findings.raised, *(name for name, own in runs.items() if own.role == Role.REVIEWER)}
    shown = sorted(name for name in names if selection.reviewer in ("", cast.names[name]))
    raised = set[int]().union(*(findings.raised[name] for name in shown))
    decided, accepted = raised & findings.decided, raised & findings.accepted
    spent = Runs([pk for own in runs.values() for pk in own.ids], costs=[c for own in runs.values() for c in own.costs])
    headlines = [
        Headline(Column("raised", "Findings raised"), count("findings", raised)),
        Headline(Column("decided", "Decided by people"), count("findings", decided)),
        Headline(Column("share", "Share accepted", "share"), share("findings", accepted, decided)),
        Headline(Column("cost", "Cost", "cost"), spent.cost()),
        Headline(Column("cost_per_accepted", "Cost per accepted finding", "cost"), spent.cost(len(accepted))),
    ]
    worth = Table(
        "scorecard",
        "Scorecard",
        _WORTH,
        [_worth(name, findings, runs.get(name, Runs())) for name in shown],
        "Decided counts only what a person triaged, and accepted is whatever they did not drop. A unique catch is an "
        "accepted finding that would have been missed without this reviewer; serious means blocker or major. Overlap "
        "is the share of its findings that another raised too.",
        Chart("interval", ("share", "low", "high")),
    )
    working = Table(
        "runs",
        "Failures, time and cost",
        _RUNS,
        [_working(name, runs[name]) for name in sorted(runs)],
        "A failure is a run that failed, was malformed or went missing. ≥ marks a cost that some runs did not state.",
    )
    notes = []
    if any(own.on_trial for own in runs.values()):
        notes.append("What only a reviewer on trial raises is proposed as a drop, so its share errs on the low side.")
    if raised and not decided:
        notes.append("No person triaged any of these findings, so none counts as accepted or dropped.")
    return Summary(headlines, [worth, working, _overlap(shown, findings)], notes)


def _findings(selection: Selection, cast: Cast) -> _Findings:
    # With a reviewer filter, the others are still needed to say what was unique.
    everyone = replace(selection, reviewer="").appearances()
    appearances = everyone.filter(round__in=selection.reviewed()) if selection.reviewer else everyone
    decision = ("id", "finding", "severity", "disposition__by_person", "disposition__route")
    rows = sorted(
        appearances.values_list(*decision, "sources__assignment", "sources__assignment__trial"),
        key=itemgetter(0),
    )
    standing = {row[1]: row for row in rows} | {row[1]: row for row in rows if row[3]}
    found = _Findings()
    for _, finding, _, _, _, assignment, trial in rows:
        if assignment:
            reviewer = cast.by_assignment[assignment]
            found.raised[reviewer].add(standing[finding][0])
            if not trial:
                found.in_earnest[reviewer].add(standing[finding][0])
    decided = [row for row in standing.values() if row[3]]
    found.decided = {row[0] for row in decided}
    found.accepted = {row[0] for row in decided if row[4] != _DROP}
    found.serious = {row[0] for row in decided if row[2] in _SERIOUS}
    return found


def _worth(name: str, findings: _Findings, runs: Runs) -> list[Figure]:
    raised = findings.raised[name]
    decided, accepted = raised & findings.decided, raised & findings.accepted
    shared = set[int]().union(*(raised & theirs for other, theirs in findings.in_earnest.items() if other != name))
    unique = accepted - shared
    return [
        Figure(name),
        _role(runs),
        *(count("findings", ids) for ids in (raised, decided, accepted)),
        share("findings", accepted, decided),
        *(Figure(bound, "findings", decided) for bound in wilson_interval(len(accepted), len(decided))),
        count("findings", unique),
        count("findings", unique & findings.serious),
        replace(share("findings", shared, raised), ids=shared),
        runs.cost(len(accepted)),
    ]


def _working(name: str, runs: Runs) -> list[Figure]:
    counts = [count("assignments", runs.ids), count("assignments", runs.failures)]
    return [
        Figure(name),
        _role(runs),
        *counts,
        share("assignments", runs.failures, runs.ids),
        runs.median_seconds(),
        runs.cost(),
    ]


def _role(runs: Runs) -> Figure:
    return Figure("on trial" if runs.on_trial else runs.role)


def _overlap(shown: list[str], findings: _Findings) -> Table:
    names = {tuple(sorted((one, other))) for one in shown for other in findings.raised if other != one}
    pairs = [(one, other, both) for one, other in names if (both := findings.raised[one] & findings.raised[other])]
    pairs.sort(key=lambda pair: (-len(pair[2]), pair[:2]))
    rows = [
        [
            *(Figure(one), Figure(other), count("findings", both)),
            *(share("findings", both, findings.raised[name]) for name in (one, other)),
        ]
        for one, other, both in pairs[:_MOST_PAIRS]
    ]
    columns = [_NAME, Column("other", "And", "text"), Column("both", "Raised by both")]
    columns += [Column("of_first", "Of the first’s", "share"), Column("of_second", "Of the second’s", "share")]
    note = f"The {_MOST_PAIRS} pairs that overlap most." if len(pairs) > _MOST_PAIRS else ""
    return Table("overlap", "Who says the same", columns, rows, note, Chart("bar", ("both",)), naming=2)
