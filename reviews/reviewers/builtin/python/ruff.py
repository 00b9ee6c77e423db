"""Running ruff on scratch copies of both sides of a change."""

import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from ruff import find_ruff_bin

from reviews.errors import Refusal
from reviews.reviewers import own_tools
from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.source import Source
from reviews.rules.record.report import Observation
from reviews.rules.text import clean, shorten

SYNTAX_ERROR = "invalid-syntax"
NEWEST_PYTHON = "py315"
FILE_SUPPRESSION = re.compile(r"#\s*(ruff|flake8)\s*:(?!\s*ignore)", re.IGNORECASE)
ANY_SUPPRESSION = re.compile(r"#\s*(noqa|(ruff|flake8)\s*:)", re.IGNORECASE)
_TOOL_FAULTS = (None, "panic", "io-error", "E902")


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


@dataclass(frozen=True)
class Lint:
    settings: dict[str, Any]
    judge: Callable[[Source, Diagnostic], Observation | None]
    folder: str = ""  # what the settings' paths are relative to
    disobeyed: re.Pattern[str] = ANY_SUPPRESSION  # comments that count only if the base has them


def only(codes: list[str]) -> dict[str, Any]:
    """Settings that owe nothing to the repository."""
    return {"target-version": NEWEST_PYTHON, "exclude": [], "lint": {"select": codes}}


def run_lint(change: Change, sources: list[Source], lint: Lint) -> Analysis:
    """A file with a syntax error is not read, since ruff applies no rule to it."""
    heads = {source.path: _disarmed(source, source.before, lint.disobeyed) for source in sources}
    now = _diagnose(change, lint, heads)
    flagged = [source for source in sources if now[source.path]]
    bases = {source.path: _disarmed(source.before, source, lint.disobeyed) for source in flagged if source.before}
    then = _diagnose(change, lint, bases)
    observations = []
    for source in flagged:
        change.keep_going()
        before = _judged(change, source.before, then[source.path], lint) if source.before else []
        comparable = source.file.status == "added" or (
            source.before and (not _broken(then[source.path]) or _broken(now[source.path]))
        )
        observations += against_base(
            source, _judged(change, source, now[source.path], lint), before if comparable else None
        )
    return Analysis(observations, {source.path for source in sources if not _broken(now[source.path])})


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


def _disarmed(source: Source, other_side: Source | None, comments: re.Pattern[str]) -> str:
    """Suppressions hold only on lines that both sides have, so that rewording one brings nothing new to light."""
    if not comments.search(source.text):
        return source.text
    shared = Counter(line.strip() for line in (other_side.lines if other_side else ()))
    lines = []
    for line in source.text.split("\n"):
        shared[line.strip()] -= 1
        is_shared = shared[line.strip()] >= 0
        lines.append(line if is_shared else comments.sub(lambda found: "#".ljust(len(found[0]), "-"), line))
    return "\n".join(lines)


def _diagnose(change: Change, lint: Lint, texts: dict[str, str]) -> dict[str, list[Diagnostic]]:
    found: dict[str, list[Diagnostic]] = defaultdict(list)
    if not texts:
        return found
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
        entries = _run(change, scratch, tree / lint.folder)
    lines = {path: _git_lines(text) for path, text in texts.items()}
    for entry in entries:
        path = Path(entry["filename"]).relative_to(tree).as_posix()
        code = entry["code"] or entry.get("name")  # some rules have only a name
        if code in _TOOL_FAULTS:
            raise RuffFailed(f"{path}: {entry['message']}")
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


def _run(change: Change, scratch: Path, folder: Path) -> list[dict[str, Any]]:
    options = ["--no-cache", "--no-fix", "--exit-zero", "--force-exclude", "--no-respect-gitignore"]
    command = [find_ruff_bin(), "check", *options, "--output-format=json", f"--config={scratch / 'ruff.toml'}"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    done = own_tools.run(change.job, [*command, f"@{scratch / 'files'}"], folder, env)
    errors = done.stderr.decode(errors="replace").replace(f"{scratch}{os.sep}", "")
    if done.returncode == 2 and "panic" not in errors:
        raise SettingsRejected(errors.removeprefix("ruff failed"))
    if done.returncode or "Failed to lint" in errors:
        raise RuffFailed(errors or f"it ended with status {done.returncode}")
    try:
        entries = json.loads(done.stdout)
    except ValueError:
        entries = None
    if not isinstance(entries, list):
        raise RuffFailed("its output is not a list of results")
    return entries


def _git_lines(text: str) -> list[int]:
    """Git's line number for each of ruff's rows, which also end at a lone carriage return."""
    rows = (line.removesuffix("\r").count("\r") + 1 for line in text.removesuffix("\n").split("\n"))
    return [number for number, count in enumerate(rows, 1) for _ in range(count)]
