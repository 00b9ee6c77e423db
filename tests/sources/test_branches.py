import pytest

from reviews.sources.checkout import branch_tip
from reviews.sources.git import Git

NAMES = ["main", "fix", "fix-2", "team/fix", "v1.2", "größe"]


@pytest.fixture
def tips(repo):
    found = {}
    for name in NAMES[::-1]:
        found[name] = repo.commit(message=name)
        repo.run("update-ref", f"refs/heads/{name}", found[name])
    return found


@pytest.mark.parametrize("packed", [False, True])
def test_each_branch_has_its_tip_whatever_a_tag_is_named(repo, tips, packed):
    repo.run("tag", "-a", "-m", "A tag of a branch's name", "fix", tips["v1.2"])
    if packed:
        repo.run("pack-refs", "--all")
    assert {name: branch_tip(repo.git, name) for name in NAMES} == tips


def test_a_packed_branch_that_moves_or_goes(repo, tips):
    repo.run("pack-refs", "--all")
    repo.run("branch", "-f", "fix", "main")
    repo.run("branch", "-D", "fix-2")
    assert [branch_tip(repo.git, name) for name in ("fix", "fix-2")] == [tips["main"], None]


@pytest.mark.parametrize("name", ["", "fi", "team", "fix/more", "../heads/fix", "/etc/hostname", "fix\0", "fix.lock"])
def test_what_is_no_branch_has_no_tip(repo, tips, name):
    (repo.git.path / "refs/heads/fix.lock").write_text(tips["main"])
    assert branch_tip(repo.git, name) is None


def test_an_alias_an_unusual_name_and_a_fetched_branch(repo, tips):
    repo.run("symbolic-ref", "refs/heads/alias", "refs/heads/fix")
    repo.run("branch", "fix#2", "fix")
    repo.run("update-ref", "refs/remotes/origin/theirs", "fix")
    assert [branch_tip(repo.git, name) for name in ("alias", "fix#2", "theirs")] == [tips["fix"]] * 3


def test_a_committed_file_cannot_pose_as_a_branch(repo, tips):
    repo.commit({"refs/heads/fix": tips["v1.2"]})
    assert branch_tip(Git(repo.path), "fix") == tips["fix"]
