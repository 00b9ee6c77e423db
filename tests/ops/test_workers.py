import os
import signal
import threading

import pytest

from ledger.serving.supervisor import repeat
from tests.hosts import Host
from tests.ops.shop import Shop
from tests.serving import Server, Service, descendants, eventually, is_alive


@pytest.fixture
def shop(cli, repo):
    return Shop(cli, repo)


def test_a_stopped_worker_hands_its_round_to_the_next_and_only_the_unfinished_reviewer_runs_again(cli, shop):
    with Server(cli, "--workers", 0) as server:
        with Service(cli, "worker", "--workers", 1) as first:
            round = shop.open(server)
            shop.wait_until_half_done()
            assert first.stop() == 0
            assert not is_alive(shop.runs("held")[0])
        shop.let_go()
        with Service(cli, "worker", "--workers", 1):
            assert shop.outcome(server, round) == "approved"
    assert (len(shop.runs("quick")), len(shop.runs("held"))) == (1, 2)
    assert first.log.count("\n") == 1
    assert not list(cli.scratch.iterdir())


def test_the_death_of_its_idle_neighbours_does_not_disturb_a_busy_worker(cli, shop, server):
    first = shop.open(server)
    (reviewer,) = eventually(lambda: shop.runs("held"))
    family = descendants(server.process.pid)
    busy = family[family[family[reviewer]]]  # above its watchdog and the process that forked that
    idle = [pid for pid, parent in family.items() if parent == family[busy] and pid != busy]
    assert len(idle) == 3
    for pid in idle:
        os.kill(pid, signal.SIGKILL)

    second = shop.open(server, ticket=2)
    eventually(lambda: len(shop.runs("held")) == 2)
    assert is_alive(reviewer)
    shop.let_go()
    assert [shop.outcome(server, round) for round in (first, second)] == ["approved"] * 2
    assert len(shop.runs("held")) == 2
    eventually(lambda: not is_alive(busy))


def test_a_killed_review_resumes_when_it_is_run_again(cli, shop, repo):
    with cli.start("review", "--policy", "two", cwd=repo.path) as killed:
        shop.wait_until_half_done()
        killed.kill()
    eventually(lambda: not is_alive(shop.runs("held")[0]))
    shop.let_go()
    record = cli.json("review", "--policy", "two", cwd=repo.path)
    assert (record["id"], record["outcome"]) == (1, "approved")
    assert (len(shop.runs("quick")), len(shop.runs("held"))) == (1, 2)
    assert not list(cli.scratch.iterdir())


def test_a_round_opened_while_redis_is_away_is_accepted_and_runs_when_it_is_back(cli, shop, redis):
    cli.env["REVIEW_LEDGER_REDIS_URL"] = redis.url
    shop.let_go()
    with Server(cli, "--workers", 1) as server:
        redis.crash()
        round = shop.open(server)
        eventually(lambda: server.get("/healthz").json() == {"ready": False, "database": True, "workers": False})
        redis.start()
        assert shop.outcome(server, round) == "approved"
        assert server.get("/healthz").ok


def test_a_reviewer_that_finishes_while_the_database_is_down_does_not_run_again(tmp_path, repo, postgresql):
    host = Host(tmp_path / "host", DATABASE_URL=postgresql.new_database())
    shop = Shop(host, repo)
    with Server(host, "--workers", 1) as server:
        round = shop.open(server)
        (reviewer,) = eventually(lambda: shop.runs("held"))
        postgresql.crash()
        try:
            shop.let_go()
            eventually(lambda: not is_alive(reviewer))
            assert server.get("/healthz").status_code == 503
            assert server.get(round, shop.token).json()["code"] == "database"
        finally:
            postgresql.start()
        assert shop.outcome(server, round) == "approved"
    assert len(shop.runs("held")) == 1
    assert "Traceback" not in server.log


def test_a_failing_chore_is_tried_again_and_logged_once(caplog):
    stop, tries = threading.Event(), []

    def deliver():
        tries.append(1)
        if len(tries) == 3:
            stop.set()
        raise ValueError("no route")

    thread = threading.Thread(target=repeat, args=(deliver, 0, stop))
    thread.start()
    thread.join()
    assert len(tries) == 3
    assert [(record.getMessage(), record.chore) for record in caplog.records] == [
        ("A chore failed: no route", "deliver")
    ]
