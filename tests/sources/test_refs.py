import pytest

from reviews.sources.checkout import branch_tip
from reviews.sources.git import Git
from reviews.sources.refs import stored_tip

NAMES = ["main", "fix", "fix-2", "team/fix", "v1.2", "größe"]


@pytest.fixture
def tips(repo):
    found = {}
    for name in NAMES[::-1]:
        found[name] = repo.commit(message=name)
        repo.run("update-ref", f"refs/heads/{name}", found[name])
    return found


@pytest.mark.parametrize("packed", [False, True])
def test_each_branch_is_read_where_git_keeps_it(repo, tips, packed):
    repo.run("tag", "-a", "-m", "A tag of a branch's name", "fix", tips["v1.2"])
    if packed:
        repo.run("pack-refs", "--all")
    assert {name: stored_tip(repo.git.path, name) for name in NAMES} == tips


def test_a_packed_branch_that_moves_or_goes(repo, tips):
    repo.run("pack-refs", "--all")
    repo.run("branch", "-f", "fix", "main")
    repo.run("branch", "-D", "fix-2")
    assert [branch_tip(repo.git, name) for name in ("fix", "fix-2")] == [tips["main"], None]


@pytest.mark.parametrize("name", ["", "fi", "team", "fix/more", "../heads/fix", "/etc/hostname", "fix\0", "fix.lock"])
def test_what_is_no_branch_has_no_tip(repo, tips, name):
    (repo.git.path / "refs/heads/fix.lock").write_text(tips["main"])
    assert stored_tip(repo.git.path, name) is None


def test_git_answers_for_an_alias_an_unusual_name_and_a_fetched_branch(repo, tips):
    repo.run("symbolic-ref", "refs/heads/alias", "refs/heads/fix")
    repo.run("branch", "fix#2", "fix")
    repo.run("update-ref", "refs/remotes/origin/theirs", "fix")
    assert [branch_tip(repo.git, name) for name in ("alias", "fix#2", "theirs")] == [tips["fix"]] * 3


def test_a_committed_file_cannot_pose_as_a_branch(repo, tips):
    repo.commit({"refs/heads/fix": tips["v1.2"]})
    assert branch_tip(Git(repo.path), "fix") == tips["fix"]


def test_a_folder_that_cannot_be_looked_into_is_left_to_git(tmp_path):
    assert stored_tip(tmp_path / ("long" * 100), "main") is None
