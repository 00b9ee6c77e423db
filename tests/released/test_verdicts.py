"""Verdicts that release 1.0.0 gave stay what they were, also where today's rules would decide otherwise.

The folder was made by that release. Never edit or regenerate it.
"""

import gzip
import json
from pathlib import Path

import pytest

from reviews.rules.deciding.replay import differences, replay
from reviews.rules.record.record import RoundRecord

RELEASE = Path(__file__).parent / "1.0.0-verdicts"
EXPORT = gzip.decompress((RELEASE / "range.json.gz").read_bytes())
EXPORTED = {record["id"]: record for record in json.loads(EXPORT)["rounds"]}
ROUNDS = {
    1: ("approved", "panel: a clean approval"),
    2: ("changes_requested", "panel: a major"),
    3: ("approved", "panel: a second round approves the fix"),
    4: ("changes_requested", "panel: overridden"),
    5: ("approved", "gate: a score drops a blocker"),
    6: ("commented", "gate: one major is commented"),
    7: ("approved", "gate: a score drops an authorization blocker"),
    8: ("approved", "unanimous: unfounded, with no place or test"),
    9: ("changes_requested", "unanimous: an escalation that a lead settled"),
    10: ("approved", "tiered: the gate finds a criterion met"),
    11: ("approved", "tiered: a must-fix accepted with no reason"),
    12: ("approved", "solo: a retag"),
    13: ("changes_requested", "panel: void"),
    14: ("approved", "panel: a vote to reject, with no finding"),
    15: ("approved", "gate: the check fails"),
    16: ("approved", "panel: criteria, and only analysers"),
    17: ("changes_requested", "panel: a major"),
    18: ("approved", "panel: a security major is lowered in round 2"),
    19: ("changes_requested", "panel: a blocker"),
    20: ("approved", "panel: withdrawn by a script"),
    21: ("approved", "panel: a pure rename of source"),
    22: ("escalated", "panel: a reviewer failed"),
    23: (None, "panel: a batch waits for triage"),
    24: ("changes_requested", "GitHub: changes requested"),
    25: ("approved", "GitHub: approved and merged"),
}
WAITING = 23


def assert_whole(cli):
    cli("verify", "--checkpoint", RELEASE / "checkpoints.txt", "--checkpoint", RELEASE / "approved.json")
    now = {
        record["id"]: record
        for record in json.loads(cli("export", "--since", "2020-01-01", "--format", "json").stdout)["rounds"]
    }
    assert now.keys() == ROUNDS.keys()
    for id, then in EXPORTED.items():
        # A round that still waits is not sealed, so its digest is worked out at each export.
        assert_kept(then | ({"digest": now[id]["digest"]} if id == WAITING else {}), now[id], f"round {id}")


def assert_kept(then, now, where):
    """A later release may add keys, at any depth."""
    if isinstance(then, dict):
        for key in then:
            assert_kept(then[key], now[key], f"{where}.{key}")
    elif isinstance(then, list):
        for at, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{where}[{at}]")
    else:
        assert then == now, where


def assert_all_replay(cli, *source):
    """But for the void round and the one that waits."""
    assert cli("replay", *source).stdout.split("Replayed")[1].split()[:6] == [
        "23",
        "Same",
        "outcome",
        "23",
        "Changed",
        "0",
    ]


@pytest.mark.parametrize("id", ROUNDS.keys() - {WAITING}, ids=lambda id: ROUNDS[id][1])
def test_an_exported_round_replays_to_its_stored_verdict(id):
    record = RoundRecord.model_validate(EXPORTED[id])
    assert (record.outcome, differences(record, replay(record))) == (ROUNDS[id][0], [])


def test_the_ledger_opens_replays_and_goes_on(cli):
    (cli.home / "ledger.sqlite3").write_bytes(gzip.decompress((RELEASE / "ledger.sqlite3.gz").read_bytes()))
    assert_whole(cli)
    assert_all_replay(cli, "--since", "2020-01-01")
    assert "acme/shop#101" in cli("github", "deliveries").stdout
    assert cli.json("triage", WAITING, "--accept")["outcome"] == "changes_requested"
    given = ("--policy", RELEASE / "policy.toml", "--report", RELEASE / "report.json")
    record = cli.json(
        "review", RELEASE / "change.diff", "--repo", "shop", "--ticket", 20, *given, "--again", "--accept", status=1
    )
    assert (record["round"], [finding["id"] for finding in record["findings"]]) == (2, ["i1-F1"])
    cli("verify", "--checkpoint", RELEASE / "checkpoints.txt")


def test_the_backup_is_restored(cli):
    cli("restore", RELEASE / "backup.zip")
    assert_whole(cli)


def test_the_exports_verify_and_replay_offline(cli):
    (cli.home / "range.json").write_bytes(EXPORT)
    for export in (cli.home / "range.json", RELEASE / "approved.json", RELEASE / "dossier.json"):
        cli("verify", export)
    assert_all_replay(cli, cli.home / "range.json")
