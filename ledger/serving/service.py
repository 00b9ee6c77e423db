"""What `serve` and `worker` run."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from ledger.logs import start_logging
from ledger.probes import READINESS
from ledger.serving.server import WebServer, answer_to, listen
from ledger.serving.supervisor import Supervisor
from reviews.actions.admin.local_user import local_user
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.web.sign_in import one_time_link_path
from reviews.workers.chores import CHORES

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(host: str, port: int, workers: int, threads: int, ready: Callable[[str, str], None]) -> None:
    """`ready` is given the address, and a link that signs in once if no administrator has a password."""
    service = Service()
    with ExitStack() as stack:
        listener = listen(host, port)
        address = answer_to(host, listener)
        web = WebServer(listener, threads)
        if workers:
            READINESS["workers"] = stack.enter_context(Supervisor(workers, CHORES)).is_ready
        stack.enter_context(web)
        path = _sign_in_path()
        connection.close()
        if service.wait(until=READINESS.get("workers", lambda: True)):
            ready(address, path and (load_config().public_url or address) + path)
            service.wait()


def work(workers: int, ready: Callable[[], None]) -> None:
    service = Service()
    connection.close()
    with Supervisor(workers, CHORES) as supervisor:
        if service.wait(until=supervisor.is_ready):
            ready()
            service.wait()


class Service:
    """Runs until a signal comes. A second signal ends the process at once, and its workers with it."""

    def __init__(self) -> None:
        load_config()
        start_logging()
        _check_redis_address()
        self._stopping = False
        # One that is ignored stays so, as under nohup.
        self._signals = [n for n in _SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
        for number in self._signals:
            signal.signal(number, self._stop)

    def wait(self, until: Callable[[], bool] = lambda: False) -> bool:
        """False if a signal came first."""
        while not (self._stopping or until()):
            time.sleep(0.05)
        return not self._stopping

    def _stop(self, *_: object) -> None:
        self._stopping = True
        for number in self._signals:
            signal.signal(number, signal.SIG_DFL)


def _check_redis_address() -> None:
    if url := settings.Q_CLUSTER.get("redis"):
        try:
            import redis

            redis.from_url(url)
        except ImportError:
            raise Refusal(
                "bad_environment",
                "REVIEW_LEDGER_REDIS_URL is set, and Redis's client is not installed."
                " Install review-ledger[redis], or unset the variable to keep the queue in the database.",
            ) from None
        except ValueError as error:
            raise Refusal("bad_environment", f"REVIEW_LEDGER_REDIS_URL cannot be used: {error}") from None


def _sign_in_path() -> str:
    if any(user.has_usable_password() for user in User.objects.filter(is_superuser=True, is_active=True)):
        return ""
    return one_time_link_path(local_user())
