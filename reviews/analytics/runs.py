"""How each reviewer's assignments went: failures, time and cost."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median

from django.db.models import Q, QuerySet

from reviews.analytics.cast import Cast
from reviews.analytics.figures import Figure
from reviews.analytics.selection import Selection
from reviews.models import Assignment
from reviews.rules.vocabulary import AssignmentState, ReviewerKind, Role, RoundState


@dataclass
class Runs:
    ids: list[int] = field(default_factory=list)
    failures: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    role: str = Role.REVIEWER
    on_trial: bool = False

    def median_seconds(self) -> Figure:
        return Figure(round(median(self.seconds), 3) if self.seconds else None, "assignments", self.ids)

    def cost(self, shared_by: int = 1) -> Figure:
        if not shared_by:
            return Figure(None)
        known, in_part = sum(self.costs), len(self.costs) < len(self.ids)
        # Free runs beside some of unknown cost give no lower bound worth the name.
        if not self.costs or (in_part and not known):
            return Figure(None, "assignments", self.ids)
        return Figure(round(known / shared_by, 6), "assignments", self.ids, at_least=in_part)


def chances(selection: Selection) -> QuerySet[Assignment]:
    """Assignments that had their chance. One that a cancellation or an earlier stage cut off is nobody's failure."""
    cut_off = Q(state=AssignmentState.MISSING) & (Q(started_at=None) | Q(round__state=RoundState.CANCELLED))
    ended = Assignment.objects.filter(round__in=selection.reviewed(), reused=False).exclude(state=AssignmentState.OPEN)
    return ended.exclude(cut_off).filter(Q(reviewer=selection.reviewer) if selection.reviewer else Q())


def runs_by_reviewer(selection: Selection, cast: Cast) -> dict[str, Runs]:
    found: dict[str, Runs] = defaultdict(Runs)
    columns = ("id", "role", "kind", "trial", "state", "started_at", "ended_at", "report__cost")
    rows = chances(selection).exclude(role=Role.CHECK).order_by("id").values_list(*columns)
    for pk, role, kind, trial, state, started, ended, cost in rows:
        runs = found[cast.by_assignment[pk]]
        runs.ids.append(pk)
        runs.role, runs.on_trial = role, trial
        if state != AssignmentState.REPORTED:
            runs.failures.append(pk)
        elif started and ended:
            runs.seconds.append((ended - started).total_seconds())
        # A builtin calls nothing that could charge for it.
        if cost is not None or kind == ReviewerKind.BUILTIN:
            runs.costs.append(cost or 0.0)
    return dict(found)
