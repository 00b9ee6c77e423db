import difflib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.errors import Refusal
from reviews.rules.changes.diff import parse_diff, render_diff, whole_file
from reviews.rules.limits import Limits
from tests.repos import packet_for

TEN = "".join(f"line {number}\n" for number in range(1, 11))
HEADER = "--- a/a.py\n+++ b/a.py\n"


def changed(repo, base):
    return {file.path: file for file in packet_for(repo.git, base, repo.head).files}


def test_odd_names(repo):
    names = ["café menu.py", 'say "hi".py', "tab\there.py", "back\\slash.py", "a/b c/d.py", "x b/x.py", "new\nline.py"]
    base = repo.commit(dict.fromkeys(names, "old\n"))
    repo.commit(dict.fromkeys(names, "old\nnew\n") | {f"{name}.empty": "" for name in names})
    assert '+++ "b/caf\\303\\251 menu.py"\t' in repo.git.diff(base, repo.head, Limits())
    expected = {name: [(2, 2)] for name in names} | {f"{name}.empty": [] for name in names}
    assert {path: file.ranges for path, file in changed(repo, base).items()} == expected


def test_a_pure_rename_and_a_binary(repo):
    base = repo.commit({"old name.py": TEN, "a and b.png": b"\0old"})
    repo.commit({"old name.py": None, "a longer né.py": TEN, "a and b.png": b"\0new"})
    files = changed(repo, base)
    moved = files["a longer né.py"]
    assert (moved.old_path, moved.status, moved.content_changed) == ("old name.py", "renamed", False)
    assert (files["a and b.png"].kind, len(files)) == ("binary", 2)


@pytest.mark.parametrize(
    ("old", "new", "ranges", "deletions"),
    [
        (b"a\r\nb\r\n", b"a\r\nc\r\n", [(2, 2)], []),
        (b"a\nb", b"a\nb\nc", [(2, 3)], []),
        (b"a\n", b"", [], [1]),
        (b"caf\xe9\n", b"caf\xe9\n\xff\n", [(2, 2)], []),
        (b"a\x0cb\rc\xe2\x80\xa8\n", b"a\x0cb\rc\xe2\x80\xa8\nd\n", [(2, 2)], []),
        (b"-- a/x\nkeep\n", b"++ b/x\nkeep\n", [(1, 1)], []),
        (b"a\nb\nc\n", b"a\nc\n", [], [2]),
    ],
)
def test_line_numbers_are_gits(repo, old, new, ranges, deletions):
    base = repo.commit({"a.py": old})
    repo.commit({"a.py": new})
    [file] = changed(repo, base).values()
    assert (file.path, file.ranges, file.deletions) == ("a.py", ranges, deletions)


def test_modes_links_and_submodules(repo):
    base = repo.commit({"run.py": "a\n", "turns.py": "b\n"})
    (repo.path / "run.py").chmod(0o755)
    repo.write({"turns.py": None})
    os.symlink("/nowhere", repo.path / "turns.py")
    repo.run("add", "-A")
    repo.run("update-index", "--add", "--cacheinfo", f"160000,{base},vendor")
    repo.run("commit", "-qm", "Change")
    assert {path: (file.kind, file.status, file.is_code) for path, file in changed(repo, base).items()} == {
        "run.py": ("source", "modified", False),
        "turns.py": ("link", "modified", False),
        "vendor": ("link", "added", False),
    }


@pytest.mark.parametrize(
    "command",
    [
        "diff HEAD~",
        "diff -U0 HEAD~",
        "diff --no-prefix HEAD~",
        "-c diff.mnemonicPrefix=true diff HEAD~",
        "format-patch -1 --stdout",
        "show --stat -p --binary",
    ],
)
def test_diffs_as_people_make_them(repo, command):
    repo.commit({"a.py": TEN, "gone.py": "x\n"})
    repo.commit({"a.py": TEN.replace("line 5", "five"), "gone.py": None, "new.py": "y\n", "p.png": b"\0"})
    text = repo.run(*command.split())
    for saved in (text, text.replace("\n", "\r\n")):
        assert [(file.path, file.status, file.added_lines()) for file in parse_diff(saved)] == [
            ("a.py", "modified", [5]),
            ("gone.py", "deleted", []),
            ("new.py", "added", [1]),
            ("p.png", "added", []),
        ]


def test_a_copy_is_a_new_file(repo):
    repo.commit({"a.py": TEN})
    repo.commit({"a longer name.py": TEN})
    [file] = parse_diff(repo.run("diff", "-C", "-C", "HEAD~"))
    assert (file.path, file.old_path, file.status) == ("a longer name.py", "a.py", "added")


@pytest.mark.filterwarnings("error")
def test_an_escape_that_git_never_writes_is_kept():
    assert parse_diff('--- "\\606"\n+++ "\\606"\n@@ -1 +1 @@\n-a\n+b\n')[0].path == '"\\606"'


def test_a_binary_in_a_plain_diff_keeps_its_name():
    assert parse_diff("Binary files a/a and b.png and b/a and b.png differ\n")[0].path == "a and b.png"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}@@ -1,2 +1,2 @@\n-a\n", "line 4: the diff of a.py is cut off"),
        (HEADER, "cut off"),
        ("diff --git a/a.py b/a.py\nindex 1234567..89abcde 100644\n", "cut off"),
        (f"{HEADER}@@ -1 +1 @@\n-a\n+b\n--- a/b.py", "cut off"),
        (f"{HEADER}@@ -1 +1 @@\n-a\n+b\n+c\n", "longer than its header"),
        (f"{HEADER}@@ -1 +1 @@\n-a\n+b\n c\n+d\n", "longer than its header"),
        (f"{HEADER}@@ -0,1 +0,1 @@\n-a\n+b\n", "line 0"),
        (f"{HEADER}@@ nonsense @@\n", "not a hunk header"),
        ("@@ -1 +1 @@\n-a\n+b\n", "before any"),
        ("diff --cc a.py\n", "combined"),
        ("diff --git \n", "no name"),
    ],
)
def test_a_damaged_diff_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_diff(text)


@pytest.mark.parametrize("count", [3, 50])
def test_limits(count):
    text = "".join(f"--- a/{n}\n+++ b/{n}\n@@ -1 +1 @@\n-a\n+é\n" for n in range(count))
    assert len(parse_diff(text, Limits(diff_files=count, diff_lines=5 * count, diff_bytes=len(text.encode())))) == count
    for setting, limit in [("diff_files", 2), ("diff_bytes", len(text)), ("diff_lines", 5 * count - 1)]:
        with pytest.raises(Refusal, match=f"limits.{setting}"):
            parse_diff(text, Limits(**{setting: limit}))


LINES = st.lists(st.sampled_from(["a", "b", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "diff --git a/x b/x"]))


@given(LINES, LINES, st.integers(0, 3))
def test_every_line_is_where_the_diff_says_and_rendering_keeps_it(old, new, context):
    files = parse_diff("\n".join(difflib.unified_diff(old, new, "a/x y", "b/x y", n=context, lineterm="")) + "\n")
    assert bool(files) == (old != new)
    for file in files:
        assert file.count("+") - file.count("-") == len(new) - len(old)
        for line in (line for hunk in file.hunks for line in hunk.lines):
            assert line.old is None or old[line.old - 1] == line.text
            assert line.new is None or new[line.new - 1] == line.text
    assert parse_diff(render_diff(files)) == files


def test_a_document_is_all_new():
    assert whole_file("plan.md", "a\r\nb").added_lines() == [1, 2]
