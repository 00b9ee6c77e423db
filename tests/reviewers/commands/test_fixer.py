import pytest

from reviews.reviewers.commands.command import run_command
from reviews.sources.git import Git
from tests.shell_jobs import shell_job

REF = "refs/review-ledger/fix/1"


def fix(repo, script, **job):
    return run_command(shell_job(repo, script, role="fixer", job={"fix_ref": REF} | job), "")


def test_its_commits_and_what_it_left_uncommitted_reach_the_ref_alone(two_commits):
    head = two_commits.head
    script = (
        "echo t > test.py; git add .; git commit -qm Test; git tag v1; echo 'a = 3' > app.py; touch junk; echo Done"
    )
    reply = fix(two_commits, script)
    assert (reply.state, reply.raw, reply.report.audit) == ("reported", "Done\n", [])
    refs = two_commits.run("for-each-ref", "--format=%(refname) %(objectname)")
    assert refs.splitlines() == [f"refs/heads/main {head}", f"{REF} {reply.new_head}"]
    assert two_commits.run("log", "--format=%s", f"main..{REF}").splitlines() == ["Address review findings", "Test"]
    assert two_commits.run("diff", "--name-only", "main", REF).split() == ["app.py", "test.py"]
    assert two_commits.run("status", "--short") == ""
    assert not (two_commits.path / ".git/FETCH_HEAD").exists()


def test_it_may_argue_instead(two_commits):
    reply = fix(two_commits, """echo '{"audit": [{"finding": "i1-F1", "accepted": false, "note": "Needed"}]}'""")
    assert (reply.state, reply.new_head, reply.report.audit[0].note) == ("reported", "", "Needed")


def test_it_works_on_a_shallow_clone(two_commits, tmp_path):
    two_commits.run("clone", "-q", "--depth=1", two_commits.path.as_uri(), str(tmp_path / "clone"))
    clone = Git(tmp_path / "clone")
    reply = fix(two_commits, "echo 'a = 3' > app.py", git=clone)
    assert reply.new_head == clone.find_commit(REF)
    assert clone.read_files(REF, ["app.py"]) == {"app.py": b"a = 3\n"}


@pytest.mark.parametrize(
    ("script", "ref", "cause"),
    [
        ("echo x > app.py; exit 1", REF, "status 1"),
        ("git commit -q --amend -m Rewritten", REF, "do not descend"),
        ("git reset -q --hard base", REF, "do not descend"),
        ("rm -rf .git", REF, "git failed"),
        ("""echo x > app.py; echo '{"type": "result", "is_error": true, "result": "No credit"}'""", REF, "No credit"),
        ("echo x > app.py", "refs/heads/other", "not a branch"),
    ],
)
def test_a_bad_fix_leaves_no_ref(two_commits, script, ref, cause):
    reply = fix(two_commits, script, fix_ref=ref)
    assert (reply.state, reply.new_head) == ("failed", "")
    assert cause in reply.cause
    assert two_commits.run("for-each-ref", "--format=%(refname)") == "refs/heads/main"
