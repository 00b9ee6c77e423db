"""How a cluster takes tasks from django-q2's queues: only those that this host can run, only for an idle worker."""

import logging
import multiprocessing
import random
import time
from typing import Any

from django.db import connection, transaction
from django_q.brokers import Broker, get_broker
from django_q.conf import Conf
from django_q.models import OrmQ

from reviews.queries.rounds.queues import queues_here

log = logging.getLogger(__name__)
_LOOK_FOR_REPOSITORIES_EVERY = 0.5


class Intake(Broker):
    """A task leaves its queue for good when it is taken. If it is lost after that, the sweeper sends another."""

    def __init__(self, workers: int) -> None:
        super().__init__()
        self.idle = multiprocessing.Semaphore(workers)
        # Without locks, which a killed process would keep. Each has one writer.
        self.taken = multiprocessing.RawValue("q", 0)
        self.polled_at = multiprocessing.RawValue("d", 0.0)
        self.reaches_queue = multiprocessing.RawValue("b", False)
        self.closed = multiprocessing.RawValue("b", False)
        self._redis = None if Conf.ORM else get_broker().connection
        self._queues: list[str] = []
        self._queues_at = -_LOOK_FOR_REPOSITORIES_EVERY
        self._fault = ""

    def dequeue(self) -> list[tuple[None, Any]]:
        payloads = []
        if self.closed.value:
            time.sleep(1)
        elif self.idle.acquire(timeout=1):
            # One for each idle worker, since every take has to wait for its turn at the database.
            places = 1
            while self.idle.acquire(block=False):
                places += 1
            payloads = self._take_or_wait(places)
            for _ in range(places - len(payloads)):
                self.idle.release()
        self.polled_at.value = time.monotonic()
        self.taken.value += len(payloads)
        return [(None, payload) for payload in payloads]

    def fail(self, task_id: None) -> None:
        """Called for a task that was signed with another secret key."""
        log.error("A task was dropped. Give every host the same REVIEW_LEDGER_SECRET_KEY.")
        self.taken.value -= 1
        self.idle.release()

    def _take_or_wait(self, most: int) -> list[Any]:
        try:
            if time.monotonic() - self._queues_at > _LOOK_FOR_REPOSITORIES_EVERY:
                self._queues, self._queues_at = queues_here(), time.monotonic()
            payloads = self._from_redis(self._redis) if self._redis else self._from_database(most)
        except Exception as error:
            if self._fault != type(error).__name__:
                log.warning("The queue cannot be read: %s", str(error).strip().split("\n")[0])
            self._fault, self.reaches_queue.value = type(error).__name__, False
            connection.close()
            time.sleep(0.5)
            return []
        self._fault, self.reaches_queue.value = "", True
        return payloads

    def _from_database(self, most: int) -> list[Any]:
        here = set(self._queues)
        if not (queues := list(here.intersection(OrmQ.objects.values_list("key", flat=True).distinct()))):
            time.sleep(Conf.POLL)
            return []
        with transaction.atomic():
            mine = OrmQ.objects.filter(key__in=queues).order_by("id")
            tasks = dict(mine.select_for_update(skip_locked=True).values_list("id", "payload")[:most])
            OrmQ.objects.filter(pk__in=tasks).delete()
        return list(tasks.values())

    def _from_redis(self, redis: Any) -> list[Any]:
        # Redis serves the first list that has anything, so a fixed order would starve the last.
        keys = [f"django_q:{queue}:q" for queue in random.sample(self._queues, len(self._queues))]
        popped = redis.blpop(keys, _LOOK_FOR_REPOSITORIES_EVERY)
        return [popped[1]] if popped else []
