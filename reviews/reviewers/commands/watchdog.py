"""The parent of one command at a time, which ends it and all it started, however the ledger's own process ends.

Run as a script, with the standard library alone. Its standard input is a socket, and it forks a watchdog for each byte
that comes with these descriptors: the watchdog's own socket; a file with the command, its folder and its environment;
the lifeline; the status pipe; the command's three streams; and any that are only to be held open. A watchdog's next
command comes on its own socket, in the same way.

A byte or the end of the lifeline means stop. On the status pipe a watchdog writes `watchdog N` and `pid N`, then
`exit N`; or `error CAUSE`. Then, if it will take another command, `idle yes`.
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
_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)

try:
    import ctypes

    _prctl = ctypes.CDLL(None).prctl
except (ImportError, OSError, AttributeError):
    _prctl = None  # type: ignore[assignment]


def serve(line: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := _receive(line):
        try:
            if not os.fork():
                try:
                    os.dup2(1, line.fileno())  # closed, without leaving its number free
                    _watch_in_turn(socket.socket(fileno=descriptors[0]), descriptors[1:])
                finally:
                    os._exit(0)
        except OSError as error:
            _tell(descriptors[3], f"error {error.strerror}")
        for descriptor in descriptors:
            os.close(descriptor)


def _receive(line: socket.socket) -> list[int]:
    descriptors = socket.recv_fds(line, 1, _MOST_DESCRIPTORS)[1]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return descriptors


def _watch_in_turn(line: socket.socket, descriptors: list[int]) -> None:
    os.setsid()
    # On Linux, a process that leaves the group (`setsid`, a daemon) then becomes our child instead of init's.
    if _prctl:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while descriptors:
        for number in _ENDING_SIGNALS:
            signal.signal(number, lambda *_: None)
        by_itself = _watch(descriptors, woken)
        for number in _ENDING_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signalled = select.select([woken], [], [], 0)[0] and _told_to_end(woken)
        if not by_itself or signalled or _has_children():
            return
        os.chdir("/")
        _tell(descriptors[2], "idle yes")
        for descriptor in descriptors:
            os.close(descriptor)
        descriptors = _receive(line)


def _watch(descriptors: list[int], woken: int) -> bool:
    """Whether the command ran and ended by itself."""
    order, lifeline, status, *streams = descriptors[:6]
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
        return False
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
    return code is not None


def _wait(pid: int, lifeline: int, woken: int) -> int | None:
    """The command's exit code, or None when told to stop."""
    while True:
        ended, state = os.waitpid(-1, os.WNOHANG)
        if ended == pid:
            return os.waitstatus_to_exitcode(state)
        if ended:
            continue
        if lifeline in select.select([lifeline, woken], [], [])[0] or _told_to_end(woken):
            return None


def _told_to_end(woken: int) -> bool:
    return set(os.read(woken, 1024)) != {signal.SIGCHLD}


def _has_children() -> bool:
    """Such as one that we may not signal."""
    with contextlib.suppress(ChildProcessError):
        return bool(os.waitpid(-1, os.WNOHANG))
    return False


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
