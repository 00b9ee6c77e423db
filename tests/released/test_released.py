"""What a release stored or printed opens, whole, in every later one.

Each folder here was made by the release that it is named after. Never edit or regenerate one.
"""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from reviews.formats.reports import read_report
from reviews.policies import load_policy
from reviews.rules.limits import Limits
from tests.released.interface import names

RELEASES = sorted(path for path in Path(__file__).parent.iterdir() if (path / "round.json").exists())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def stored_record(release):
    return json.loads((release / "round.json").read_text(encoding="utf-8"))


def assert_whole(cli, release):
    cli("verify", "--checkpoint", release / "checkpoints.txt", "--checkpoint", release / "round.json")
    record = stored_record(release)
    assert record.items() <= json.loads(cli("export", record["id"], "--format", "json").stdout).items()
    statuses = {finding["id"]: finding["status"] for finding in cli.json("seat", "show", "review/1")["findings"]}
    author = record["opening"]["authors"][-1]
    assert len(cli.json("report", "panels", "--since", "2020-01-01", "--author", author, "--rows", "rounds")) >= 2
    assert statuses == {"i1-F1": "accepted", "i1-F2": "open", "i1-F3": "settled"}


def test_its_ledger_opens_and_its_seat_goes_on(cli, release):
    (cli.home / "ledger.sqlite3").write_bytes(gzip.decompress((release / "ledger.sqlite3.gz").read_bytes()))
    assert_whole(cli, release)
    assert cli.json("triage", 3, "--accept")["outcome"] == "changes_requested"
    options = (
        "--repo",
        "shop",
        "--ticket",
        1,
        "--policy",
        release / "policy.toml",
        "--report",
        release / "report.json",
    )
    record = cli.json("review", release / "change.diff", *options, "--accept", status=1)
    assert (record["round"], [finding["id"] for finding in record["findings"]]) == (3, ["i1-F2"])
    cli("verify")


def test_its_backup_is_restored(cli, release):
    cli("restore", next(release.glob("backup*")))
    assert_whole(cli, release)


def test_its_record_verifies_and_replays_offline(cli, release):
    for export in ("round.json", "dossier.json", "range.json"):
        cli("verify", release / export)
    assert "changes" in cli("replay", release / "round.json").stdout


def test_its_other_exports_keep_their_shape(cli, release):
    (cli.home / "ledger.sqlite3").write_bytes(gzip.decompress((release / "ledger.sqlite3.gz").read_bytes()))
    then = list(csv.DictReader(io.StringIO((release / "round.csv").read_text(encoding="utf-8-sig"))))
    now = list(csv.DictReader(io.StringIO(cli("export", 2, "--format", "csv").stdout.removeprefix("\ufeff"))))
    assert then and all(old.items() <= new.items() for old, new in zip(then, now, strict=True))
    opening = (release / "round.md").read_text(encoding="utf-8").splitlines()[:2]
    assert cli("export", 2).stdout.splitlines()[:2] == opening
    dossier = json.loads(cli("export", "--dossier", "review/1", "--repo", "shop", "--format", "json").stdout)
    assert json.loads((release / "dossier.json").read_text(encoding="utf-8")).keys() <= dossier.keys()
    read_back = read_report((release / "round.sarif").read_text(encoding="utf-8"), Limits())
    assert [seen.title for seen in read_back.findings] == [one["title"] for one in stored_record(release)["findings"]]


def test_its_policy_means_the_same(release):
    policy = load_policy(str(release / "policy.toml")).model_dump(mode="json", exclude={"reviewers"})
    frozen = stored_record(release)["policy"]
    assert all(policy[key] == frozen[key] for key in ("triage", "max_rounds", "ci", "lenses"))


def test_its_commands_routes_and_keys_are_all_still_there(release):
    promised = set((release / "interface.txt").read_text(encoding="utf-8").splitlines())
    assert len(promised) > 500
    assert promised - set(names()) == set()
