"""Scope is a look-up in the diff, never a reviewer's opinion. A look-up that fails is not "out of scope"."""

from typing import NamedTuple

from reviews.rules.changes.files import ChangedFile
from reviews.rules.record.packet import Bound
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Placement, Severity


class Scope(NamedTuple):
    placement: Placement
    reason: str
    beyond_bound: bool = False

    @property
    def inside(self) -> bool:
        """Whether it counts against the change, which doubt does."""
        return self.placement is not Placement.ELSEWHERE


class ScopeMap:
    def __init__(self, files: list[ChangedFile], bound: Bound | None = None) -> None:
        self._files = _by_path(files)
        self._since = _by_path(bound.files) if bound else None

    def in_change(self, observation: Observation, *, analyser: bool) -> Scope:
        """Against the whole change."""
        if observation.criterion is not None:
            return Scope(Placement.PLACED, "an unmet acceptance criterion")
        if reason := _place_in(self._files, observation):
            return Scope(Placement.PLACED, reason)
        if analyser and observation.absent_on_base:
            return Scope(Placement.PLACED, "absent on the base")
        if self._since is not None and observation.back_in_scope:
            return Scope(Placement.PLACED, f"back in scope: {observation.back_in_scope}")
        if observation.could_block and not observation.located:
            return Scope(Placement.UNKNOWN, "in a place that the ledger cannot find")
        changed = observation.path in self._files
        where = "on a line that did not change" if changed else "in a file that did not change"
        return Scope(Placement.ELSEWHERE, where)

    def is_joined(self, observation: Observation, *, analyser: bool) -> bool:
        """Of what an analyser says about old code, only blockers become findings."""
        is_blocker = observation.severity is Severity.BLOCKER
        return not analyser or is_blocker or self.in_change(observation, analyser=True).inside

    def as_new(self, observation: Observation, *, analyser: bool) -> Scope:
        """For a finding that no earlier round made a task of, which a bounded round holds to its bound."""
        scope = self.in_change(observation, analyser=analyser)
        if self._since is None or observation.criterion is not None or observation.objection:
            return scope
        if observation.back_in_scope:
            return Scope(Placement.PLACED, f"back in scope: {observation.back_in_scope}")
        # Fixed rules have no second thoughts: if an analyser sees something new, the push or the base brought it.
        if scope.placement is Placement.UNKNOWN or (scope.inside and (analyser or _place_in(self._since, observation))):
            return scope
        return Scope(Placement.ELSEWHERE, "on code that has not changed since it was last examined", beyond_bound=True)


def _by_path(files: list[ChangedFile]) -> dict[str, ChangedFile]:
    return {file.old_path: file for file in files} | {file.path: file for file in files}


def _place_in(files: dict[str, ChangedFile], observation: Observation) -> str:
    if observation.path is None:
        return "about the change as a whole" if files else ""
    if file := files.get(observation.path):
        if observation.line is None or file.status == "deleted" or file.binary:
            return "about a changed file"
        if file.touches(observation.line, max(observation.line, observation.end_line or 0)):
            return "on or beside a changed line"
    for spot in observation.flow:
        if spot.line and (file := files.get(spot.path)) and file.touches(spot.line, spot.end_line or spot.line):
            return f"reached from a changed line, {spot.path}:{spot.line}"
    return ""
