"""The parent of one command, which ends it and all that it started, however the ledger's own process ends.

It runs as `python watchdog.py LINE COMMAND...`, with the standard library alone, and the command inherits its folder,
environment and streams. LINE is a socket. Its end means stop. The watchdog writes `pid N` and then
`exit N` to it, or `error CAUSE`.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys

_GRACE_SECONDS = 0.5
_PR_SET_CHILD_SUBREAPER = 36


def watch(line: int, command: list[str]) -> None:
    if sys.platform == "linux":
        # A process that leaves the group (`setsid`, a daemon) then becomes our child instead of init's.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            os.set_inheritable(descriptor, descriptor <= 2)
    try:
        pid = os.posix_spawnp(command[0], command, os.environ, setsid=True, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except (OSError, ValueError) as error:
        _tell(line, f"error {getattr(error, 'strerror', error)}")
        return
    _tell(line, f"pid {pid}")
    try:
        code = _wait(pid, line, woken)
        if code is None:
            _ask_to_end(pid)
    finally:
        _signal_group(pid, signal.SIGKILL)
        _end_adopted()
    _tell(line, f"exit {-signal.SIGKILL if code is None else code}")


def _wait(pid: int, line: int, woken: int) -> int | None:
    """The command's exit code, or None when the ledger or a signal says stop."""
    while True:
        ended, state = os.waitpid(-1, os.WNOHANG)
        if ended == pid:
            return os.waitstatus_to_exitcode(state)
        if ended:
            continue
        if line in select.select([line, woken], [], [])[0] or set(os.read(woken, 1024)) != {signal.SIGCHLD}:
            return None


def _ask_to_end(pid: int) -> None:
    """Waits for every child and not just the first, since bubblewrap ends at once while its program cleans up."""
    _signal_group(pid, signal.SIGTERM)
    with contextlib.suppress(ChildProcessError):
        for _ in range(50):
            if not os.waitpid(-1, os.WNOHANG)[0]:
                select.select([], [], [], _GRACE_SECONDS / 50)


def _end_adopted() -> None:
    # Each one that ends hands its own children to us. `waitpid` raises once there are none.
    with contextlib.suppress(OSError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                children = _children()
                if not children:
                    return
                for child in children:
                    os.kill(child, signal.SIGKILL)
                os.waitpid(-1, 0)


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children


def _signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, number)


def _tell(line: int, words: str) -> None:
    with contextlib.suppress(OSError):
        os.write(line, f"{words}\n".encode())


if __name__ == "__main__":
    watch(int(sys.argv[1]), sys.argv[2:])
