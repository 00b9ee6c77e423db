"""Every round is scanned, whoever reviews it, and what the scan recognises does not leave."""

import json

import pytest

from reviews.formats.proof import Export
from reviews.queries.exports import export_round
from tests.desk import audited, report, rules, seen
from tests.secrets.samples import TOKEN

VOTES = report(vote="merge")


@pytest.mark.parametrize("preset", ["panel", "gate", "unanimous", "solo"])
def test_a_token_blocks_under_any_policy_and_no_assessor_is_asked(desk, preset):
    desk.use(preset, "a", {"name": "scorer", "role": "scorer"}, {"name": "judge", "role": "adjudicator"})
    desk.say("a", VOTES)
    desk.push(line20=f"KEY = '{TOKEN}'")
    record = desk.review()
    assert (record.outcome, [(one.line, one.alert) for one in record.findings]) == ("changes_requested", [(20, True)])
    assert desk.runs("scorer") == desk.runs("judge") == 0


def test_a_token_that_a_later_commit_deletes_blocks_until_the_history_is_rewritten(desk):
    before = desk.repo.head
    desk.repo.commit({"key.py": f"KEY = '{TOKEN}'\n"})
    desk.repo.commit({"key.py": None})
    assert desk.review().outcome == "changes_requested"
    desk.repo.run("reset", "-q", "--hard", before)
    record = desk.review()
    assert (record.outcome, audited(record)) == ("approved", {"i1-F1": "accepted"})


def test_a_file_that_no_longer_parses_is_not_a_change_without_code(desk):
    desk.rebase({"pyproject.toml": "[project]\n"})
    desk.repo.run("reset", "-q", "--hard", "main")
    desk.repo.commit({"pyproject.toml": "[project\n"})
    assert rules(desk.review()) == ["features"]


def test_nothing_that_leaves_holds_the_token_and_the_export_still_verifies(desk):
    desk.push(f"Use {TOKEN}", line20=f"KEY = '{TOKEN}'")
    quoting = json.dumps(report(seen(f"{TOKEN} is hard-coded", 20, evidence=TOKEN), summary=f"I saw {TOKEN}"))
    desk.use("panel", "a", {"name": "b", "command": ["sh", "-c", f"echo {TOKEN} >&2; echo '{{\"findings\": []}}'"]})
    desk.say("a", quoting)
    round = desk.round(desk.review())
    exports = {format: "".join(export_round(round, format).chunks) for format in ("json", "md", "sarif", "csv")}
    assert not [format for format, text in exports.items() if TOKEN in text]
    assert TOKEN not in json.dumps(desk.packet("a")) + (desk.replies / "a" / "brief").read_text()
    assert Export(exports["json"]).problems() == []
