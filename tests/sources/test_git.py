import subprocess

import pytest

from reviews.errors import TooLarge
from reviews.rules.limits import Limits
from reviews.sources.git import Git, GitError

LONG = "price = 1\n" * 500
SMALL = Limits(diff_bytes=2_000)


def test_added_text_beyond_the_limit_is_refused_before_the_diff_is_made(repo, monkeypatch):
    base, head = repo.commit({"a.py": ""}), repo.commit({"dump [1].sql": LONG})
    commands, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen,
        "__init__",
        lambda self, args, **options: commands.append(args) or start(self, args, **options),
    )
    with pytest.raises(TooLarge, match="diff_bytes"):
        repo.git.diff(base, head, SMALL)
    assert commands
    assert not any("-p" in command for command in commands)


@pytest.mark.parametrize(
    ("files", "attributes", "shown"),
    [
        ({"logo.png": "\0" + LONG}, "", "Binary files"),
        ({"old.py": None, "new.py": LONG}, "", "rename to new.py"),
        ({"old.py": None, "new.py": LONG + "more = 1\n"}, "", "+more = 1"),
        ({"dump.sql": LONG}, "*.sql -diff\n", "Binary files"),
    ],
)
def test_a_large_file_with_a_small_diff_is_not_refused(repo, files, attributes, shown):
    base, head = repo.commit({"old.py": LONG}), repo.commit(files)
    repo.write({".git/info/attributes": attributes})
    assert shown in repo.git.diff(base, head, SMALL)


def test_more_files_are_read_than_a_pipe_holds(repo):
    files = {f"{'folder' * 20}/part{n}.py": f"value = {n}\n" for n in range(1_500)}
    head = repo.commit(files | {"large.py": LONG})
    read = repo.git.read_files(head, [*files, "large.py", "absent.py", "folder" * 20], max_bytes=100)
    assert read == {path: text.encode() for path, text in files.items()}


def test_a_repository_that_cannot_be_read_is_no_empty_result(tmp_path):
    with pytest.raises(GitError, match="git failed"):
        Git(tmp_path / "gone").read_files("HEAD", ["app.py"])


def test_commits_are_found_by_any_name_that_git_takes(repo):
    head = repo.commit({"app.py": ""})
    repo.branch("fix\u200cname")
    assert repo.git.find_commits("fix\u200cname", "main\nmain", "caf\udce9", "") == [head, None, None, None]
