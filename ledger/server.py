"""The web server behind `serve`."""

import errno
import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from waitress.server import create_server

from reviews.api.waiting import LEND_THREAD
from reviews.config import load_config
from reviews.errors import Refusal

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


def web_server(listener: socket.socket, threads: int) -> Any:
    config, handler = load_config(), WSGIHandler()
    limits = config.limits
    lent, lending = 0, threading.Lock()

    def lend(more: int) -> None:
        nonlocal lent
        with lending:
            lent += more
            server.task_dispatcher.set_thread_count(threads + lent)

    @contextmanager
    def another_thread() -> Iterator[None]:
        """For as long as a request only waits, so that any number of those leave `threads` to serve the rest."""
        lend(1)
        try:
            yield
        finally:
            lend(-1)

    def application(environ: dict[str, Any], start_response: Any) -> Any:
        return handler(environ | {LEND_THREAD: another_thread}, start_response)

    proxy = {"trusted_proxy": config.trusted_proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    get_resolver().reverse_dict  # noqa: B018 - imports every page now, and not in the first request
    server: Any = create_server(
        application,
        sockets=[listener],
        threads=threads,
        connection_limit=max(500, 2 * (threads + limits.waiting_requests)),
        channel_request_lookahead=1,  # so that a waiting request learns that its caller has gone
        asyncore_use_poll=True,
        # JSON's escapes lengthen a diff. Below this, the ledger refuses in its own words, naming the limit.
        max_request_body_size=3 * max(limits.diff_bytes, limits.report_bytes) + 10_000_000,
        ident="review-ledger",
        **(proxy if config.trusted_proxy else {}),
    )
    return server
