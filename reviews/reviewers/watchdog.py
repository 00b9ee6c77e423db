"""The parent of one command, which ends it and all it started, however the ledger's own process ends.

Run as a script, with the standard library alone: `watchdog.py LIFELINE STATUS COMMAND...`. The first two are pipes.
A byte or the end of the lifeline means stop. On the status pipe it writes `pid N`, then `exit N` or `error CAUSE`.
"""

import contextlib
import os
import select
import signal
import sys

_GRACE_SECONDS = 0.5
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: int, status: int, command: list[str]) -> None:
    _adopt_orphans()
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        pid = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_CLOSE, pipe) for pipe in (lifeline, status)],
            setsid=True,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except (OSError, ValueError) as error:
        _tell(status, f"error {getattr(error, 'strerror', error)}")
        return
    _tell(status, f"pid {pid}")
    try:
        code = _wait(pid, lifeline, woken)
        if code is None:
            _signal_group(pid, signal.SIGTERM)
            select.select([woken], [], [], _GRACE_SECONDS)
    finally:
        _signal_group(pid, signal.SIGKILL)
        _end_adopted()
    _tell(status, f"exit {-signal.SIGKILL if code is None else code}")


def _wait(pid: int, lifeline: int, woken: int) -> int | None:
    """The command's exit code, or None when told to stop."""
    # Not `select`, which fails on the high descriptors that a busy worker hands down.
    pipes = select.poll()
    for pipe in (lifeline, woken):
        pipes.register(pipe, select.POLLIN)
    while True:
        ended, state = os.waitpid(-1, os.WNOHANG)
        if ended == pid:
            return os.waitstatus_to_exitcode(state)
        if not ended and (lifeline in dict(pipes.poll()) or set(os.read(woken, 1024)) != {signal.SIGCHLD}):
            return None


def _adopt_orphans() -> None:
    """On Linux, a process that leaves the group (`setsid`, a daemon) then becomes our child instead of init's."""
    with contextlib.suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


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


def _tell(status: int, line: str) -> None:
    with contextlib.suppress(OSError):
        os.write(status, f"{line}\n".encode())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
