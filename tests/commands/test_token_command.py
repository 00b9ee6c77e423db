import re

from tests.repos import Repo


def listed(cli):
    return [re.split(r"\s{2,}", line)[1:] for line in cli("token", "list").stdout.splitlines()]


def test_in_a_checkout_it_registers_it_and_prints_the_token_alone(cli, repo):
    repo.commit({"a.py": "a = 1\n"}, "Start")
    secret = cli("token", "create", "ci", cwd=repo.path).stdout
    assert re.fullmatch(r"rl_[0-9a-f]{64}\n", secret)
    assert listed(cli)[0][:3] == ["ci", f"{secret[:9]}…", "reviewer in shop"]
    assert all(secret.strip().encode() not in file.read_bytes() for file in cli.home.glob("ledger.sqlite3*"))

    cli("token", "revoke", "1")
    assert listed(cli)[0][3] == "revoked"


def test_which_repository_is_meant(cli, tmp_path):
    assert "no role yet" in cli("token", "create", "early").stderr
    assert "no folder" in cli("token", "create", "a", "--repo", "notes").stderr
    assert "viewer in notes" in cli("token", "create", "b", "--role", "viewer").stderr
    assert (
        "lead in till" in cli("token", "create", "c", "--role", "lead", "--repo", Repo(tmp_path / "till").path).stderr
    )

    assert "--repo: notes, till" in cli("token", "create", "d", status=2).stderr
    assert "wherever a has a role" in cli("token", "create", "a").stderr
    assert "does not exist" in cli("token", "create", "d", "--repo", "../mistyped", status=2).stderr


def test_a_refusal_leaves_nothing_behind(cli):
    assert "cannot be an account's name" in cli("token", "create", "two words", "--repo", "new", status=2).stderr
    assert "no repositories" in cli("repo", "list").stdout
