"""What the base's .gitattributes says of the changed files. The change's own could excuse it from review."""

import tempfile
from collections import defaultdict
from pathlib import Path, PurePosixPath

from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileTable, describe
from reviews.sources.git import Git

_ATTRIBUTES = ("binary", "linguist-generated", "linguist-documentation")


def describe_files(diffs: list[FileDiff], table: FileTable, git: Git | None, base: str) -> list[ChangedFile]:
    attributes = _set_attributes(git, base, [file.path for file in diffs]) if git else {}
    return [describe(file, table, attributes.get(file.path, ())) for file in diffs]


def _set_attributes(git: Git, base: str, paths: list[str]) -> dict[str, set[str]]:
    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    if not git.read_files(base, [str(folder / ".gitattributes") for folder in folders]):
        return {}
    git_folder = git.text("rev-parse", "--absolute-git-dir")
    # Git 2.39 reads attributes only from a work tree or an index, so the base gets an index of its own.
    with tempfile.TemporaryDirectory(prefix="review-ledger-index-") as scratch:
        git = Git(Path(scratch))
        index = {"GIT_DIR": git_folder, "GIT_WORK_TREE": scratch, "GIT_INDEX_FILE": f"{scratch}/index"}
        git.run("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "read-tree", base, env=index)
        ask = ("-c", f"core.attributesFile={scratch}/none", "check-attr", "--cached", "-z", "--stdin", *_ATTRIBUTES)
        fields = git.run(*ask, stdin="\0".join([*paths, ""]).encode(), env=index).decode(errors="replace").split("\0")
    found = defaultdict(set)
    for path, name, value in zip(fields[:-1:3], fields[1::3], fields[2::3], strict=True):
        if value in ("set", "true"):
            found[path].add(name)
    return found
