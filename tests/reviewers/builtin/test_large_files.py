"""What keeps the builtins small must not change what they find."""

from dataclasses import replace

from reviews.config import Config
from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.python import ruff
from reviews.reviewers.scan import scan_change, texts
from reviews.rules.changes.diff import parse_diff
from reviews.rules.limits import Limits
from reviews.sources.batches import in_batches

UNDEFINED = {f"part{n}.py": f"print(missing_{n})\n" for n in range(7)}


def test_few_trees_are_kept_and_any_can_be_had_again(job_for, monkeypatch):
    monkeypatch.setattr("reviews.reviewers.builtin.source._OPEN_CHARACTERS", 1)
    sources = Change(job_for("correctness", UNDEFINED)).sources
    for _ in range(2):
        assert {source.path: source.tree.text.decode() for source in sources} == UNDEFINED
        assert sum("tree" in vars(source) for source in sources) == 3


def test_every_batch_of_files_is_linted_against_its_base(review, monkeypatch):
    monkeypatch.setattr(ruff, "_BATCH_CHARACTERS", 40)
    reply = review("correctness", UNDEFINED, {"part6.py": "print(missing_6)\nprint(1)\n"})
    assert reply.read == list(UNDEFINED)
    assert {seen.path: seen.absent_on_base for seen in reply.report.findings} == {
        path: path != "part6.py" for path in UNDEFINED
    }


def test_a_crowded_file_loses_only_ruffs_advice(review):
    table = "from prices import (\n" + "".join(f"    name_{n:020},\n" for n in range(500)) + ")\n"
    findings = review("clean_code", {"table.py": table, "plain.py": "import os\n"}).report.findings
    assert len(findings) == 501
    assert {(seen.path, seen.fix) for seen in findings} == {
        ("plain.py", "Remove unused import: `os`"),
        ("table.py", ""),
    }


def test_too_many_complaints_fail_the_reviewer(job_for):
    job = job_for("correctness", {"app.py": "print(missing)\n" * 3})
    reply = run_builtin(replace(job, config=Config(limits=Limits(report_observations=2))))
    assert reply.state == "failed" and "limits.report_observations" in reply.cause


def test_the_added_lines_of_a_very_long_file_are_still_scanned(job_for, monkeypatch):
    monkeypatch.setattr(texts, "MOST_LINES", 10)
    job = job_for(
        "security", {"a.txt": "a\n" * 20 + "<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic\n"}, {"a.txt": "a\n" * 20}
    )
    packet = job.packet
    report = scan_change(parse_diff(packet.diff), packet.files, job.git, packet.base, packet.head)
    assert [seen.line for seen in report.findings] == [21]


def test_batches_hold_each_file_that_is_small_enough(repo):
    files = {f"{n}.txt": b"a" for n in range(101)} | {"long.txt": b"a" * 250_000}
    head = repo.commit(files | {"too-long.txt": b"a" * 300_001})
    batches = in_batches(repo.git, head, ["absent.txt", "too-long.txt", *files], 300_000)
    assert sorted(file for batch in batches for file in batch.items()) == sorted(files.items())
