"""Running ruff on scratch copies of both sides of a change."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w
from ruff import find_ruff_bin

from reviews.errors import Refusal, TooLarge
from reviews.reviewers import own_tools
from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.python.versions import NEWEST
from reviews.reviewers.builtin.source import Source
from reviews.rules.record.report import Observation
from reviews.rules.text import clean, shorten

SYNTAX_ERROR = "invalid-syntax"
NEWER_SYNTAX = "unsupported-syntax"  # ruff calls it a syntax error too, but still applies its rules
FILE_SUPPRESSION = re.compile(r"#\s*(ruff|flake8)\s*:(?!\s*ignore)", re.IGNORECASE)
ANY_SUPPRESSION = re.compile(r"#\s*(noqa|(ruff|flake8)\s*:)", re.IGNORECASE)
_NEEDS_ANOTHER_VERSION = re.compile(r"\(syntax was (added|removed) in|\b(on|before) Python 3\.\d+")
_TOOL_FAULTS = (None, "panic", "io-error", "E902")
_BATCH_CHARACTERS = 1_000_000
_MOST_EDITS = 5_000_000  # characters, for one file


class RuffFailed(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__("ruff_failed", f"ruff failed: {shorten(' '.join(clean(cause).split()), 400)}")


class SettingsRejected(RuffFailed):
    pass


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    line: int
    column: int
    end_line: int
    fix: str
    url: str
    on_base: bool = False  # the base has the same message somewhere in the file


@dataclass(frozen=True)
class Lint:
    settings: dict[str, Any]
    judge: Callable[[Source, Diagnostic], Observation | None]
    folder: str = ""  # what the settings' paths are relative to
    obeys_comments: bool = False  # on single lines, and those for a whole file that the base has too


def only(codes: list[str], minor_version: int = NEWEST) -> dict[str, Any]:
    """Settings that owe nothing to the repository."""
    general = {"target-version": f"py3{minor_version}", "exclude": [], "extension": {"ipynb": "python"}}
    return general | {"lint": {"select": codes}}


def run_lint(change: Change, sources: list[Source], lint: Lint) -> Analysis:
    """A file that is excluded or has a syntax error is not read, since ruff applies no rule to it."""
    result = Analysis([], set())
    for batch in _batches(sources):
        texts = {source.path: _disarmed(source, source.before, lint) for source in batch}
        now = _diagnose(change, lint, texts)
        flagged = [source for source in batch if now.get(source.path)]
        # With its advice, ruff prints the edit, which for each of a table's complaints can be the whole table.
        modest = {path: text for path, text in texts.items() if 0 < len(now.get(path, ())) * len(text) < _MOST_EDITS}
        now |= _diagnose(change, lint, modest, advice=True)
        bases = {source.path: _disarmed(source.before, source, lint) for source in flagged if source.before}
        then = _diagnose(change, lint, bases)
        for source in flagged:
            result.observations += _compared(change, lint, source, now[source.path], then.get(source.path, []))
        result.read |= {path for path, diagnostics in now.items() if not _broken(diagnostics)}
    return result


def _batches(sources: list[Source]) -> Iterator[list[Source]]:
    batch, size = list[Source](), 0
    for source in sources:
        batch.append(source)
        size += len(source.text)
        if size > _BATCH_CHARACTERS or source is sources[-1]:
            yield batch
            batch, size = [], 0


def _compared(
    change: Change, lint: Lint, source: Source, now: list[Diagnostic], then: list[Diagnostic]
) -> Iterator[Observation]:
    messages = {diagnostic.message for diagnostic in then}
    now, then = ([replace(one, on_base=one.message in messages) for one in side] for side in (now, then))
    before = _judged(change, source.before, then, lint) if source.before else []
    comparable = source.file.status == "added" or (source.before and (not _broken(then) or _broken(now)))
    file_comments = [number for number, line in enumerate(source.lines, 1) if FILE_SUPPRESSION.search(line)]
    # One speaks for all: a new one if there is any.
    file_comments = sorted(file_comments, key=source.is_added)[-1:]
    has_comment = cache(lambda number: bool(ANY_SUPPRESSION.search(source.line(number))))
    for seen in against_base(source, _judged(change, source, now, lint), before if comparable else None):
        line = seen.line or 0
        own_comments = [at for at in {line, seen.end_line or line} if has_comment(at)]
        comments = (
            [] if lint.obeys_comments or seen.rule in (SYNTAX_ERROR, NEWER_SYNTAX) else own_comments + file_comments
        )
        if any(map(source.is_added, comments)):
            yield seen.model_copy(update={"suppressed": True})
        elif seen.absent_on_base or not comments or (not comparable and source.is_added(line)):
            yield seen


def _broken(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.code == SYNTAX_ERROR]


def _judged(change: Change, source: Source, diagnostics: list[Diagnostic], lint: Lint) -> list[Observation]:
    observations = []
    # One slip makes a parser stumble many times.
    for diagnostic in _broken(diagnostics)[:1] or diagnostics:
        change.keep_going()
        if observation := lint.judge(source, diagnostic):
            observations.append(observation)
    return observations


def _disarmed(source: Source, other_side: Source | None, lint: Lint) -> str:
    """The text without the comments that would hide a fault from ruff."""
    comments = FILE_SUPPRESSION if lint.obeys_comments else ANY_SUPPRESSION
    if not comments.search(source.text):
        return source.text
    shared = Counter(line.strip() for line in (other_side.lines if other_side and lint.obeys_comments else ()))
    lines = []
    for line in source.text.split("\n"):
        shared[line.strip()] -= 1
        is_shared = shared[line.strip()] >= 0
        lines.append(line if is_shared else comments.sub(lambda found: "#".ljust(len(found[0]), "-"), line))
    return "\n".join(lines)


def _diagnose(
    change: Change, lint: Lint, texts: dict[str, str], *, advice: bool = False
) -> dict[str, list[Diagnostic]]:
    """An entry for each file that ruff checked."""
    if not texts:
        return {}
    with tempfile.TemporaryDirectory(prefix="review-ledger-lint-") as name:
        scratch = Path(name).resolve()
        tree = scratch / "tree"
        for path, text in texts.items():
            change.keep_going()
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            # Exclusive: where letter case does not count, one file must not stand in for another.
            with (tree / path).open("xb") as copy:
                copy.write(text.encode())
        (scratch / "ruff.toml").write_text(tomli_w.dumps(lint.settings), encoding="utf-8")
        (scratch / "files").write_text("".join(f"{tree / path}\n" for path in texts), encoding="utf-8")
        options = ["--output-format=json", *([] if advice else ["--unfixable=ALL"])]
        output = _run(change, scratch, tree / lint.folder, *options)
        if output.count(b'"filename":') > (limit := change.job.config.limits.report_observations):
            raise TooLarge("The number of ruff's complaints", "report_observations", limit)
        entries = _entries(output)
        checked = list(texts)
        if lint.settings.get("exclude") != [] or "extend-exclude" in lint.settings:
            shown = set(os.fsdecode(_run(change, scratch, tree / lint.folder, "--show-files")).splitlines())
            checked = [path for path in texts if str(tree / path) in shown]
    found: dict[str, list[Diagnostic]] = {path: [] for path in checked}
    paths = {name: Path(name).relative_to(tree).as_posix() for name in {entry["filename"] for entry in entries}}
    lines = {path: _git_lines(texts[path]) for path in paths.values()}
    for entry in entries:
        path = paths[entry["filename"]]
        code = entry["code"] or entry.get("name")  # some rules have only a name
        if code in _TOOL_FAULTS:
            raise RuffFailed(f"{path}: {entry['message']}")
        if code == SYNTAX_ERROR and _NEEDS_ANOTHER_VERSION.search(entry["message"]):
            code = NEWER_SYNTAX
        start, end = (min(entry[place]["row"], len(lines[path])) for place in ("location", "end_location"))
        found[path].append(
            Diagnostic(
                code=code,
                message=clean(entry["message"]),
                line=lines[path][start - 1],
                column=entry["location"]["column"],
                end_line=lines[path][end - 1],
                fix=clean((entry["fix"] or {}).get("message") or ""),
                url=entry["url"] or "",
            )
        )
    return found


def _run(change: Change, scratch: Path, folder: Path, *output: str) -> bytes:
    options = ["--no-cache", "--no-fix", "--exit-zero", "--force-exclude", "--no-respect-gitignore"]
    command = [find_ruff_bin(), "check", *options, *output, f"--config={scratch / 'ruff.toml'}"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    done = own_tools.run(change.job, [*command, f"@{scratch / 'files'}"], folder, env)
    errors = done.stderr.decode(errors="replace").replace(f"{scratch}{os.sep}", "")
    if done.returncode == 2 and "panic" not in errors:
        raise SettingsRejected(errors.removeprefix("ruff failed"))
    if done.returncode or "Failed to lint" in errors:
        raise RuffFailed(errors or f"it ended with status {done.returncode}")
    return done.stdout


def _entries(output: bytes) -> list[dict[str, Any]]:
    try:
        entries = json.loads(output)
    except ValueError:
        entries = None
    if not isinstance(entries, list):
        raise RuffFailed("its output is not a list of results")
    return entries


def _git_lines(text: str) -> list[int]:
    """Git's line number for each of ruff's rows, which also end at a lone carriage return."""
    rows = (line.removesuffix("\r").count("\r") + 1 for line in text.removesuffix("\n").split("\n"))
    return [number for number, count in enumerate(rows, 1) for _ in range(count)]
