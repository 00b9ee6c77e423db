"""The web server behind `serve`."""

import errno
import ipaddress
import resource
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress.server import create_server

from reviews.api.http.waiting import LEND_THREAD
from reviews.config import load_config
from reviews.errors import Refusal

_OPEN_FILES = 8192
_HINTS = {
    errno.EADDRINUSE: "Something else is listening there. Stop it, or choose another port with --port (0 for any).",
    errno.EADDRNOTAVAIL: "That is not an address of this machine.",
    errno.EACCES: "Choose a port from 1024 up with --port.",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(addresses, key=lambda one: one[0] != socket.AF_INET)
        return socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = _HINTS.get(getattr(error, "errno", 0)) or f"{getattr(error, 'strerror', error)}."
        raise Refusal("cannot_listen", f"Cannot listen on {host}, port {port}. {cause}") from None


def answer_to(host: str, listener: socket.socket) -> str:
    """Lets the server be called by the names that `host` stands for, and gives its address."""
    bound, port = listener.getsockname()[:2]
    names = [host.strip("[]"), bound]
    if ipaddress.ip_address(bound).is_unspecified:
        names = [socket.gethostname(), *names]
        with suppress(OSError):
            for *_, canonical, address in socket.getaddrinfo(names[0], None, flags=socket.AI_CANONNAME):
                names += filter(None, [canonical, str(address[0])])
    names = [f"[{name}]" if ":" in name else name for name in names]
    settings.ALLOWED_HOSTS = list(dict.fromkeys([*settings.ALLOWED_HOSTS, *names]))
    return f"http://{names[0]}:{port}"


def proxy_address(name: str, family: socket.AddressFamily) -> str:
    """Waitress compares it, as text, with the address that a request comes from. A name would never match."""
    if name.strip() in ("", "*"):
        return name.strip()
    found: set[str] = set()
    with suppress(OSError, UnicodeError):
        found = {str(one[4][0]) for one in socket.getaddrinfo(name.strip(" []"), None, family)}
    if len(found) != 1:
        kind, example = ("IPv6", "::1") if family == socket.AF_INET6 else ("IPv4", "127.0.0.1")
        raise Refusal(
            "bad_config",
            f"trusted_proxy is '{name}', which does not stand for exactly one {kind} address."
            f" Give the address that the proxy's requests come from, with no port, such as {example}.",
        )
    return found.pop()


class WebServer:
    """Waitress, in a thread. A request that only waits has another thread take its place meanwhile."""

    def __init__(self, listener: socket.socket, threads: int) -> None:
        limits, proxy = load_config().limits, proxy_address(load_config().trusted_proxy, listener.family)
        self._django, self._threads, self._lock = WSGIHandler(), threads, threading.Lock()
        forwarded: Any = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
        self._waitress: Any = create_server(
            self._application,
            sockets=[listener],
            threads=threads,
            connection_limit=_open_files() // 2,
            asyncore_use_poll=True,
            channel_request_lookahead=1,  # so that a waiting request sees its caller leave
            # JSON's escapes lengthen a diff. Below this, the ledger refuses in its own words, naming the limit.
            max_request_body_size=3 * max(limits.diff_bytes, limits.report_bytes) + 10_000_000,
            recv_bytes=1 << 18,
            ident="review-ledger",
            **(forwarded if proxy else {}),
        )

    def __enter__(self) -> None:
        threading.Thread(target=self._waitress.run, name="web", daemon=True).start()

    def __exit__(self, *_: object) -> None:
        """Requests that are at work get a moment to finish."""
        self._waitress.accepting = False
        self._waitress.task_dispatcher.shutdown(timeout=2)

    def _application(self, environ: dict[str, Any], start_response: Any) -> Any:
        environ[LEND_THREAD] = self._lend_thread
        return self._django(environ, start_response)

    @contextmanager
    def _lend_thread(self) -> Iterator[None]:
        self._add_threads(1)
        try:
            yield
        finally:
            self._add_threads(-1)

    def _add_threads(self, count: int) -> None:
        with self._lock:
            self._threads += count
            self._waitress.task_dispatcher.set_thread_count(self._threads)


def _open_files() -> int:
    """Raises the limit where it may: the usual 256 or 1,024 is less than the callers that can be waiting."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted
