"""A report that came in time counts, however long the database keeps it waiting."""

import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime

import pytest
from django.db import OperationalError, connection

from reviews.outages import patiently
from tests.hosts import Host, write_policy
from tests.ops.shop import Shop
from tests.serving import Server, eventually, is_alive

DEADLINE = 8  # seconds


@contextmanager
def locked(host):
    with closing(sqlite3.connect(host.home / "ledger.sqlite3", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        # As if it had been locked for longer than a lease lasts.
        other.execute("UPDATE reviews_round SET lease_until = '2020-01-01'")
        yield
        other.commit()


@contextmanager
def away(postgresql):
    postgresql.crash()
    try:
        yield
    finally:
        postgresql.start()


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_reports_outlast_an_outage_beyond_their_deadline(request, tmp_path, repo, database):
    postgresql = request.getfixturevalue("postgresql") if database == "postgresql" else None
    host = Host(tmp_path / "host", **({"DATABASE_URL": postgresql.new_database()} if postgresql else {}))
    shop = Shop(host, repo)
    reviewers = [shop.reviewer("held"), shop.reviewer("later"), {"name": "far", "remote": "bot"}]
    write_policy(host, "two", *(one | {"timeout": DEADLINE} for one in reviewers))
    with Server(host, "--workers", 1) as server, ThreadPoolExecutor() as bot:
        round = shop.open(server)
        eventually(lambda: shop.runs("held") and shop.runs("later"))
        assignments = server.get(round, shop.token).json()["assignments"]
        (far,) = (one["id"] for one in assignments if one["reviewer"] == "far")
        last_deadline = max(datetime.fromisoformat(one["deadline"]).timestamp() for one in assignments)
        with away(postgresql) if postgresql else locked(host):
            put = bot.submit(
                server.request, "PUT", f"/api/v1/assignments/{far}/report/", shop.token, json={"findings": []}
            )
            for name in ("held", "later"):
                shop.let_go(name)
                eventually(lambda name=name: not is_alive(shop.runs(name)[0]))
            time.sleep(last_deadline + 1 - time.time())
            # The worker is to be back at the database before the request that holds the bot's report.
            server.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        server.process.send_signal(signal.SIGCONT)
        assert put.result().status_code == 200, put.result().text
        record = server.get(f"{round}?wait=90", shop.token).json()
    assert (record["outcome"], [one["state"] for one in record["assignments"]]) == ("approved", ["reported"] * 3)
    assert all(one["usage"]["seconds"] < DEADLINE for one in record["assignments"])
    assert len(shop.runs("held")) == len(shop.runs("later")) == 1
    assert "Traceback" not in server.log


@pytest.mark.parametrize(("fault", "tries"), [("database is locked", 2), ("database or disk is full", 1)])
def test_sqlite_is_waited_for_only_while_it_is_locked(monkeypatch, fault, tries):
    monkeypatch.setattr(connection, "vendor", "sqlite")
    faults, made = [OperationalError(fault), KeyError()], []

    def step():
        made.append(faults.pop(0))
        raise made[-1]

    with pytest.raises((OperationalError, KeyError)):
        patiently(step)
    assert len(made) == tries
