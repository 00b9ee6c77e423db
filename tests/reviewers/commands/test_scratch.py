import os
from dataclasses import replace

import pytest

from reviews.reviewers.commands.command import run_command
from reviews.reviewers.commands.scratch import scratch_copy
from reviews.rules.record.packet import Packet
from reviews.sources.git import Git
from tests.repos import Repo
from tests.shell_jobs import CLEAN, shell_job


def printed(job, script):
    with scratch_copy(job) as runner:
        finished = runner.run(["sh", "-ec", script], 10_000, as_log=True)
    assert finished.code == 0, finished.output
    return finished.output.splitlines()


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_copy_has_history_and_the_source_is_untouched(two_commits):
    two_commits.write({"app.py": "uncommitted\n", "untracked": ""})
    before = snapshot(two_commits.path)
    script = "cat app.py; ls; git log --format=%s; git diff --name-only base; git remote; git status --short"
    vandal = "echo x > app.py; git commit -qam x; git branch -qD base; git gc -q --prune=now; mkdir -p r/o; chmod 0 r"
    assert printed(shell_job(two_commits, ""), f"{script}; {vandal}") == [
        "a = 2",
        "app.py",
        "Second",
        "First",
        "app.py",
    ]
    assert snapshot(two_commits.path) == before


@pytest.mark.parametrize(("option", "log"), [("--bare", ["Second", "First"]), ("--depth=1", ["Second"])])
def test_bare_and_shallow_clones(two_commits, tmp_path, option, log):
    two_commits.run("clone", "-q", option, two_commits.path.as_uri(), str(tmp_path / "clone"))
    job = shell_job(two_commits, "", job={"git": Git(tmp_path / "clone")})
    assert printed(job, "git log --format=%s; cat app.py") == [*log, "a = 2"]


def test_a_repository_of_sha256_objects(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repo = Repo(tmp_path / "long ids")
    repo.commit({"app.py": "a = 1\n"})
    head = repo.commit({"app.py": "a = 2\n"})
    assert len(head) == 64
    assert printed(shell_job(repo, ""), "git rev-parse HEAD; git status --short; cat app.py") == [head, "a = 2"]


def test_a_folder_inside_a_linked_worktree(two_commits, tmp_path):
    two_commits.run("worktree", "add", "-q", str(tmp_path / "linked"))
    (tmp_path / "linked/inner").mkdir()
    assert printed(shell_job(two_commits, "", job={"git": Git(tmp_path / "linked/inner")}), "cat app.py") == ["a = 2"]


def test_no_hook_or_filter_of_the_users_runs(two_commits, tmp_path, monkeypatch):
    two_commits.commit({".gitattributes": "*.py filter=mark\n"})
    job, user, ran = shell_job(two_commits, ""), tmp_path / "user", tmp_path / "ran"
    user.mkdir()
    for hook in ("post-checkout", "reference-transaction", "post-index-change", "pre-commit"):
        (user / hook).write_text(f"#!/bin/sh\ntouch {ran}\n")
        (user / hook).chmod(0o755)
    (user / ".gitconfig").write_text(f'[core]\nhooksPath = {user}\n[filter "mark"]\nsmudge = touch {ran}\n')
    monkeypatch.setenv("HOME", str(user))
    assert printed(job, "cat app.py; git commit -q --allow-empty -m x") == ["a = 2"]
    assert not ran.exists()


def test_a_link_never_leads_out(two_commits, tmp_path):
    (tmp_path / "private").write_text("private")
    links = {"inside": "app.py", "absolute": str(tmp_path / "private"), "up": "../packet.json", "here": "."}
    links |= {"chain": "here/../packet.json", "dangling": "../new", "loop": "loop"}
    for name, target in links.items():
        os.symlink(target, two_commits.path / name)
    two_commits.commit()
    with scratch_copy(shell_job(two_commits, "")) as runner:
        assert {name for name in links if (runner.folder / name).is_symlink()} == {"inside", "here"}
        assert (runner.folder / "up").read_text() == "../packet.json"
        assert Git(runner.folder).text("status", "--short") == ""


def test_without_a_checkout_there_are_only_the_documents(two_commits):
    documents = {"docs/plan.md": "Plan\n", "../../out.md": "Out\n"}
    job = shell_job(two_commits, "", job={"documents": documents}, checkout=False)
    for each in (job, replace(job, git=None)):
        assert printed(each, "find . -type f | sort; cat docs/plan.md") == [
            "./docs/plan.md",
            "./document-out.md",
            "Plan",
        ]


def test_a_head_that_is_gone_is_a_failure(two_commits):
    reply = run_command(shell_job(two_commits, CLEAN, job={"packet": Packet(head="1" * 40)}), "")
    assert reply.state == "failed"
    assert "has no commit 1111" in reply.cause


def test_a_copy_that_lacks_a_file_is_a_failure(two_commits):
    job, blob = shell_job(two_commits, CLEAN), two_commits.run("rev-parse", "HEAD:app.py")
    (two_commits.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    reply = run_command(job, "")
    assert reply.state == "failed"
    assert "app.py" in reply.cause
