"""The edits that a linter's scratch copy gets before the run, and what they mean for its report afterwards."""

import os
import posixpath
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviews.reviewers.commands.linters.calls import Call
from reviews.reviewers.commands.linters.reach import reached
from reviews.reviewers.commands.linters.settings import BaseSettings, Contents
from reviews.reviewers.commands.linters.suppressions import disarm
from reviews.reviewers.commands.process import Runner
from reviews.reviewers.commands.tidying import PATHS, rewritten
from reviews.reviewers.job import Job
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation, Report, Skipped
from reviews.rules.text import shorten

_OF_BASE = "it is about the base's version of a setting"


@dataclass
class Linting:
    job: Job
    calls: list[Call]
    edits: Contents = field(default_factory=dict)
    from_base: set[str] = field(default_factory=set)  # the linter sees these files as they were
    patched: set[str] = field(default_factory=set)  # a section of these is the base's, and their lines have moved
    stand_ins: dict[str, str] = field(default_factory=dict)  # where the head's version of a setting that is code lies
    suppressed: dict[str, set[int]] = field(default_factory=dict)
    comments: dict[str, dict[int, str]] = field(default_factory=dict)  # the suppressions that the change adds

    def apply(self, runner: Runner) -> Runner:
        for name, content in self.edits.items():
            _write(runner.folder, name, content)
        caches = [call.linter.cache for call in self.calls if call.linter and call.linter.cache]
        runner = replace(runner, environment=runner.environment | dict.fromkeys(caches, runner.environment["TMPDIR"]))
        # With `python -m ruff`, a ruff.py in the change would be run in the linter's place.
        as_module = any(call.linter and "-m" in call.words for call in self.calls)
        if as_module and not any(call.script.endswith(".py") for call in self.calls):
            return replace(runner, environment=runner.environment | {"PYTHONSAFEPATH": "1"})
        return runner

    def files_read(self, report: Report, runner: Runner) -> list[str] | None:
        """None where nothing is known against its having read them all."""
        packet = self.job.packet
        if not (self.job.reviewer.checkout and self.job.git and self._is_linter(report)):
            return None
        shown = [file.path for file in packet.files if not file.binary]
        paths = dict.fromkeys([*shown, *(finding.path for finding in packet.prior_findings if finding.path)])
        seen_as = {path: self.stand_ins.get(path, path) for path in paths}
        found = {path for call in self._reading for path in reached(call, list(seen_as.values()), runner)}
        hidden = self.from_base & set(shown) - {file.path for file in packet.files if file.status == "deleted"}
        read = [path for path, name in seen_as.items() if name in found and name not in hidden]
        return None if len(read) == len(paths) or not self._reading else read

    def as_of_head(self, report: Report, checkout: Path) -> Report:
        """With paths from the repository's top, and nothing that was said of the base's settings."""
        folders = list(dict.fromkeys(call.folder for call in self._reading))

        def from_top(path: str) -> str:
            places = (posixpath.normpath(posixpath.join(folder, path)) for folder in folders)
            return next((place for place in places if os.path.lexists(checkout / place)), path)

        report = rewritten(report, PATHS, from_top) if folders not in ([], ["."]) else report
        if not self.edits:
            return report
        old = [Skipped(index=one.index, title=one.title, reason=_OF_BASE) for one in report.findings if self._old(one)]
        analysed = report.analysed and [path for path in report.analysed if path not in self.from_base]
        findings = [self._placed(one) for one in report.findings if not self._old(one)]
        report = report.model_copy(update={"findings": findings, "skipped": report.skipped + old, "analysed": analysed})
        originals = {name: path for path, name in self.stand_ins.items()}
        return self._with_comments(rewritten(report, PATHS, lambda path: originals.get(posixpath.normpath(path), path)))

    def _with_comments(self, report: Report) -> Report:
        """A suppression that hides nothing on its own line is shown too, since it may hide more elsewhere or later."""
        shown = {(posixpath.normpath(one.path or ""), one.line) for one in report.findings if one.suppressed}
        code = {file.path for file in self.job.packet.files if file.is_code and matches(file.path, self._reads(report))}
        start = 1 + max([-1, *(one.index for one in report.findings), *(one.index for one in report.skipped)])
        places = [(path, line) for path in sorted(code) for line in self.comments.get(path, ())]
        added = [
            Observation(
                index=start + number,
                title="The change adds a comment that switches this linter off",
                evidence=shorten(self.comments[path][line], 200),
                path=path,
                line=line,
                rule="added-suppression",
            )
            for number, (path, line) in enumerate(places)
            if shown.isdisjoint([(path, line), (path, line + 1)])
        ]
        return report.model_copy(update={"findings": report.findings + added})

    def _reads(self, report: Report) -> list[str]:
        return self.job.reviewer.reads or report.reads or ["*"]

    @property
    def _reading(self) -> list[Call]:
        """Of several unknown programs, the last is taken for the one that reviews."""
        return [call for call in self.calls if call.linter] or self.calls[-1:]

    def _is_linter(self, report: Report) -> bool:
        return bool(report.analyser or self.job.reviewer.analyser or any(call.linter for call in self.calls))

    def _old(self, observation: Observation) -> bool:
        return posixpath.normpath(observation.path or "") in self.from_base

    def _placed(self, observation: Observation) -> Observation:
        path, line = posixpath.normpath(observation.path or ""), observation.line or 0
        if path in self.patched:
            return observation.model_copy(update={"line": None, "end_line": None})
        hidden = any(line <= number <= (observation.end_line or line) for number in self.suppressed.get(path, ()))
        return observation.model_copy(update={"suppressed": True}) if hidden else observation


def plan_linting(job: Job, calls: list[Call]) -> Linting:
    linting, git, packet = Linting(job, calls), job.git, job.packet
    if not (git and packet.base and job.reviewer.checkout and any(map(_has_settings, calls))):
        return linting
    settings = BaseSettings(git, packet, calls)
    linting.edits = settings.whole | settings.shared
    linting.from_base, linting.patched = set(settings.whole), set(settings.shared)
    files = [file for file in packet.files if not file.binary and (file.is_code or file.path not in linting.edits)]
    heads = git.read_files(packet.head, [file.path for file in files if file.content_changed])
    for file in (file for file in files if file.path in heads):
        content, lines, linting.comments[file.path] = disarm(
            heads[file.path], file, [call.linter for call in calls if call.linter]
        )
        name = file.path
        if name in linting.from_base:
            folder, base_name = posixpath.split(name)
            stand_in = posixpath.join(folder, f"changed_{packet.head[:8]}_{base_name.lstrip('.')}")
            name = linting.stand_ins[file.path] = stand_in
        if name != file.path or content != heads[name]:
            linting.edits[name], linting.suppressed[name] = content, lines
    return linting


def _has_settings(call: Call) -> bool:
    return bool(call.linter or call.launchers or (call.script and not os.path.isabs(call.script)))


def _write(checkout: Path, name: str, content: bytes | None) -> None:
    """Whatever the change put in the way goes, so that nothing is written through a link."""
    path = checkout / name
    was_program = content is not None and (content.startswith(b"#!") or os.access(path, os.X_OK))
    for parent in reversed(path.parents[: name.count("/")]):
        if parent.is_symlink() or parent.is_file():
            parent.unlink()
    if path.is_dir() and not path.is_symlink():
        if content is None:
            return
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if was_program else 0o644)
