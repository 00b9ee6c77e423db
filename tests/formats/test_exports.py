import csv
import io
import json
import os
from pathlib import Path

import jsonschema
import pytest

from reviews.formats.exports import many_records, record_schema
from reviews.formats.spreadsheet import csv_lines
from reviews.queries.exports import export_round
from reviews.reviewers.dispatch import read_reply
from reviews.rules.limits import Limits
from reviews.rules.record.record import RoundRecord
from tests.cli import ROOT
from tests.desk import report, seen

FINDINGS = [
    seen("The fetch call has no {0} timeout", 10, "blocker", end_line=11, evidence="fetch(10)", fix="Pass one."),
    seen("The token is logged", 30, "major", category="security", detail="Line one.\nLine two."),
    seen("The change has no test", None, "minor", path=None, category="tests"),
    seen("An old fault", 3, "major", path="café menu#1.py"),
    seen("An old nit", 20, "nit"),
]


def exported(desk, record, format):
    return "".join(export_round(desk.round(record), format).chunks)


@pytest.fixture
def record(desk):
    desk.say("a", report(*FINDINGS))
    return desk.review()


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs" / "round-record.schema.json").read_text())
    assert published == record_schema(), "review-ledger export --schema > docs/round-record.schema.json"


def test_json_fits_its_schema(desk, record):
    document = json.loads(exported(desk, record, "json"))
    jsonschema.validate(document, record_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"outcome": "fine"}, record_schema())


def test_sarif_reads_back_in(desk, record):
    again = read_reply(exported(desk, record, "sarif"), Limits()).report
    same = {"title", "detail", "evidence", "fix", "path", "line", "severity", "category"}
    kept = [finding for finding in record.findings if finding.disposition != "drop"]
    assert [one.model_dump(include=same) for one in again.findings] == [one.model_dump(include=same) for one in kept]
    assert (len(kept), [one.title for one in again.skipped]) == (4, ["An old nit"])


def test_a_review_that_did_not_happen_is_no_clean_run_and_no_empty_sheet(desk):
    desk.say("a", None)
    record = desk.review()
    assert read_reply(exported(desk, record, "sarif"), Limits()).state == "failed"
    (row,) = csv.DictReader(io.StringIO(exported(desk, record, "csv")))
    assert (row["outcome"], row["integrity"], row["id"]) == ("escalated", "not_run", "")


@pytest.mark.skipif(not os.environ.get("SARIF_SCHEMA"), reason="opt-in: SARIF_SCHEMA names the OASIS schema file")
def test_sarif_fits_the_standard(desk, record):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text())
    desk.push(line10="v10 = 0")
    desk.say("a", None)
    for one in (record, desk.review()):
        jsonschema.validate(json.loads(exported(desk, one, "sarif")), schema, format_checker=jsonschema.FormatChecker())


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", "x;=1+1", 'x",=1'])
def test_no_cell_becomes_a_formula(text):
    written = "".join(csv_lines(["a", "b"], [[text, -1]]))
    assert written.startswith("\ufeffa,b\r\n") and written.endswith(",-1\r\n")
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell != "-1" and cell.lstrip().startswith(tuple("=+-@＝"))]


@pytest.mark.parametrize("format", ["json", "md", "sarif", "csv"])
def test_an_export_writes_each_record_before_it_reads_the_next(format):
    read = []

    def documents():
        for number in range(50):
            read.append(number)
            yield RoundRecord(id=number, digest="").model_dump(mode="json")

    behind = [len(read) - written for written, _ in enumerate(many_records(documents(), format), 1)]
    assert len(read) == 50 and max(behind) <= 0
