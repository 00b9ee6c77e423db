"""Secrets that the change's commits hold and its head does not. Merging publishes them all the same."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviews.reviewers.scan.secrets import Placed, quote, secrets_among, severity_of
from reviews.reviewers.scan.texts import LARGEST_FILE, Lines, Scan, Unfinished, as_text
from reviews.rules.changes.diff import SUBMODULE_MODE, FileDiff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.record.report import Observation
from reviews.rules.text import clean, split_lines
from reviews.rules.vocabulary import SECURITY, Severity
from reviews.sources.git import Git, GitError

_MOST_COMMITS = 5_000
_BYTES_AT_ONCE = 50_000_000
_CONTEXT = 4  # lines above a value that may name it, or open its key
# Of a merge, `-c` lists the files that differ from all of its parents: those that the merge itself wrote.
_CHANGES = ("diff-tree", "--stdin", "--root", "-r", "-c", "-M", "--raw", "--no-abbrev", "-z")
_MEDIA = re.compile(r"image/(?!svg)|audio/|video/(?!mp2t)|font/|application/(zip|pdf|gzip|x-tar)")


class Version(NamedTuple):
    """A file as one commit wrote it."""

    commit: str
    path: str
    blob: str
    parents: list[str]  # the blobs that it was made from


def secrets_left(scan: Scan, git: Git) -> Iterator[Observation]:
    log = ("log", "--no-show-signature", "--topo-order", "--reverse", "-z", f"-{_MOST_COMMITS + 1}", "--format=%H%n%B")
    entries = git.run(*log, scan.head, f"^{scan.base}", "--").decode(errors="replace").split("\0")[:-1]
    messages = {commit: message for commit, _, message in (entry.partition("\n") for entry in entries)}
    if len(messages) > _MOST_COMMITS:
        raise Unfinished(f"The change has more than {_MOST_COMMITS:,} commits.")
    for commit, message in messages.items():
        lines = dict(enumerate(split_lines(message), 1))
        for placed in secrets_among(lines, describe(FileDiff("", ""), FileTable())):
            if placed.secret.certain and _is_first_seen(scan, placed):
                yield _observe(placed, lines, commit, None, Severity.BLOCKER)
    if len(messages) > 1:
        at_head = {(diff.path, diff.blobs.rpartition(".")[2]) for diff in scan.diffs}
        versions = [one for one in _versions(git, list(messages)) if (one.path, one.blob) not in at_head]
        for version, text, earlier in _read(git, versions):
            scan.keep_going()
            yield from _added_by(scan, version, text, earlier)


def _added_by(scan: Scan, version: Version, text: str, earlier: str) -> Iterator[Observation]:
    old, now = set(split_lines(earlier)), split_lines(text)
    new = [index for index, line in enumerate(now) if line not in old]
    shown = sorted({near for index in new for near in range(max(0, index - _CONTEXT), min(len(now), index + 2))})
    lines = {index + 1: now[index] for index in shown}
    file = describe(FileDiff(version.path, version.path), FileTable())
    for placed in secrets_among(lines, file):
        is_new = not all(value in earlier or value in scan.removed for value in placed.values)
        if is_new and (severity := severity_of(placed.secret, file)) and _is_first_seen(scan, placed):
            yield _observe(placed, lines, version.commit, version.path, severity)


def _is_first_seen(scan: Scan, placed: Placed) -> bool:
    is_first = not scan.accounted_for.issuperset(placed.values)
    scan.accounted_for.update(placed.values)
    return is_first


def _observe(placed: Placed, lines: Lines, commit: str, path: str | None, severity: Severity) -> Observation:
    where = f"on line {placed.numbers[0]} of {path}" if path else "in its message"
    return Observation(
        rule=placed.rule,
        title=f"Secret left in commit {commit[:10]}: {placed.secret.kind}",
        detail=f"Commit {commit[:10]} has it {where}. The head does not, but the history that would merge does.",
        evidence=quote(lines[placed.numbers[0]], placed),
        fix="Revoke it, and rewrite the branch so that no commit holds it, as with `git rebase -i`.",
        path=path,
        severity=severity,
        category=SECURITY,
        absent_on_base=True,
    )


def _versions(git: Git, commits: list[str]) -> Iterator[Version]:
    output = git.run(*_CHANGES, stdin="\n".join([*commits, ""]).encode())
    fields, commit = iter(output.decode(errors="replace").split("\0")[:-1]), ""
    for entry in fields:
        if not entry.startswith(":"):
            commit = entry
            continue
        # A colon for each parent, a mode and then a blob for each parent and the result, and a status.
        sides = entry.count(":") + 1
        *words, status = entry.lstrip(":").split()
        path = next(fields)
        if sides == 2 and status[0] in "RC":
            path = next(fields)
        absent = ("000000", SUBMODULE_MODE)
        *parents, blob = ("" if mode in absent else id for mode, id in zip(words[:sides], words[sides:], strict=True))
        if blob and blob not in parents:
            yield Version(commit, clean(path), blob, [parent for parent in parents if parent])


def _read(git: Git, versions: list[Version]) -> Iterator[tuple[Version, str, str]]:
    """Each version with its text and that of its parents, a bounded amount at a time."""
    sizes = _sizes(git, {blob for version in versions for blob in (version.blob, *version.parents)})
    batch: list[Version] = []
    too_large, weight = [], 0
    for version in versions:
        if sizes[version.blob] > LARGEST_FILE:
            too_large.append(version)
            continue
        batch.append(version._replace(parents=[blob for blob in version.parents if sizes[blob] <= LARGEST_FILE]))
        weight += sum(sizes[blob] for blob in (version.blob, *batch[-1].parents))
        if weight > _BYTES_AT_ONCE:
            yield from _texts(git, batch, sizes)
            batch, weight = [], 0
    yield from _texts(git, batch, sizes)
    for version in too_large:
        if not _MEDIA.match(mimetypes.guess_type(version.path)[0] or ""):
            raise Unfinished(f"In commit {version.commit[:10]}, {version.path} is over {LARGEST_FILE:,} bytes.")


def _sizes(git: Git, blobs: set[str]) -> dict[str, int]:
    answers = git.run("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=_asking(blobs)) if blobs else b""
    sizes = dict(answer.split() for answer in answers.decode().splitlines())
    if missing := [blob for blob, size in sizes.items() if not size.isdigit()]:
        raise GitError(f"The change's history cannot be scanned: the repository lacks the object {missing[0]}.")
    return {blob: int(size) for blob, size in sizes.items()}


def _texts(git: Git, batch: list[Version], sizes: dict[str, int]) -> Iterator[tuple[Version, str, str]]:
    blobs = list({blob for version in batch for blob in (version.blob, *version.parents)})
    output = git.run("cat-file", "--batch", stdin=_asking(blobs)) if blobs else b""
    texts, end = {}, -1
    for blob in blobs:
        start = output.index(b"\n", end + 1) + 1
        end = start + sizes[blob]
        texts[blob] = as_text(output[start:end])
    for version in batch:
        yield version, texts[version.blob], "\n".join(texts[parent] for parent in version.parents)


def _asking(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()
