"""SARIF 2.1.0 logs as reports: whether each run finished, which revision it saw, and which files."""

import re
from typing import NamedTuple

from reviews.errors import FailedReport, MalformedReport
from reviews.formats.reports import analysers
from reviews.formats.reports.entry import Entry, as_text
from reviews.formats.reports.sarif_results import Results
from reviews.formats.reports.sarif_run import NOTHING, Run
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.record.report import Observation, Report, Skipped
from reviews.rules.text import shorten

_NOTIFICATIONS = ("tool_execution_notifications", "tool_configuration_notifications")
_GAVE_UP = re.compile(
    r"syntax error|pars(?:e|ing) ?(?:error|fail)|partial ?pars|time[d ]*out|out of memory|stack overflow"
    r"|too (?:large|big)"
    r"|(?:could not|couldn't|cannot|unable to|failed to|not be) (?:pars|read|open|analy|scan|extract|compil|load)"
    r"|(?:skipp|ignor)(?:ed|ing) (?:\d+ )?files?|files? (?:was |were )?(?:skipped|ignored)",
    re.I,
)
# Semgrep names the file in its text alone, and the name may hold spaces.
_SEMGREP_FILE = re.compile(r"(?:at line|when running \S+ on) (.+?):(?:\d+:?)?\s*$", re.M)
_FILE = re.compile(r"(?<![\w./\\@+-])[\w./\\@+-]+\.[A-Za-z]\w{0,9}\b(?![./]\w)")


class _Notice(NamedTuple):
    level: str
    text: str
    paths: list[str]

    def __str__(self) -> str:
        return f"{self.paths[0]}: {self.text}" if self.paths else self.text


def read_sarif(log: Entry, limits: Limits) -> Report:
    if log.text("version") not in ("", "2.1.0"):
        raise log.fault("SARIF 2.1.0", "version")
    runs = [Run(run) for run in log.children("runs")]
    if not runs:
        raise FailedReport("The SARIF log holds no run, so no tool looked at the change.")
    for holder, key in [
        (log, "inline_external_properties"),
        *((r.entry, "external_property_file_references") for r in runs),
    ]:
        if holder.get(key):
            raise MalformedReport(
                f"Part of the log lies in {holder.at(key)}, which is not read. Export one whole file."
            )
    unread = [path for run in runs for path in _unread(run)]
    check_count(sum(len(run.entry.items("results")) for run in runs), limits)
    results = ((reader, result) for reader in map(Results, runs) for result in reader.run.entry.children("results"))
    read = [reader.read(result, index) for index, (reader, result) in enumerate(results)]
    reads, analysed = _coverage(runs)
    return Report(
        reviewer=shorten("+".join(dict.fromkeys(run.tool for run in runs if run.tool)), 100),
        format="sarif",
        analyser=True,
        reads=reads,
        analysed=analysed,
        unread=list(dict.fromkeys(unread)),
        revision=_revision(runs),
        findings=[item for item in read if isinstance(item, Observation)],
        skipped=[item for item in read if isinstance(item, Skipped)],
    )


def _unread(run: Run) -> list[str]:
    """The files that the run gave up on. Raises `FailedReport` where it failed, or gave up without saying on what."""
    tool, unread = run.tool or "The tool", list[str]()
    for invocation in run.entry.children("invocations"):
        notices = [_notice(run, note) for key in _NOTIFICATIONS for note in invocation.children(key)]
        # An error means that the run is incomplete, whatever `executionSuccessful` says.
        errors = [notice for notice in notices if notice.level == "error"]
        for notice in notices:
            gave_up = notice.level != "none" and _GAVE_UP.search(notice.text)
            paths = notice.paths or _SEMGREP_FILE.findall(notice.text) or _FILE.findall(notice.text)
            if gave_up or (notice.level == "warning" and "eslint-disable" not in notice.text):
                unread += paths
            if gave_up and not paths and notice.level == "warning":
                errors.append(notice)
        if errors or invocation.flag("execution_successful") is False or invocation.get("exit_signal_name"):
            cause = "; ".join(filter(None, map(str, (errors or notices)[:3])))
            cause = cause or invocation.text("exit_code_description", "exit_signal_name") or "no cause given"
            raise FailedReport(f"{tool} says that its run failed: {shorten(cause, 500)}")
    if run.entry.get("results") is None:
        raise FailedReport(f"{tool} gave no results ({run.entry.at('results')} is absent or null).")
    return unread


def _notice(run: Run, note: Entry) -> _Notice:
    name = note.child("descriptor").text("id")
    kind = run.notice_kinds.get(name, NOTHING)
    level = note.word("level") or kind.child("default_configuration").word("level") or "warning"
    text = run.driver.message(note.child("message"), kind) or name
    return _Notice(level, text[:1000], [path for path, _ in run.places(note.children("locations"))])


def _coverage(runs: list[Run]) -> tuple[list[str] | None, list[str] | None]:
    """What the tools can read, and the files that they looked at."""
    reads = [analysers.reads(run.tool, run.owners) for run in runs]
    lists = [_analysed(run, known=globs is not None) for run, globs in zip(runs, reads, strict=True)]
    pairs = [(globs, paths) for globs, paths in zip(reads, lists, strict=True) if globs != []]
    if pairs and all(paths is not None for _, paths in pairs):
        known = [globs for globs, _ in pairs]
        return None if None in known else analysers.together(known), analysers.together(paths for _, paths in pairs)
    # A report has one list for all its runs. Beside a run without one, a run that lists its files claims nothing.
    return analysers.together(
        globs for globs, paths in zip(reads, lists, strict=True) if paths is None or not globs
    ), None


def _analysed(run: Run, *, known: bool) -> list[str] | None:
    """Most tools list only the files that they have results in, which says nothing about the others."""
    key, artifacts = analysers.tool_key(run.tool), list(run.entry.children("artifacts"))
    if key == "bandit" and isinstance(metrics := run.entry.child("properties").get("metrics"), dict):
        return [as_text(path) for path in metrics if path != "_totals"]
    chosen = [artifact for artifact in artifacts if "analysisTarget" in artifact.items("roles")]
    # ESLint's own formatter, which gives the address, lists every file, and leaves an empty list out.
    lists_all = key == "eslint" and (artifacts or run.driver.entry.get("information_uri"))
    if not chosen and (lists_all or not known):
        chosen = [artifact for artifact in artifacts if not artifact.items("roles")]
    if not (chosen or lists_all):
        return None
    return [path for artifact in chosen if (path := run.path(artifact.child("location")))]


def _revision(runs: list[Run]) -> str:
    """A run names its own repository first. Any others are its submodules or its dependencies."""
    named = {next(run.entry.children("version_control_provenance"), NOTHING).text("revision_id") for run in runs} - {""}
    longest = max(named, key=len, default="")
    if not all(longest.lower().startswith(revision.lower()) for revision in named):
        raise MalformedReport("The runs of the SARIF log are of different revisions.")
    return longest
