"""Reading many files from git, with only a few of them in memory at a time."""

from collections.abc import Iterator, Sequence

from reviews.sources.git import Git

_FILES_AT_ONCE = 100
_SMALL_FILE = 200_000


def in_batches(git: Git, revision: str, paths: Sequence[str], max_bytes: int) -> Iterator[dict[str, bytes]]:
    """The files that exist and are not too large. A batch holds at most 20 MB, or one file."""
    left: list[str] = []
    for start in range(0, len(paths), _FILES_AT_ONCE):
        asked = paths[start : start + _FILES_AT_ONCE]
        small = git.read_files(revision, asked, min(_SMALL_FILE, max_bytes))
        left += [path for path in asked if path not in small]
        yield small
    step = max(1, _FILES_AT_ONCE * _SMALL_FILE // max_bytes)
    for start in range(0, len(left), step):
        yield git.read_files(revision, left[start : start + step], max_bytes)
