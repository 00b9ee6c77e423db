"""Temporary folders that are removed even if this process is killed."""

import contextlib
import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_REMOVE_AFTER_US = r"""
read -r _  # returns when we say so, or when we and every watchdog have died
set -- "$1"-*
# Some tools leave read-only folders. Unlike `chmod -R`, `find` follows no link.
rm -rf "$@" || { find "$@" -type d -exec chmod u+rwx {} \; ; rm -rf "$@"; }
"""


class _Cleaner:
    """One shell stands by for as long as any folder is in use, and knows them all by the start of their names."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_use = 0
        self._shell: subprocess.Popen[bytes]
        self._prefix: Path

    @contextlib.contextmanager
    def private_folder(self, search_path: str) -> Iterator[tuple[Path, int]]:
        """A new folder, and a pipe that each process which works in it must hold open."""
        quiet = subprocess.DEVNULL
        options: dict[str, Any] = {"cwd": "/", "stdout": quiet, "stderr": quiet, "start_new_session": True}
        options["env"] = {"PATH": f"{os.defpath}{os.pathsep}{search_path}"}
        with self._lock:
            if not self._in_use:
                self._prefix = Path(tempfile.gettempdir()).resolve() / f"review-ledger-{secrets.token_hex(4)}"
                command = ["/bin/sh", "-c", _REMOVE_AFTER_US, "review-ledger-cleaner", str(self._prefix)]
                self._shell = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
            self._in_use += 1
            shell, folder = self._shell, Path(f"{self._prefix}-{secrets.token_hex(8)}")
        assert shell.stdin
        try:
            folder.mkdir(mode=0o700)
            yield folder, shell.stdin.fileno()
        finally:
            # What this leaves, the shell removes.
            with contextlib.suppress(OSError):
                subprocess.call(["rm", "-rf", folder], stdin=quiet, **options)
            with self._lock:
                self._in_use -= 1
                was_last = not self._in_use
            if was_last:
                shell.communicate(b"\n")


private_folder = _Cleaner().private_folder
