import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from ledger import cli
from reviews.errors import Refusal

TIMEOUT = {"title": "call has no timeout", "path": "net.py", "line": 40}
HANGS = {"title": "request can hang forever, no timeout is set", "path": "net.py", "line": 41, "severity": "major"}
LOGGED = {"title": "token is logged", "path": "net.py", "line": 40, "severity": "blocker", "category": "security"}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(name, *findings, **fields):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"findings": findings, **fields}))
    return name


def run(*arguments):
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        cli.run(["join", *arguments])
    return out.getvalue(), err.getvalue()


def batch(*files):
    return json.loads(run("--json", *files)[0])


def test_json_is_ranked_and_names_every_source():
    files = [report("a.json", LOGGED, TIMEOUT), report("b.json", HANGS, reviewer="model")]
    first, second = batch(*files)["findings"]
    assert (first["id"], first["severity"], first["agreement"], first["alert"]) == ("F1", "blocker", 1, True)
    assert (second["id"], second["severity"], second["agreement"], second["line"]) == ("F2", "major", 2, 41)
    assert [(source["reviewer"], source["index"]) for source in second["sources"]] == [("model", 0), ("a", 1)]
    assert batch(*files) == batch(*reversed(files))


def test_text_shows_agreement_the_spread_and_who_found_nothing():
    out, _ = run(report("a.json", TIMEOUT), report("b.json", {**HANGS, "fix": "Pass timeout=5."}), report("c.json"))
    assert out.splitlines() == [
        "F1  major (down to minor)  2 of 3  net.py:41",
        "    b: request can hang forever, no timeout is set",
        "      Fix: Pass timeout=5.",
        "    + a (minor): call has no timeout [1 line away; both mention timeout]",
        "",
        "1 finding from 2 observations by 3 reviewers: 1 major.",
        "Nothing from c.",
    ]


def test_files_with_one_name_are_one_reviewer_and_lose_nothing():
    out, err = run("--json", report("x/report.json", TIMEOUT), report("y/report.json", HANGS))
    [finding] = [each for each in json.loads(out)["findings"] if each["severity"] == "major"]
    sources = [source for each in json.loads(out)["findings"] for source in each["sources"]]
    assert finding["agreement"] == 1
    assert sorted((source["file"], source["index"]) for source in sources) == [
        ("x/report.json", 0),
        ("y/report.json", 0),
    ]
    assert "count as one reviewer" in err


def test_the_same_report_twice_changes_nothing():
    file = report("a.json", TIMEOUT)
    assert batch(file, file) == batch(file)


@pytest.mark.parametrize("path", ["./src/net.py", "src\\net.py", "/ci/build/src/net.py", "C:\\ci\\src\\net.py"])
def test_spellings_of_one_path_join(path):
    files = report("a.json", {**TIMEOUT, "path": "src/net.py"}), report("b.json", {**HANGS, "path": path})
    assert [(each["path"], each["agreement"]) for each in batch(*files)["findings"]] == [("src/net.py", 2)]


def test_a_real_analyser_joins_a_person_and_suppressed_results_are_named():
    Path("net.py").write_text("import requests\n\nrequests.get('x')\n")
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=S113", "--output-format=sarif", "net.py"]
    sarif = json.loads(subprocess.run(ruff, capture_output=True).stdout)
    results = sarif["runs"][0]["results"]
    results.insert(0, {**results[0], "suppressions": [{"kind": "inSource"}]})
    Path("lint.sarif").write_text(json.dumps(sarif))
    found = batch("lint.sarif", report("person.json", {**HANGS, "line": 3}))
    [finding] = found["findings"]
    assert {(source["reviewer"], source["index"]) for source in finding["sources"]} == {("ruff", 1), ("person", 0)}
    assert [(each["reviewer"], each["index"]) for each in found["skipped"]] == [("ruff", 0)]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_reviewers_text_stays_inert(options):
    text = "a\x1b]0;title\x07\x9b2J\u202e\rb\nF9  blocker"
    finding = {"title": text, "detail": text, "path": text, "severity": "major"}
    out, _ = run(*options, report("a.json", finding, reviewer=text))
    assert all(line.isprintable() and not line.startswith("F9") for line in out.split("\n"))


def test_a_bad_file_is_refused_by_name():
    Path("cut.json").write_text('{"findings": [{"title": "a"}, {"ti')
    for name in ("cut.json", "absent.json"):
        with pytest.raises(Refusal, match=name):
            run(report("a.json", TIMEOUT), name)


def test_too_many_reviewers_are_refused_naming_the_limit(home):
    (home / "config.toml").write_text("[limits]\nreviewers = 1\n")
    with pytest.raises(Refusal, match=r"limits\.reviewers"):
        run(report("a.json"), report("b.json"))
