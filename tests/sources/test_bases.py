import pytest

from reviews.errors import Refusal
from reviews.rules.limits import Limits
from reviews.sources.checkout import find_checkout, local_change
from tests.repos import Repo


def change(repo, **refs):
    return local_change(find_checkout(repo.path), Limits(), **refs)


def titles(repo, **refs):
    return [commit.message for commit in change(repo, **refs).commits]


@pytest.fixture
def clone(repo, tmp_path):
    """Of a repository with `main`, and `work` two commits ahead of it."""
    repo.commit({"a.py": "a = 1\n"}, "Start")
    repo.commit({"b.py": "b = 1\n"}, "Pushed")
    repo.branch("work")
    repo.commit({"a.py": "a = missing\n"}, "Fault")
    repo.commit({"c.py": "c = 1\n"}, "Sound")

    def make(*options, served="main"):
        repo.switch(served)
        repo.run("clone", "-q", *options, repo.path.as_uri(), str(tmp_path / "clone"))
        return Repo(tmp_path / "clone")

    return make


@pytest.mark.parametrize(
    ("options", "served", "then"),
    [
        (["--single-branch", "-b", "work"], "main", []),
        (["--single-branch"], "work", []),
        (["--single-branch", "-b", "work", "-o", "hub"], "main", []),
        (["--single-branch", "-b", "work"], "main", ["checkout", "--detach"]),
        (["--single-branch", "-b", "work"], "main", ["branch", "-m", "develop"]),
        (
            ["--single-branch", "-b", "work"],
            "main",
            ["config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"],
        ),
        (["--depth=2", "-b", "work"], "main", []),
    ],
)
def test_a_clone_without_the_default_branch_asks_for_a_base(clone, options, served, then):
    mine = clone(*options, served=served)
    mine.run(*then or ["status"])
    with pytest.raises(Refusal, match="no default branch") as refused:
        change(mine)
    assert "--base" in refused.value.usage


@pytest.mark.parametrize("remote", ["origin", "hub"])
def test_a_branch_that_was_only_fetched_is_found_by_its_name(clone, remote):
    mine = clone("-b", "work", "-o", remote)
    assert titles(mine, base="main") == titles(mine) == ["Fault", "Sound"]
    mine.switch("main")
    mine.run("branch", "-D", "work")
    assert (change(mine, head="work").name, titles(mine, head="work")) == ("work", ["Fault", "Sound"])


@pytest.mark.parametrize("options", [[], ["--depth=2"], ["--single-branch"], ["-o", "hub"]])
def test_all_that_is_not_upstream_is_reviewed(clone, options):
    mine = clone(*options)
    assert titles(mine) == ["Pushed"]
    mine.commit({"a.py": "a = missing\n"}, "Fault")
    mine.commit({"c.py": "c = 1\n"}, "Sound")
    assert titles(mine) == titles(mine, head=mine.head) == ["Fault", "Sound"]
    mine.branch("topic")
    mine.commit({"d.py": "d = 1\n"}, "More")
    assert titles(mine) == ["Fault", "Sound", "More"]


def test_in_a_fork_the_default_branch_is_where_it_follows(clone, repo):
    mine = clone()
    repo.commit({"e.py": "e = 1\n"}, "Theirs")
    mine.run("remote", "add", "-f", "upstream", repo.path.as_uri())
    mine.run("branch", "-u", "upstream/main")
    mine.run("merge", "-q", "upstream/main")
    mine.commit({"d.py": "d = 1\n"}, "Mine")
    assert titles(mine) == ["Mine"]


def test_a_shallow_clone_that_lacks_the_merge_base_says_so(clone):
    with pytest.raises(Refusal, match=r"no merge base.*shallow clone"):
        change(clone("--depth=1", "--no-single-branch", "-b", "work"))


def test_untracked_source_files_are_named(repo):
    first = repo.commit({"a.py": "a = 1\n", ".gitignore": "build/\n", "web/b.py": ""})
    repo.commit({"a.py": "a = 2\n"})
    assert change(repo).warnings == []
    repo.write({"new/größe.py": "", "notes.txt": "", "build/out.js": ""})
    (warning,) = local_change(find_checkout(repo.path / "web"), Limits()).warnings
    assert warning.startswith("Git does not track new/größe.py, so")
    assert change(repo, head=first).warnings == []
