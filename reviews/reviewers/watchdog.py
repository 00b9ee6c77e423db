"""The parent of one command, which ends it and all it started, however the ledger's own process ends.

Run as a script, with the standard library alone. Its standard input is a socket, and it forks a watchdog for each byte
that comes with these descriptors: a file with the command, its folder and its environment; the lifeline; the status
pipe; the command's three streams; and any that are only to be held open.

A byte or the end of the lifeline means stop. On the status pipe a watchdog writes `watchdog N` and `pid N`, then
`exit N`; or `error CAUSE`.
"""

import contextlib
import marshal
import os
import select
import signal
import socket

_GRACE_SECONDS = 0.5
_MOST_DESCRIPTORS = 16
_PR_SET_CHILD_SUBREAPER = 36

try:
    import ctypes

    _prctl = ctypes.CDLL(None).prctl
except (ImportError, OSError, AttributeError):
    _prctl = None  # type: ignore[assignment]


def serve(line: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(line, 1, _MOST_DESCRIPTORS)[1]:
        try:
            if not os.fork():
                try:
                    os.dup2(1, line.fileno())  # closed, without leaving its number free
                    watch(descriptors)
                finally:
                    os._exit(0)
        except OSError as error:
            _tell(descriptors[2], f"error {error.strerror}")
        for descriptor in descriptors:
            os.close(descriptor)


def watch(descriptors: list[int]) -> None:
    order, lifeline, status, *streams = descriptors[:6]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    os.setsid()
    # On Linux, a process that leaves the group (`setsid`, a daemon) then becomes our child instead of init's.
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        command, folder, environment = marshal.loads(os.read(order, os.fstat(order).st_size))
        os.chdir(folder)
        os.putenv("PATH", environment.get("PATH", os.defpath))  # the program is looked for on ours
        pid = os.posix_spawnp(
            command[0],
            command,
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)],
            setsid=True,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except (OSError, ValueError) as error:
        _tell(status, f"error {getattr(error, 'strerror', error)}")
        return
    _tell(status, f"watchdog {os.getpid()}\npid {pid}")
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
    while True:
        ended, state = os.waitpid(-1, os.WNOHANG)
        if ended == pid:
            return os.waitstatus_to_exitcode(state)
        if ended:
            continue
        if lifeline in select.select([lifeline, woken], [], [])[0] or set(os.read(woken, 1024)) != {signal.SIGCHLD}:
            return None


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
    serve(socket.socket(fileno=0))
