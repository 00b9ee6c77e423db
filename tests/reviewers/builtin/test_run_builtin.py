import json
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from reviews.config import Config
from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.builtin.python import ruff
from reviews.reviewers.job import Job
from reviews.rules.limits import Limits
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import FindingBrief, Packet
from reviews.rules.record.report import Report
from tests.repos import packet_for

BUILTINS = ["security", "correctness", "ghost_tests", "clean_code"]
FAULTY = {"app.py": "import os\neval(missing)\n", "test_app.py": "def test_a():\n    pass\n"}
CONFLICT = "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic\n"


def job_in(repo, builtin, base, head):
    return Job(
        Reviewer(name=builtin, builtin=builtin), packet_for(repo.git, base, head), repo.git, time.monotonic() + 60
    )


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def fake_ruff(tmp_path, monkeypatch):
    def install(script):
        program = tmp_path / "ruff"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setattr(ruff, "find_ruff_bin", lambda: str(program))

    return install


def test_the_four_run_at_once_on_commits_alone_and_leave_nothing(repo, scratch):
    job = job_in(repo, "security", repo.commit(), repo.commit(FAULTY))
    repo.write({"app.py": "uncommitted = (\n"})
    jobs = [replace(job, reviewer=Reviewer(name=name, builtin=name)) for name in BUILTINS]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(run_builtin, jobs))
    rules = [[seen.rule for seen in reply.report.findings] for reply in replies]
    assert rules == [["S307"], ["F821"], ["no-assertion"], ["F401"]]
    assert all(reply.report.analyser for reply in replies)
    assert all(Report(**json.loads(reply.raw)).findings == reply.report.findings for reply in replies)
    assert not list(scratch.iterdir())
    assert repo.run("status", "--short") == "M app.py"


def test_a_first_commit_is_compared_with_the_empty_tree(repo):
    reply = run_builtin(job_in(repo, "clean_code", repo.git.empty_tree(), repo.commit(FAULTY)))
    assert [seen.rule for seen in reply.report.findings] == ["F401"]


def test_read_lists_known_languages_deleted_files_and_earlier_findings(review):
    base = {"old.py": "x = 1\n", "old.go": "package a\n", "same.py": "print(missing)\n"}
    head = {"old.py": None, "old.go": None, "new.py": "", "new.js": "let x\n", "logo.png": b"\x89PNG\0\0"}
    prior = [FindingBrief(id="i1-F1", title="", path=path) for path in ("same.py", "vanished.py")]
    reply = review("correctness", head, base, prior_findings=prior)
    assert reply.read == ["new.js", "new.py", "old.go", "old.py", "same.py", "vanished.py"]
    assert [(seen.path, seen.absent_on_base) for seen in reply.report.findings] == [("same.py", False)]


@pytest.mark.parametrize(
    "saved",
    [
        "# é\r\nx = 1\r\nprint(missing)\r\n".encode(),
        "# é\nx = 1\nprint(missing)".encode("utf-8-sig"),
        "# é\nx = 1\nprint(missing)\n".encode("utf-16"),
        "# é\nx = 1\nprint(missing)\n".encode("cp1252"),
        b"# a\rx = 0\n\x0cx = 1\nprint(missing)\n",
    ],
)
def test_line_numbers_are_gits_however_the_file_was_saved(review, saved):
    [seen] = review("correctness", {"café menu.PY": saved}).report.findings
    assert (seen.path, seen.line, seen.rule) == ("café menu.PY", 3, "F821")


def test_a_symbolic_link_is_not_followed(repo, tmp_path):
    (tmp_path / "outside.py").write_text("print(missing)\n")
    base = repo.commit()
    os.symlink(tmp_path / "outside.py", repo.path / "link.py")
    job = job_in(repo, "correctness", base, repo.commit())
    reply = run_builtin(job)
    assert [file.path for file in job.packet.files] == ["link.py"]
    assert (reply.read, reply.report.findings) == ([], [])


def test_a_document_and_a_bare_diff_are_not_read(job_for):
    job = job_for("correctness", {"app.py": "print(missing)\n"})
    document = replace(job, git=None, packet=Packet(), documents={"plan.md": "# Plan\n"})
    for reply in map(run_builtin, [document, replace(job, git=None)]):
        assert (reply.report.findings, reply.read) == ([], [])


@pytest.mark.parametrize("builtin", ["security", "correctness", "clean_code"])
@pytest.mark.parametrize(
    "script",
    [
        "kill -SEGV $$",
        "echo prose",
        "echo '[]'; exit 2",
        "true",
        "echo '[]'; echo 'warning: Failed to lint app.py' >&2",
        """printf '[{"filename": "%s/app.py", "code": "E902", "message": "Permission denied"}]' "$(pwd -P)" """,
    ],
)
def test_a_broken_ruff_is_a_failure_and_never_a_clean_report(job_for, fake_ruff, scratch, builtin, script):
    fake_ruff(script)
    reply = run_builtin(job_for(builtin, FAULTY, {"ruff.toml": ""}))
    assert (reply.state, reply.report, reply.read) == ("failed", None, [])
    assert reply.cause.startswith("ruff failed")
    assert not list(scratch.iterdir())


def test_more_observations_than_the_limit_are_a_failure_and_not_a_shorter_report(job_for):
    job = job_for("security", {"app.py": "eval(a)\neval(b)\n"})
    reply = run_builtin(replace(job, config=Config(limits=Limits(report_observations=1))))
    assert (reply.state, "limits.report_observations" in reply.cause) == ("failed", True)


def test_an_unknown_head_is_a_failure(job_for):
    job = job_for("security", FAULTY)
    assert run_builtin(replace(job, packet=job.packet.model_copy(update={"head": "1" * 40}))).state == "failed"


def test_a_hanging_ruff_ends_at_the_deadline(job_for, fake_ruff, scratch):
    fake_ruff("exec sleep 600")
    reply = run_builtin(replace(job_for("security", FAULTY), deadline=time.monotonic() + 0.5))
    assert (reply.state, reply.report) == ("missing", None)
    assert not list(scratch.iterdir())


def test_a_hanging_ruff_ends_when_the_round_stops(job_for, fake_ruff, scratch):
    fake_ruff("exec sleep 600")
    job = job_for("security", FAULTY)
    threading.Timer(0.3, job.stop.set).start()
    assert "stopped" in run_builtin(job).cause
    assert not list(scratch.iterdir())
