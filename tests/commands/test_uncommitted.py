"""Previews, `todo` and the hooks."""

import json
import subprocess

import pytest

from tests.clients.changes import SAFE, UNSAFE


@pytest.fixture
def shop(repo):
    repo.commit(SAFE | {".review-ledger.toml": 'extends = "team"\n'})
    repo.branch("work")
    return repo


def everything_in(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


def git(cli, repo, *words):
    return subprocess.run(["git", *words], cwd=repo.path, env=cli.env, capture_output=True, text=True)


def test_a_preview_sees_the_index_or_the_work_tree_and_touches_nothing(cli, shop):
    assert cli.json("review", "--dirty", cwd=shop.path)["findings"] == []
    shop.write({"a.py": "A = 1\n"})
    shop.run("add", "a.py")
    shop.write({"new.py": UNSAFE["run.py"]})
    before = everything_in(shop)
    assert cli.json("review", "--staged", cwd=shop.path)["blocks"] is False
    found = cli.json("review", "--dirty", cwd=shop.path, status=1)["findings"]
    assert (found[0]["path"], found[0]["line"], found[0]["proposed"]) == ("new.py", 5, "feature")
    assert everything_in(shop) == before
    assert "no rounds yet" in cli("show").stdout


def test_a_preview_of_code_that_nobody_reads_is_not_clean(cli, repo):
    repo.write({"a.kt": "fun a() = 1\n"})
    assert "No reviewer read a.kt" in cli("review", "--dirty", cwd=repo.path, status=1).stdout


def test_todo_never_shows_an_old_approval(cli, shop):
    assert cli.json("todo", cwd=shop.path)["reasons"] == ["This work has had no round yet."]
    shop.commit({"a.py": "A = 1\n"})
    cli("review", cwd=shop.path)
    assert cli.json("todo", cwd=shop.path)["outcome"] == "approved"
    shop.commit(UNSAFE)
    todo = cli.json("todo", cwd=shop.path)
    assert (todo["outcome"], todo["passes"]) == (None, False)


@pytest.mark.parametrize(("option", "code"), [("--base", "unknown_revision"), ("--tickt", "bad_options")])
def test_a_refusal_is_json_too(cli, shop, option, code):
    assert cli.json("review", shop.path, option, "nothing", status=2)["error"]["code"] == code


def test_the_hooks_of_git_stop_a_blocker(cli, shop, tmp_path):
    shop.run("clone", "-q", "--bare", ".", str(tmp_path / "remote.git"))
    shop.run("remote", "add", "origin", str(tmp_path / "remote.git"))
    shop.run("fetch", "-q", "origin")
    for hook in ("pre-commit", "pre-push", "pre-push"):
        cli("hook", "install", hook, cwd=shop.path)
    shop.write(UNSAFE)
    assert "would not be approved" in git(cli, shop, "commit", "-am", "Run it").stderr
    assert git(cli, shop, "commit", "--no-verify", "-am", "Run it").returncode == 0
    assert "it was not pushed" in git(cli, shop, "push", "origin", "work").stderr
    shop.write({"run.py": "def run(request):\n    return None\n"})
    assert git(cli, shop, "commit", "-am", "Run nothing").returncode == 0
    assert git(cli, shop, "push", "origin", "work").returncode == 0


def test_another_hook_is_left_alone(cli, shop):
    shop.write({".git/hooks/pre-push": "#!/bin/sh\nmake test\n"})
    assert "Add this line" in cli("hook", "install", "pre-push", cwd=shop.path, status=2).stderr


def test_the_stop_hook_sends_an_agent_back_once(cli, shop):
    shop.write({".claude/settings.local.json": '{"model": "own"}'} | UNSAFE)
    cli("hook", "install", "stop", cwd=shop.path)
    settings = json.loads((shop.path / ".claude/settings.local.json").read_text())
    assert settings["model"] == "own"

    def stop(**event):
        command = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
        given = {"cwd": shop.path, "env": cli.env, "input": json.dumps(event), "text": True}
        return subprocess.check_output(["sh", "-c", command], **given)

    assert "run.py:5" in json.loads(stop(stop_hook_active=False))["reason"]
    assert stop(stop_hook_active=True) == ""
