"""Rates, counted in this process over the last minute."""

import math
import threading
from collections import deque
from time import monotonic

from reviews.config import load_config
from reviews.errors import Throttled

_MINUTE = 60


class Throttle:
    def __init__(self, what: str, setting: str) -> None:
        self.what, self.setting = what, setting
        self._times: dict[str, deque[float]] = {}
        self._lock = threading.Lock()

    def count(self, key: str) -> None:
        """Refuses beyond the limit. A refused attempt is not counted, so waiting as told always helps."""
        limit, now = getattr(load_config().limits, self.setting), monotonic()
        with self._lock:
            times = self._times.get(key) or deque()
            while times and times[0] <= now - _MINUTE:
                times.popleft()
            if len(times) >= limit:
                raise Throttled(self.what, self.setting, limit, math.ceil(times[-limit] + _MINUTE - now))
            times.append(now)
            # Keys stay in the order of their last use, so the idle ones are at the front.
            self._times.pop(key, None)
            self._times[key] = times
            while (oldest := next(iter(self._times))) != key and self._times[oldest][-1] <= now - _MINUTE:
                del self._times[oldest]

    def refund(self, key: str) -> None:
        """The last attempt is not held against the key."""
        with self._lock:
            if len(times := self._times.get(key, deque())) > 1:
                times.pop()
            else:
                self._times.pop(key, None)

    def forget(self) -> None:
        self._times.clear()


requests = Throttle("requests", "requests_per_minute")
sign_ins = Throttle("attempts to sign in", "sign_ins_per_minute")
