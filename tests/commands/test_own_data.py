"""No default and no slip of the hand harms the operator's data."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ledger import cli as command_line
from ledger.cli.catalogue import COMMANDS, parser_of
from ledger.database import find_ledger
from reviews.errors import Refusal
from tests.cli import ROOT, Cli
from tests.hosts import Host

NEED_A_LEDGER = [
    *("verify", "backup", "backup x.zip --force", "show", "show 1", "export 1", "checkpoint", "report", "replay"),
    *("seat show review/1", "ticket show 1", "deferred", "repo", "token", "user", "webhook", "github", "triage 1"),
    *("redact --dry-run", "resolve review/1 i1-F1 addressed", "override 1 --reason x", "github poll"),
]


@pytest.mark.parametrize("words", NEED_A_LEDGER)
def test_a_mistyped_home_is_named_and_nothing_is_made(words, tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_HOME", str(tmp_path / "ledgre"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refusal, match=r"no ledger in .*ledgre\. Check REVIEW_LEDGER_HOME"):
        command_line.run(words.split())
    assert list(tmp_path.iterdir()) == []


def test_what_needs_no_ledger_works_without_making_one(shop, tmp_path):
    host = Host(tmp_path / "host", REVIEW_LEDGER_HOME=str(tmp_path / "none"))
    assert f"There is no ledger in {tmp_path / 'none'}" in host("doctor").stdout
    assert "correctness" in host("policy", "explain", shop.path).stdout
    assert not (tmp_path / "none").exists()


def test_no_command_imports_django_to_read_its_options():
    assert all(parser_of(name).description for name in COMMANDS)
    probe = "import sys, ledger.cli as c; c.run(['help']); sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], cwd=ROOT, capture_output=True).returncode == 0


@pytest.mark.parametrize("tables", [["orders"], ["django_migrations", "auth_user"], ["reviews_round"]])
def test_a_database_with_other_tables_is_refused_untouched(tables, tmp_path, monkeypatch):
    path = tmp_path / "app.db"
    with closing(sqlite3.connect(path)) as other:
        other.executescript("".join(f"CREATE TABLE {name} (id);" for name in tables))
    before = path.read_bytes(), path.stat().st_mode
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{path}")
    with pytest.raises(Refusal, match="DATABASE_URL names a database that holds other tables"):
        find_ledger(create=True)
    assert (path.read_bytes(), path.stat().st_mode) == before and list(tmp_path.iterdir()) == [path]


def test_files_are_private_in_a_folder_that_is_not(tmp_path):
    host = Host(tmp_path)
    tmp_path.chmod(0o755)
    host("repo", "add", "--name", "notes")
    host("backup")
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite3")) as reader:
        reader.execute("SELECT * FROM auth_user")
        files = [*tmp_path.glob("ledger.sqlite3*"), tmp_path / "secret", *tmp_path.glob("backups/*")]
        assert {file.name: file.stat().st_mode & 0o777 for file in files} == {file.name: 0o600 for file in files}
        assert tmp_path / "ledger.sqlite3-wal" in files
    (tmp_path / "ledger.sqlite3").chmod(0o644)
    assert f"Other users could open {tmp_path / 'ledger.sqlite3'}." in host("doctor", status=1).stdout
    host("doctor")


def test_a_backup_never_replaces_a_live_file(cli, tmp_path):
    cli("repo", "add", "--name", "notes")
    (tmp_path / "link.zip").symlink_to(cli.home / "ledger.sqlite3")
    os.link(shutil.copy(cli.home / "ledger.sqlite3", tmp_path / "another.db"), tmp_path / "hard.zip")
    own = [cli.home / name for name in ("ledger.sqlite3", "ledger.sqlite3-wal", "ledger.sqlite3-journal", "secret")]
    for path in (*own, "scratch/../config.toml", tmp_path / "link.zip", tmp_path / "hard.zip"):
        assert "belongs to a live database or to the ledger" in cli("backup", path, "--force", status=2).stderr
    cli("verify")


def test_a_backup_is_replaced_only_by_one_that_goes_on_from_it(cli, tmp_path, tmp_path_factory):
    nightly, other = tmp_path / "nightly.zip", Cli(tmp_path_factory.mktemp("other"), tmp_path_factory.getbasetemp())
    nightly.write_text("half of a backup")
    cli("repo", "add", "--name", "notes")
    cli("backup", nightly, "--force")
    cli("repo", "set", "--policy", "solo")
    cli("backup", nightly, "--force")
    good = nightly.read_bytes()

    assert "records that this ledger lacks" in other("backup", nightly, "--force", status=2).stderr
    other("repo", "add", "--name", "notes")
    other("repo", "set", "--policy", "gate")
    assert "records that this ledger lacks" in other("backup", nightly, "--force", status=2).stderr
    with closing(sqlite3.connect(cli.home / "ledger.sqlite3")) as database, database:
        database.execute("UPDATE reviews_repository SET policy = 'panel'")
    assert "does not verify" in cli("backup", nightly, "--force", status=2).stderr
    assert nightly.read_bytes() == good and list(tmp_path.iterdir()) == [nightly]
