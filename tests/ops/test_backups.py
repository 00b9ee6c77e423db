import json
import zipfile

import pytest

from tests.cli import Cli
from tests.hosts import Host
from tests.ops.shop import Shop
from tests.serving import Server

FINDING = {"title": "Café has no timeout \U0001f600", "path": "app.py", "line": 1, "severity": "major"}
REPORT = {"findings": [FINDING], "usage": {"input_tokens": 12, "output_tokens": 3, "cost": 0.1 + 0.2}}


@pytest.fixture
def shop(cli, repo):
    return Shop(cli, repo)


@pytest.fixture
def empty(tmp_path_factory):
    return Cli(tmp_path_factory.mktemp("restored"), tmp_path_factory.getbasetemp())


def tables(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def test_a_ledger_goes_to_postgresql_and_back_unchanged(cli, shop, repo, empty, postgresql, tmp_path):
    shop.let_go()
    (tmp_path / "r.json").write_text(json.dumps(REPORT))
    cli("review", "--policy", "two", "--report", tmp_path / "r.json", cwd=repo.path, status=1)
    cli("backup", tmp_path / "1.zip")
    assert (tmp_path / "1.zip").stat().st_mode & 0o077 == 0

    moved = Host(tmp_path / "moved", DATABASE_URL=postgresql.new_database())
    assert "The ledger verifies" in moved("restore", tmp_path / "1.zip").stdout
    moved("backup", tmp_path / "2.zip")
    assert tables(tmp_path / "2.zip") == tables(tmp_path / "1.zip")
    assert moved.json("review", "--policy", "two", "--ticket", 2, cwd=repo.path)["id"] == 2

    moved("backup", tmp_path / "3.zip")
    empty("restore", tmp_path / "3.zip")
    assert empty("export", 1, "--format", "json").stdout == cli("export", 1, "--format", "json").stdout


def test_a_round_that_was_running_at_the_backup_finishes_after_the_restore(cli, shop, empty, tmp_path):
    with Server(cli, "--workers", 1) as server:
        round = shop.open(server)
        shop.wait_until_half_done()
        cli("backup", tmp_path)
    (backup,) = tmp_path.glob("review-ledger-*.zip")
    empty("restore", backup)
    shop.let_go()
    with Server(empty, "--workers", 1) as server:
        assert shop.outcome(server, round) == "approved"
    assert len(shop.runs("quick")) == 1


def test_nothing_is_overwritten_and_a_bad_backup_restores_nothing(cli, shop, empty, tmp_path):
    good, bad = tmp_path / "good.zip", tmp_path / "bad.zip"
    cli("backup", good)
    assert "exists" in cli("backup", good, status=2).stderr
    assert "never overwrites" in cli("restore", good, status=2).stderr

    def refusal(name=None, change=None, status=2):
        with zipfile.ZipFile(good) as source, zipfile.ZipFile(bad, "w") as copy:
            for member in {*source.namelist(), name}:
                content = source.read(member) if member in source.namelist() else b""
                copy.writestr(member, change(content) if member == name else content)
        done = empty("restore", bad, status=status)
        return done.stdout + done.stderr

    bad.write_bytes(good.read_bytes()[:-200])
    assert "damaged" in empty("restore", bad, status=2).stderr
    assert "0 rows of" in refusal("tables/reviews_entry.jsonl", lambda rows: b"")
    assert "with that release" in refusal("manifest.json", lambda text: text.replace(b"0001_", b"0002_"))
    assert "not a settings file" in refusal("settings/policies/../secret", lambda _: b"x")
    edited = refusal("tables/reviews_repository.jsonl", lambda rows: rows.replace(b'"shop"', b'"shed"'), status=1)
    assert "does not verify" in edited
