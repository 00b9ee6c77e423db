"""JavaScript and TypeScript imports that lead nowhere once the change has moved or deleted a file."""

import posixpath
import re
from collections.abc import Iterator

from reviews.reviewers.builtin.javascript.modules import Resolver, imports_of, names_for
from reviews.reviewers.scan.data_formats import as_plain_json
from reviews.reviewers.scan.texts import LARGEST_FILE, Scan, as_text
from reviews.rules.changes.files import ChangedFile, is_test_data
from reviews.rules.changes.languages import SCRIPTS, language_of
from reviews.rules.record.report import Observation
from reviews.rules.text import split_lines
from reviews.rules.vocabulary import Severity
from reviews.sources.git import Git, GitError

_FILES_AT_ONCE = 500


def broken(scan: Scan, git: Git) -> Iterator[Observation]:
    moved = [file for file in scan.files if file.status in ("renamed", "deleted")]
    gone = {file.old_path: file for file in moved if language_of(file.old_path) in SCRIPTS}
    if not gone:
        return
    then, now = _resolver(git, scan.base), _resolver(git, scan.head)
    old_paths = {file.path: file.old_path for file in gone.values() if file.status == "renamed"}
    names = "|".join(re.escape(name) for path in gone for name in names_for(path))
    likely = re.compile(rf"""["'`]((?:[^\n"'`]{{0,300}}[/@#~])?(?:{names}|\.\.?)(?:[./][\w./]*)?)["'`?]""")
    suspects = {*old_paths, *_naming(git, scan.head, set(gone), now.paths)}
    paths = sorted(path for path in suspects if language_of(path) in SCRIPTS and not is_test_data(path))
    for start in range(0, len(paths), _FILES_AT_ONCE):
        for path, data in git.read_files(scan.head, paths[start : start + _FILES_AT_ONCE], LARGEST_FILE).items():
            scan.keep_going()
            text = as_text(data)
            # Parsing is the slow part, and most files that hold a name hold it in some other path.
            if path not in old_paths and not any(then.find(name, path) in gone for name in set(likely.findall(text))):
                continue
            for line, name in imports_of(path, text):
                # A file that moved takes its relative imports with it.
                was = then.find(name, old_paths.get(path, path)) or then.find(name, path)
                if not was or not (was in gone or path in old_paths) or now.find(name, path, like=was):
                    continue
                yield Observation(
                    rule="broken-import",
                    title=f"`{name}` is still imported, but the change {_what_happened(gone.get(was))}",
                    detail="The import fails when this file is built or run.",
                    evidence=split_lines(text)[line - 1].strip()[:4_000],
                    fix="Update the import, or keep the file where it was.",
                    path=path,
                    line=line,
                    severity=Severity.BLOCKER,
                    category="correctness",
                    absent_on_base=True,
                )


def _what_happened(target: ChangedFile | None) -> str:
    if not target:
        return "moves this file away from it"
    return f"deletes {target.path}" if target.status == "deleted" else f"moves {target.old_path} to {target.path}"


def _resolver(git: Git, revision: str) -> Resolver:
    def read_settings(path: str) -> str:
        return as_plain_json(as_text(git.read_files(revision, [path], LARGEST_FILE).get(path, b"")))

    return Resolver(set(git.list_files(revision)), read_settings)


def _naming(git: Git, head: str, gone: set[str], paths: set[str]) -> set[str]:
    """The files that may import any of these."""
    words = "".join(f"{before}{name}\n" for path in gone for name in names_for(path) for before in "/'\"`@#~")
    search = ("grep", "-lzF", "--no-color", "--full-name", "--no-recurse-submodules", "-f", "-", head, "--")
    scripts = (f":(top){glob}" for language in SCRIPTS for glob in language.globs)
    done = git.attempt(*search, *scripts, stdin=words.encode())
    if done.returncode not in (0, 1):
        raise GitError(f"git could not search {head[:10]}: {done.stderr.decode(errors='replace').strip()}")
    found = {name.partition(":")[2] for name in done.stdout.decode(errors="replace").split("\0")[:-1]}
    # From inside its folder, an index is reached by dots alone.
    folders = tuple(path.rpartition("index.")[0] for path in gone if posixpath.basename(path).startswith("index."))
    return found | {path for path in paths if path.startswith(folders)}
