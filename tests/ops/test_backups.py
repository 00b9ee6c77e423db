import json
import shutil
import zipfile

import pytest

from ledger.backups import own_migrations
from tests.cli import ROOT, Cli
from tests.hosts import Host
from tests.ops.shop import Shop
from tests.serving import Server

FINDING = {"title": "Café has no timeout \U0001f600", "path": "app.py", "line": 1, "severity": "major"}
REPORT = {"findings": [FINDING], "usage": {"input_tokens": 12, "output_tokens": 3, "cost": 0.1 + 0.2}}
LATER_MODELS = """
from django.db import models

Repository.add_to_class("motto", models.TextField(null=True))

class Note(models.Model):
    text = models.TextField()
"""
LATER_MIGRATION = """
from django.db import migrations, models

def note_each_repository(apps, editor):
    for repository in apps.get_model("reviews", "Repository").objects.all():
        apps.get_model("reviews", "Note").objects.create(text=repository.name)

class Migration(migrations.Migration):
    dependencies = [("reviews", "%s")]
    operations = [
        migrations.AddField("repository", "motto", models.TextField(null=True)),
        migrations.CreateModel("Note", [("id", models.BigAutoField(primary_key=True)), ("text", models.TextField())]),
        migrations.RunPython(note_each_repository),
    ]
"""


@pytest.fixture
def shop(cli, repo):
    return Shop(cli, repo)


@pytest.fixture
def empty(tmp_path_factory):
    return Cli(tmp_path_factory.mktemp("restored"), tmp_path_factory.getbasetemp())


@pytest.fixture
def later_release(tmp_path):
    """This source, with a migration that adds a column and a table, and fills that table in a way with no way back."""
    source = tmp_path / "later"
    for package in ("ledger", "reviews"):
        shutil.copytree(ROOT / package, source / package)
    with (source / "reviews/models/__init__.py").open("a") as models:
        models.write(LATER_MODELS)
    (source / "reviews/migrations/9999_later.py").write_text(LATER_MIGRATION % own_migrations()[-1])
    return source


def tables(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: [json.loads(line) for line in archive.read(name).splitlines()] for name in names}


def copy_with(backup, path, name, change):
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(path, "w") as copy:
        for member in {*source.namelist(), name}:
            content = source.read(member) if member in source.namelist() else b""
            copy.writestr(member, change(content) if member == name else content)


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
    assert moved.json("review", "--policy", "two", cwd=repo.path, status=3)["id"] == 2

    moved("backup", tmp_path / "3.zip")
    empty("restore", tmp_path / "3.zip")
    assert empty("export", 1, "--format", "json").stdout == cli("export", 1, "--format", "json").stdout


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_later_release_restores_it_and_not_the_other_way_round(
    cli, shop, repo, empty, later_release, request, database
):
    old, cut, new = (later_release / name for name in ("old.zip", "cut.zip", "new.zip"))
    shop.let_go()
    cli("review", "--policy", "two", cwd=repo.path)
    cli("backup", old)
    url = request.getfixturevalue("postgresql").new_database() if database == "postgresql" else ""
    later = Host(later_release / "home", PYTHONPATH=str(later_release), DATABASE_URL=url)

    copy_with(old, cut, "tables/reviews_entry.jsonl", lambda rows: b"")
    assert "Nothing was restored" in later("restore", cut, status=2).stderr
    assert "The ledger verifies" in later("restore", old).stdout
    assert later("export", 1, "--format", "json").stdout == cli("export", 1, "--format", "json").stdout
    assert later.json("review", "--policy", "two", "--ticket", 2, cwd=repo.path)["id"] == 2
    later("backup", new)
    assert tables(new)["tables/reviews_note.jsonl"] == [[1, "shop"]]
    assert "newer release" in empty("restore", new, status=2).stderr


def test_without_a_name_it_goes_to_the_data_folder_and_not_the_checkout(cli, repo):
    before = set(repo.path.iterdir())
    said = cli("backup", cwd=repo.path).stdout
    (backup,) = (cli.home / "backups").iterdir()
    assert str(backup) in said
    assert set(repo.path.iterdir()) == before


def test_a_round_that_was_running_at_the_backup_finishes_after_the_restore(cli, shop, empty, tmp_path):
    with Server(cli, "--workers", 1) as server:
        round = shop.open(server)
        shop.wait_until_half_done()
        cli("backup", f"{tmp_path}/new/")
    (backup,) = tmp_path.glob("new/review-ledger-*.zip")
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

    def refusal(name, change, status=2):
        copy_with(good, bad, name, change)
        done = empty("restore", bad, status=status)
        return done.stdout + done.stderr

    bad.write_bytes(good.read_bytes()[:-200])
    assert "damaged" in empty("restore", bad, status=2).stderr
    assert "0 rows of" in refusal("tables/reviews_entry.jsonl", lambda rows: b"")
    assert "not those of the release" in refusal("manifest.json", lambda text: text.replace(b"time_zone", b"zone"))
    assert "damaged" in refusal("tables/auth_user.jsonl", lambda rows: rows.replace(b"[2,", b"[99,"))
    assert "not a settings file" in refusal("settings/policies/../secret", lambda _: b"x")
    edited = refusal("tables/reviews_repository.jsonl", lambda rows: rows.replace(b'"shop"', b'"shed"'), status=1)
    assert "does not verify" in edited
