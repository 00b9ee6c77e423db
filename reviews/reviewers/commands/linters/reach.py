"""Which files a linter was pointed at."""

import fnmatch
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from reviews.reviewers.commands.linters.calls import Call, with_options
from reviews.reviewers.commands.process import Runner
from reviews.rules.globs import matches

_EXCLUDES = re.compile(r"--(extend-)?exclude(-dirs?)?|-x|--ignore-pattern|--skip-(dirs|files|path)|-exclude-dir")
_NAMES_NO_TARGET = re.compile(r"-[fo]|--?[\w-]*(format|out|output|cache|config|report|plugin|parser|ignore)[\w-]*")
_GLOB = re.compile(r"[*?{\[]")
_LISTING_BYTES = 50_000_000


def reached(call: Call, paths: list[str], runner: Runner) -> set[str]:
    targets = _targets(call, runner.folder)
    excluded = [
        pattern.removeprefix("./")
        for option, value in with_options(call.arguments)
        if call.linter and _EXCLUDES.fullmatch(option)
        for pattern in value.split(",")
    ]
    within = {path for path in paths if any(_holds(target, path) for target in targets)}
    within = {path for path in within if not matches(posixpath.relpath(f"/{path}", f"/{call.folder}"), excluded)}
    if (listed := _listed_by_linter(call, runner)) is None:
        return within
    # A deleted file is in no listing, and holds nothing to read.
    return {path for path in within if runner.folder / path in listed or not (runner.folder / path).exists()}


def _targets(call: Call, checkout: Path) -> list[str]:
    """Where none is named, or the shell works them out, it is the folder that the linter runs in."""
    linter, found = call.linter, []
    for option, word in with_options(call.arguments):
        word = re.sub(r"^\$(PWD\b|\{PWD\})", ".", word)
        path = call.path(word.removesuffix("..."))
        if _EXCLUDES.fullmatch(option) or _NAMES_NO_TARGET.fullmatch(option) or word == call.script:
            continue
        if not linter:
            # Of an unknown program's words, only a folder of the repository is taken for what it reads.
            found += [path] if not option and word and word[0] != "/" and (checkout / path).is_dir() else []
        elif option in linter.options or word in linter.subcommands:
            continue
        elif "$" in word or word == "{}":
            found += [] if option else ["." if call.folder.startswith("/") else call.folder]
        elif not option or _GLOB.search(word) or (checkout / path).exists():
            found.append(path)
    return found or [call.folder]


def _holds(target: str, path: str) -> bool:
    if not (glob := _GLOB.search(target)):
        return target in (".", path) or path.startswith(f"{target}/")
    if "**" in target or "{" in target:
        return path.startswith(target[: glob.start()])
    names, patterns = path.split("/"), target.split("/")
    return len(names) >= len(patterns) and all(map(fnmatch.fnmatchcase, names, patterns))


def _listed_by_linter(call: Call, runner: Runner) -> set[Path] | None:
    """Its report names no file that is clean, so only this shows what its settings exclude."""
    if not (call.linter and (call.linter.lists_files or call.linter.listing) and call.arguments):
        return None
    started_in = runner.folder / call.started_in
    words = [*(word for word in call.words if "$" not in word), call.linter.lists_files]
    command = ["sh", "-c", call.linter.listing] if call.linter.listing else words
    listing = replace(runner, folder=started_in).run(command, _LISTING_BYTES)
    return None if listing.code else {runner.folder / call.folder / line for line in listing.output.splitlines()}
