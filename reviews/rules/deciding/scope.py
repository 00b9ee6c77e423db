"""Scope is a look-up in the diff, never a reviewer's opinion."""

from typing import NamedTuple

from reviews.rules.changes.files import ChangedFile
from reviews.rules.record.packet import Bound
from reviews.rules.record.report import Observation


class Scope(NamedTuple):
    inside: bool
    reason: str
    beyond_bound: bool = False


class ScopeMap:
    def __init__(self, files: list[ChangedFile], bound: Bound | None = None) -> None:
        self._files = _by_path(files)
        self._since = _by_path(bound.files) if bound else None

    def in_change(self, observation: Observation, *, analyser: bool) -> Scope:
        """Against the whole change."""
        if observation.criterion is not None:
            return Scope(True, "an unmet acceptance criterion")
        if reason := _place_in(self._files, observation):
            return Scope(True, reason)
        if analyser and observation.absent_on_base:
            return Scope(True, "absent on the base")
        if self._since is not None and observation.back_in_scope:
            return Scope(True, f"back in scope: {observation.back_in_scope}")
        changed = observation.path in self._files
        return Scope(False, "on a line that did not change" if changed else "in a file that did not change")

    def as_new(self, observation: Observation, *, analyser: bool) -> Scope:
        """For a finding that no earlier round made a task of, which a bounded round holds to its bound."""
        scope = self.in_change(observation, analyser=analyser)
        if self._since is None or observation.criterion is not None:
            return scope
        if observation.back_in_scope:
            return Scope(True, f"back in scope: {observation.back_in_scope}")
        reached = bool(self._since) and analyser and observation.absent_on_base
        if scope.inside and (reached or _place_in(self._since, observation)):
            return scope
        return Scope(False, "on code that has not changed since it was last examined", beyond_bound=True)


def _by_path(files: list[ChangedFile]) -> dict[str, ChangedFile]:
    return {file.old_path: file for file in files} | {file.path: file for file in files}


def _place_in(files: dict[str, ChangedFile], observation: Observation) -> str:
    if observation.path is None:
        return "about the change as a whole" if files else ""
    file = files.get(observation.path)
    if file is None:
        return ""
    if observation.line is None or file.status == "deleted" or file.binary:
        return "about a changed file"
    last = max(observation.line, observation.end_line or 0)
    return "on or beside a changed line" if file.touches(observation.line, last) else ""
