"""What an export says is so, and it holds all that still blocks."""

import csv
import io
import json

import pytest

from reviews.formats.proof import Export
from reviews.queries.exports import export_dossier, export_round
from reviews.rules.record import phrases
from reviews.rules.record.sealing import content_digest
from tests.desk import answers, report, seen


def exported(desk, record, format):
    return "".join(export_round(desk.round(record), format).chunks)


def with_digest(document):
    return json.dumps(document | {"digest": content_digest(document, [one["digest"] for one in document["rounds"]])})


@pytest.fixture
def blocked(desk):
    desk.say("a", report(seen(severity="blocker", category="security")))
    return desk.review()


def test_a_record_that_is_dressed_up_as_an_export_of_rounds_fails(desk, blocked):
    true = json.loads(exported(desk, blocked, "json"))
    for rounds in ([], [true]):
        forged = with_digest(true | {"outcome": "approved", "rounds": rounds})
        assert [problem.code for problem in Export(forged).problems()] == ["export_changed"]


@pytest.mark.parametrize(
    "forge",
    [
        lambda dossier: dossier["verdicts"][0].update(outcome="approved"),
        lambda dossier: dossier["findings"][0].update(severity="nit"),
        lambda dossier: dossier["findings"].clear(),
    ],
)
def test_a_dossiers_overview_is_held_to_its_rounds(desk, blocked, forge):
    dossier = json.loads("".join(export_dossier(desk.seat, "json").chunks))
    assert Export(with_digest(dossier)).problems() == []
    forge(dossier)
    assert "overview" in str(Export(with_digest(dossier)).problems()[0])


def test_a_blocker_that_the_audit_refuses_is_in_every_export(desk, blocked):
    desk.push(line30="v30 = 0")
    desk.say("a", report(audit=answers(i1_F1=False)))
    record = desk.review()
    (result,) = json.loads(exported(desk, record, "sarif"))["runs"][0]["results"]
    (row,) = csv.DictReader(io.StringIO(exported(desk, record, "csv")))
    assert (result["properties"]["security-severity"], row["id"], row["alert"]) == ("9.5", "i1-F1", "yes")
    assert "None" not in exported(desk, record, "md")


def test_costs_without_tokens_are_summed_without_a_caveat(desk):
    desk.use("panel", "a", "b")
    for name in "ab":
        desk.say(name, report(usage={"cost": 0.25}))
    assert phrases.usage(desk.review().telemetry).endswith("tokens unknown, cost 0.5000")
