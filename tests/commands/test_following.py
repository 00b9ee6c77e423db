import json

import pytest

from tests.desk import OTHER, numbered, report, seen


@pytest.fixture
def review(cli, repo, tmp_path):
    repo.commit({"app.py": numbered(60)})
    repo.branch("change")
    repo.commit({"app.py": numbered(60, line10="a = 1", line30="b = 2", line50="c = 3")})
    cli.cwd = repo.path
    findings = [seen(), seen(OTHER, 30), seen("Money is summed as floats", 50)]
    (tmp_path / "lint.json").write_text(json.dumps(report(*findings)))
    return lambda *more, **options: cli.json("review", "--report", tmp_path / "lint.json", *more, **options)


def test_from_triage_to_the_end_of_each_finding(cli, repo, review):
    review("--ticket", 12, status=3)
    assert "needs a reason" in cli("triage", 1, "--set", "i1-F1=drop", status=2).stderr
    cli("triage", 1, "--set", "i1-F1=ticket", "--set", "i1-F2=drop", "--set", "i1-F3=defer", "--reason", "Later")
    printed = cli("finding", "review/12", "I1-f1", "--owner", "ana", "--due", "2020-01-01").stdout
    assert "ana (no account, so in no inbox)" in printed and "days late" in printed and "gave it to ana" in printed
    assert "as i0-F1" in cli("deferred", "promote", "review/12", "i1-F3", "--ticket", 40).stdout
    assert cli.json("finding", "review/40", "i0-F1")["also_on"] == ["review/12 i1-F3"]
    assert "round 1 is now stale" in cli("reopen", "review/12", "i1-F2", "--reason", "It matters").stdout
    assert review(status=1)["revision_request"] == ["i1-F2"]

    fix = repo.commit({"app.py": numbered(60, line30="b = 2")})
    closing = ("resolve", "review/12", "i1-F1", "addressed", "--revision", fix)
    cli.env["REVIEW_LEDGER_AGENT"] = "helper"
    assert "stays open" in cli(*closing).stdout
    assert "Only a person" in cli("note", "review/12", "i1-F1", "Done", status=2).stderr
    del cli.env["REVIEW_LEDGER_AGENT"]
    assert "closes it" in cli(*closing).stdout
    rows = cli.json("report", "backlog", "--rows", "open")
    assert [row["finding"] for row in rows] == ["shop review/40 i0-F1", "shop review/12 i1-F2"]
    cli("verify")
