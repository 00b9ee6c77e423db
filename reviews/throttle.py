"""The API's rate of requests, counted in this process over the last minute."""

import math
import threading
from collections import deque
from time import monotonic

from reviews.config import load_config
from reviews.errors import Throttled

_MINUTE = 60


class Throttle:
    def __init__(self) -> None:
        self._times: dict[str, deque[float]] = {}
        self._lock = threading.Lock()

    def count(self, key: str) -> None:
        """Refuses beyond the limit. A refused attempt is not counted, so waiting as told always helps."""
        limit, now = load_config().limits.requests_per_minute, monotonic()
        with self._lock:
            times = self._times.get(key) or deque()
            while times and times[0] <= now - _MINUTE:
                times.popleft()
            if len(times) >= limit:
                raise Throttled("requests", "requests_per_minute", limit, math.ceil(times[-limit] + _MINUTE - now))
            times.append(now)
            # Keys stay in the order of their last use, so the idle ones are at the front.
            self._times.pop(key, None)
            self._times[key] = times
            while (oldest := next(iter(self._times))) != key and self._times[oldest][-1] <= now - _MINUTE:
                del self._times[oldest]

    def forget(self) -> None:
        self._times.clear()


requests = Throttle()
