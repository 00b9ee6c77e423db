"""What `serve` and `worker` share."""

import signal
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from django.conf import settings

from ledger.logs import start_logging
from reviews.config import load_config
from reviews.errors import Refusal

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
        return int(text)

    return parse


def add_workers_option(parser: ArgumentParser, least: int) -> None:
    parser.add_argument(
        "--workers", type=whole_number(least, 500), default=4, metavar="N", help="rounds run at once (default: 4)"
    )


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
        import redis

        try:
            redis.from_url(url)
        except ValueError as error:
            raise Refusal("bad_environment", f"REVIEW_LEDGER_REDIS_URL cannot be used: {error}") from None
