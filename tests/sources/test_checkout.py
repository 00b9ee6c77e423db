import pytest

from reviews.errors import Refusal
from reviews.rules.limits import Limits
from reviews.sources.checkout import find_checkout, local_change


def change(path, limits=None, **refs):
    return local_change(find_checkout(path), limits or Limits(), **refs)


@pytest.fixture
def branched(repo):
    repo.commit({"a.py": "a = 1\n"})
    repo.commit({"b.py": "b = 1\n"})
    repo.branch("topic")
    repo.commit({"a.py": "a = 2\n"}, "First")
    repo.commit({"c.py": "c = 1\n"}, "Second")
    return repo


def test_a_branch_is_compared_with_its_merge_base(branched):
    base = branched.run("rev-parse", "main")
    branched.switch("main")
    branched.commit({"d.py": "d = 1\n"})
    branched.switch("topic")
    objects = branched.run("count-objects")
    found = change(branched.path)
    assert (found.kind, found.name, found.base, found.behind, found.title) == ("branch", "topic", base, 1, "First")
    assert "d.py" not in found.diff and branched.run("count-objects") == objects


def test_the_default_branch_gives_its_last_commit_even_if_that_is_its_first(repo):
    repo.commit({"a.py": "a = 1\n"})
    assert "+a = 1" in change(repo.path).diff
    repo.commit({"b.py": "b = 1\n"})
    found = change(repo.path)
    assert (found.kind, len(found.commits), "a.py" in found.diff) == ("commit", 1, False)


def test_a_detached_head_and_a_commits_id_find_their_branch(branched):
    assert change(branched.path, head=branched.head).name == "topic"
    branched.run("checkout", "-q", "--detach", "HEAD~1")
    assert (change(branched.path).kind, change(branched.path).base) == ("commit", branched.run("rev-parse", "main"))


def test_a_release_that_is_both_a_tag_and_a_branch_is_a_commit_of_the_default_branch(branched):
    for kind in ("branch", "tag"):
        branched.run(kind, "v1", "main")
    found = change(branched.path, head="v1")
    assert (found.kind, found.base) == ("commit", branched.run("rev-parse", "main~"))


def test_a_clone_uses_the_fetched_default_branch(branched, tmp_path):
    branched.run("clone", "-q", str(branched.path), str(tmp_path / "clone"))
    assert change(tmp_path / "clone").base == branched.run("rev-parse", "main")


def test_worktrees_are_one_repository(branched, tmp_path):
    branched.run("worktree", "add", "-q", str(tmp_path / "other"), "main")
    other = find_checkout(tmp_path / "other")
    assert (other.git_dir, other.name) == (find_checkout(branched.path).git_dir, "shop")


def test_the_changes_own_attributes_cannot_hide_it(branched):
    branched.commit({".gitattributes": "*.py -diff\n"})
    assert "+a = 2" in change(branched.path).diff


def test_uncommitted_changes_are_refused_unless_a_head_is_named(branched):
    branched.write({"untracked.py": "x\n"})
    assert change(branched.path).head == branched.head
    branched.write({"a.py": "a = 3\n"})
    with pytest.raises(Refusal, match=r"uncommitted changes in a\.py"):
        change(branched.path)
    assert "a = 3" not in change(branched.path, head="HEAD").diff


def test_merge_conflicts_are_refused(branched):
    branched.switch("main")
    branched.commit({"a.py": "a = 9\n"})
    with pytest.raises(Refusal, match=r"merge conflicts with its base in a\.py"):
        change(branched.path, head="topic")


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_shallow_clone_without_the_base_says_so(branched, tmp_path, branch):
    branched.run("clone", "-q", "--depth=1", "-b", branch, branched.path.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(Refusal, match="shallow clone"):
        change(tmp_path / "shallow")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"base": "nope"}, "'nope' does not exist"),
        ({"base": "main@{upstream}"}, "'main@{upstream}' does not exist"),
        ({"head": "--output=x"}, "does not exist"),
        ({"base": "topic"}, "diff is empty"),
        ({"limits": Limits(diff_bytes=100)}, "diff_bytes"),
        ({"limits": Limits(diff_files=1)}, "diff_files"),
    ],
)
def test_refusals_name_their_cause(branched, options, said):
    with pytest.raises(Refusal, match=said):
        change(branched.path, **options)


def test_no_repository_and_no_commits(repo, tmp_path_factory):
    with pytest.raises(Refusal, match="is not a git repository"):
        change(tmp_path_factory.mktemp("plain"))
    with pytest.raises(Refusal, match="no commits yet"):
        change(repo.path)
