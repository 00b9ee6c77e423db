import getpass
import os
import resource
import subprocess
import sys

import psycopg
import pytest
from django.db import OperationalError, connection

from reviews.outages import explain_outage
from reviews.queries.verify import verify_ledger
from tests.cli import ROOT
from tests.desk import report, seen
from tests.hosts import Host
from tests.ops.shop import Shop


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_first_uses_at_the_same_moment_all_succeed(tmp_path, request, database):
    if database == "sqlite":
        hosts = [Host(tmp_path)] * 3
    else:
        url = request.getfixturevalue("postgresql").new_database()
        hosts = [Host(tmp_path / name, DATABASE_URL=url) for name in "abc"]
    started = [host.start("user", "reset", getpass.getuser()) for host in hosts]
    assert [("signs" in one.communicate()[1], one.returncode) for one in started] == [(True, 0)] * 3


@pytest.mark.parametrize("url", ["mysql://me:hunter2@127.0.0.1/x", "hunter2", "postgres://me:hunter2@127.0.0.1:port/x"])
def test_a_bad_address_is_refused_without_being_repeated(tmp_path, url):
    said = Host(tmp_path, DATABASE_URL=url)("verify", status=2).stderr
    assert "DATABASE_URL" in said and "hunter2" not in said


def test_another_projects_database_is_left_alone(tmp_path, postgresql):
    url, host = postgresql.new_database(), Host(tmp_path)
    host.env |= {"DATABASE_URL": url, "REVIEW_LEDGER_HOME": str(tmp_path / "home")}
    with psycopg.connect(url, autocommit=True) as other:
        assert "no ledger in the database that DATABASE_URL names" in host("verify", status=2).stderr
        other.execute("CREATE SCHEMA shop CREATE TABLE orders (id int)")
        said = host("token", "create", "ci", status=2).stderr
        assert "DATABASE_URL" in said and "shop.orders" in said
        assert other.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (0,)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("room", [0, 100_000, 350_000])
def test_a_review_that_runs_out_of_room_says_so_and_goes_on_once_there_is_some(cli, repo, room):
    Shop(cli, repo).let_go()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with cli.start("review", "--policy", "two", cwd=repo.path, preexec_fn=limit) as cramped:
        said = cramped.communicate()[1]
    assert cramped.returncode == 2 and "free some space" in said.lower() and "Traceback" not in said, said
    cli("verify")
    assert cli.json("review", "--policy", "two", cwd=repo.path)["outcome"] == "approved"


if connection.vendor == "sqlite":  # PostgreSQL cannot be given a size

    @pytest.mark.django_db(transaction=True)
    def test_a_full_database_keeps_no_half_of_a_report(desk):
        desk.say("a", report(*(seen(f"Fault {n}", detail="x" * 5_000) for n in range(300))))
        round = desk.open()
        with connection.cursor() as cursor:
            used = cursor.execute("PRAGMA page_count").fetchone()[0]
            cursor.execute(f"PRAGMA max_page_count = {used + 20}")
        with pytest.raises(OperationalError) as full:
            desk.run(round)
        connection.close()
        assert "disk may be full" in explain_outage(full.value)
        assert (verify_ledger(), round.assignments.get().report) == ([], None)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_output_to_a_full_disk_is_an_error(cli):
    with open("/dev/full", "w") as full, cli.start("verify", stdout=full) as command:
        assert "No space left" in command.communicate()[1]
    assert command.returncode == 2


def test_djangos_deployment_check_is_clean_behind_https(cli):
    (cli.home / "config.toml").write_text('public_url = "https://reviews.example.com"\n')
    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(check, env=cli.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
