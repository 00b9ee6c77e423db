"""What goes wrong during a run. Each gives a false value where it found nothing to happen to."""

import os
import signal
import sqlite3
import time
from contextlib import closing, suppress

from django.db import connection

from tests.serving import Server, Service, descendants

_WORKERS = 4


class Mishaps:
    """Two groups of workers: one under `serve`, one under `worker`. Only their processes are ever signalled."""

    def __init__(self, site, chance):
        self.site, self.chance = site, chance
        self.server = Server(site.host("first"), "--workers", _WORKERS)
        self.worker = Service(site.host("second"), "worker", "--workers", _WORKERS, wait=False)
        self.started = [self.server, self.worker]

    def all(self):
        always = [self.kill_busy_worker, self.kill_idle_process, self.kill_cluster, self.kill_web_process]
        always += [self.restart_worker, self.deliver_twice, self.lose_the_queue]
        return [*always, self.crash_database if self.site.postgresql else self.hold_the_database] + (
            [self.crash_redis] if self.site.redis else []
        )

    def kill_busy_worker(self):
        return self._kill(self._cluster_members() & _holders())

    def kill_idle_process(self):
        """An idle worker, or the process that reads the queue, or the one that collects results."""
        return self._kill(self._cluster_members() - _holders())

    def kill_cluster(self):
        return self._kill(self._clusters())

    def kill_web_process(self):
        self.server.stop(signal.SIGKILL)
        self.server = Server(self.site.host("first"), "--workers", _WORKERS, port=self.server.url.rpartition(":")[2])
        self.started.append(self.server)
        return True

    def restart_worker(self):
        self.worker.wait_until_ready()
        self.worker.stop(self.chance.choice([signal.SIGTERM, signal.SIGKILL]))
        self.worker = Service(self.site.host("second"), "worker", "--workers", _WORKERS, wait=False)
        self.started.append(self.worker)
        return True

    def deliver_twice(self):
        """The tasks of the newest rounds, whether those are waiting, being worked on or over."""
        from django_q.tasks import async_task

        from reviews.actions.pipeline.waking import TASK
        from reviews.queries.rounds.queues import queue_of
        from reviews.queries.rounds.record import rounds

        newest = list(rounds().order_by("-id")[:12])
        return [async_task(TASK, round.pk, cluster=queue_of(round), save=False) for round in newest * 2]

    def lose_the_queue(self):
        from django_q.models import OrmQ

        for _ in range(200):
            self.site.redis.empty() if self.site.redis else OrmQ.objects.all().delete()
            time.sleep(0.005)
        return True

    def crash_database(self):
        connection.close()
        return self._crash(self.site.postgresql)

    def crash_redis(self):
        return self._crash(self.site.redis)

    def hold_the_database(self):
        """SQLite has no server to restart. The nearest thing is a writer that keeps its lock."""
        with closing(sqlite3.connect(self.site.host().home / "ledger.sqlite3", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(2)
        return True

    def stop(self):
        for service in self.started:
            service.stop()

    def _crash(self, server):
        server.crash()
        time.sleep(self.chance.uniform(0.2, 2))
        server.start()
        return True

    def _family(self):
        return descendants(self.server.process.pid) | descendants(self.worker.process.pid)

    def _clusters(self):
        family, parents = self._family(), {self.server.process.pid, self.worker.process.pid}
        return {pid for pid, parent in family.items() if parent in parents and pid in family.values()}

    def _cluster_members(self):
        clusters = self._clusters()
        return {pid for pid, parent in self._family().items() if parent in clusters}

    def _kill(self, pids):
        with suppress(ProcessLookupError, IndexError):
            os.kill(self.chance.choice(sorted(pids)), signal.SIGKILL)
            return True
        return False


def _holders():
    from reviews.models import Round

    holders = Round.objects.filter(state="running").exclude(holder="").values_list("holder", flat=True)
    return {int(holder.rpartition(":")[2]) for holder in holders}
