"""Settings and clones of git's own, under which the ledger has to work."""

import json
import os
import subprocess

import pytest

from reviews.sources.git import Git

COUNTS_FILES = ["sh", "-c", """test -s far/away.txt && echo '{"findings": []}'"""]


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    return tmp_path / "settings"


def review(cli, folder, **options):
    (cli.home / "own.toml").write_text(f'[[reviewers]]\nname = "a"\ncommand = {json.dumps(COUNTS_FILES)}\n')
    return cli("review", folder, "--policy", cli.home / "own.toml", **options)


@pytest.fixture
def shop(repo):
    repo.commit({"app.py": "a = 1\n", "far/away.txt": "Far away\n"})
    repo.branch("change")
    repo.commit({"app.py": "a = 2\n"})
    return repo


@pytest.mark.skipif(os.geteuid() != 0, reason="opt-in: only root can give a folder to another owner")
def test_another_owners_checkout_opens_if_the_settings_name_its_work_tree(shop, cli, settings):
    subprocess.run(["chown", "-R", "nobody", shop.path], check=True)
    cli.env["GIT_CONFIG_GLOBAL"] = str(settings)
    assert "dubious ownership" in review(cli, shop.path, status=2).stderr
    assert shop.git.find_commit("HEAD") is None
    settings.write_text(f"[safe]\ndirectory = {shop.path}\n")
    assert "approved" in review(cli, shop.path).stdout


def test_only_explicit_bare_repositories(shop, cli, settings, home, tmp_path):
    settings.write_text("[safe]\nbareRepository = explicit\n")
    cli.env["GIT_CONFIG_GLOBAL"] = str(settings)
    assert "approved" in review(cli, shop.path).stdout
    for folder in (home / "mirrors", tmp_path):
        shop.run("clone", "-q", "--bare", ".", str(folder / "copy.git"))
    assert [Git(folder / "copy.git").find_commit("HEAD") for folder in (home / "mirrors", tmp_path)] == [
        shop.head,
        None,
    ]


def test_a_partial_and_sparse_clone_gives_a_whole_scratch_copy(shop, cli, tmp_path):
    shop.run("config", "uploadpack.allowFilter", "true")
    shop.run("clone", "-q", "--filter=blob:none", "--sparse", f"file://{shop.path}", str(tmp_path / "clone"))
    assert not (tmp_path / "clone/far").exists()
    assert "approved" in review(cli, tmp_path / "clone").stdout
