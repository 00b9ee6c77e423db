"""Temporary folders that are removed even if this process is killed."""

import contextlib
import os
import secrets
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from reviews.errors import Refusal

_REMOVE_AFTER_US = r"""
read -r _  # returns when we say so, or when we and every watchdog have died
# Some tools leave read-only folders. Unlike `chmod -R`, `find` follows no link.
rm -rf "$1" || { find "$1" -type d -exec chmod u+rwx {} \; ; rm -rf "$1"; }
rmdir "${1%/*}"
"""


def search_path() -> str:
    # A relative entry would let the change supply the program. Our own scripts, such as ruff, come last.
    folders = [*filter(os.path.isabs, os.get_exec_path()), os.path.dirname(sys.executable)]
    return os.pathsep.join(dict.fromkeys(folders))


@contextlib.contextmanager
def private_folder() -> Iterator[tuple[Path, int]]:
    """A new folder, and a pipe that each process which works in it must hold open.

    All of one user's folders share a parent, so that hiding it from a command hides the other commands' copies.
    """
    folder = Path(tempfile.gettempdir()).resolve() / f"review-ledger-{os.geteuid()}" / secrets.token_hex(8)
    with subprocess.Popen(
        ["/bin/sh", "-c", _REMOVE_AFTER_US, "review-ledger-cleaner", str(folder)],
        cwd="/",
        env={"PATH": f"{os.defpath}{os.pathsep}{search_path()}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as cleaner:
        assert cleaner.stdin
        try:
            _make(folder)
            yield folder, cleaner.stdin.fileno()
        finally:
            cleaner.communicate(b"\n")


def _make(folder: Path) -> None:
    while True:
        with contextlib.suppress(FileExistsError):
            folder.parent.mkdir(mode=0o700)
        # Another command's cleaner removes the parent whenever it is empty.
        with contextlib.suppress(FileNotFoundError):
            _refuse_strangers(folder.parent)
            folder.mkdir(mode=0o700)
            return _refuse_strangers(folder.parent)


def _refuse_strangers(parent: Path) -> None:
    status = parent.lstat()
    if status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode):
        raise Refusal("bad_environment", f"{parent} is not a folder of this user's. Remove it, or set TMPDIR.")
