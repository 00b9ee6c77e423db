"""What holds for every command, and for a ledger that nobody has set up."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.cli import ROOT
from tests.desk import CLEAN
from tests.hosts import Host


@pytest.mark.skipif(sys.platform != "linux", reason="opt-in: the user's data directory is named otherwise here")
def test_the_data_folder_is_the_users_own_with_no_default_secret_or_password(cli, tmp_path):
    user = Host(tmp_path, REVIEW_LEDGER_HOME="", XDG_DATA_HOME=str(tmp_path))
    token = user("token", "create", "ci", "--repo", "notes").stdout.strip()
    cli("show")
    folder = tmp_path / "review-ledger"
    assert folder.stat().st_mode & 0o077 == 0
    assert len((folder / "secret").read_text()) >= 50
    assert (folder / "secret").read_text() != (cli.home / "secret").read_text()
    with closing(sqlite3.connect(folder / "ledger.sqlite3")) as database:
        # Django marks with "!" an account that no password opens.
        accounts = database.execute("SELECT is_superuser, substr(password, 1, 1) FROM auth_user ORDER BY id")
        assert accounts.fetchall() == [(1, "!"), (0, "!")]
        assert token[-40:] not in "".join(database.iterdump())


def test_join_makes_no_data_folder(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(CLEAN))
    assert Host(tmp_path, REVIEW_LEDGER_HOME=str(tmp_path / "none")).json("join", "a.json")["findings"] == []
    assert not (tmp_path / "none").exists()


def test_manage_py_runs_the_same_commands_and_djangos_own(cli):
    for command, said in (("verify", "The ledger verifies"), ("showmigrations", "0001_initial")):
        assert said in subprocess.check_output([sys.executable, ROOT / "manage.py", command], env=cli.env, text=True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["join", "a.json", "--settings", "x"], "unrecognized arguments: --settings"),
        (["demo", "--traceback"], "unrecognized arguments: --traceback"),
        (["token", "create", "ci", "--every"], "unrecognized arguments: --every"),
        (["show", "--json"], "Give its id"),
    ],
)
def test_an_option_is_never_guessed_or_passed_over(cli, arguments, said):
    assert said in cli(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["report", "--repo", "caf\udce9"], "no repository named"),
        (["show", "--repo", "x" * 300], "name too long"),
        (["review", "~nobody-here/shop"], "~nobody-here/shop"),
        (["review", "--policy", "x" * 300], "name too long"),
        (["restore", "~nobody-here/a.zip"], "cannot be read"),
    ],
)
def test_a_path_that_cannot_be_one_is_refused(cli, arguments, said):
    assert said in cli(*arguments, status=2).stderr


def test_a_checkout_is_added_under_another_name(cli, shop):
    assert cli("repo", "add", shop.path, "--name", "store").stdout.split() == [
        "store",
        "policy",
        "panel",
        str(shop.path),
    ]


def test_a_refusal_names_the_option_that_mends_it(cli, shop):
    assert "--model openai:NAME" in cli("review", "--policy", "gate", status=2).stderr
