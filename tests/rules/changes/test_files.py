import pytest

from reviews.rules.changes.diff import FileDiff, whole_file
from reviews.rules.changes.files import ChangedFile, FileTable, as_ranges, describe


@pytest.mark.parametrize(
    ("path", "binary", "kind"),
    [
        ("src/cart.py", False, "source"),
        ("src/cart.unheard-of", False, "source"),
        ("src/cart.py", True, "source"),
        ("license/check.py", False, "source"),
        ("docs/conf.py", False, "source"),
        ("requirements/docs", False, "configuration"),
        ("requirements/build.py", False, "source"),
        ("Tests/helpers.py", False, "test"),
        ("web/cart.spec.ts", False, "test"),
        ("tests/data.json", False, "configuration"),
        ("logo.png", True, "binary"),
        ("web/package-lock.json", False, "lock"),
        ("web/app.min.js", False, "generated"),
        ("page.html", False, "template"),
        ("README.MD", False, "documentation"),
    ],
)
def test_kinds(path, binary, kind):
    assert FileTable().kind_of(FileDiff(path, path, binary=binary)) == kind


def test_the_table_can_name_a_folder():
    assert FileTable(generated=["client/api/"]).kind_of(FileDiff("client/api/a.py", "")) == "generated"


def test_changed_lines_and_the_neighbours_of_a_deletion_are_touched():
    file = ChangedFile(path="a.py", old_path="a.py", ranges=[(3, 4)], deletions=[10])
    assert [line for line in range(1, 15) if file.touches(line, line)] == [3, 4, 9, 10]
    assert file.touches(1, 6)
    assert not file.touches(5, 8)


def test_ranges():
    assert as_ranges([7, 2, 1, 2, 3]) == [(1, 3), (7, 7)]


@pytest.mark.parametrize("path", ["a.mts", "a.pyw", "a.ipynb", "a.cts"])
def test_every_language_stays_code_when_git_takes_it_for_binary(path):
    assert FileTable().kind_of(FileDiff(path, path, binary=True)) == "source"


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ("util.js", "sums.js", "renamed", True),
        ("util.js", "util.txt", "renamed", True),
        ("util.txt", "util.js", "renamed", True),
        ("shop/__init__.py", "shop/__init__.py", "deleted", True),
        ("a.md", "b.md", "renamed", False),
        ("run.sh", "run.sh", "modified", False),
    ],
)
def test_moving_code_is_a_change_of_code(old, new, status, expected):
    file = describe(FileDiff(new, old, status), FileTable())
    assert ChangedFile.model_validate_json(file.model_dump_json()).changes_code is expected


def test_a_file_stored_without_the_mark_means_and_dumps_what_it_did():
    file = ChangedFile(path="b.js", old_path="a.js", status="renamed")
    assert (file.changes_code, "moves_code" in file.model_dump()) == (False, False)


@pytest.mark.parametrize(("path", "kind"), [("logo.png", "binary"), ("data.json", "binary"), ("app.py", "source")])
def test_a_pointer_of_lfs_shows_no_content(path, kind):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
    file = describe(whole_file(path, pointer), FileTable())
    assert (file.kind, file.binary, file.added) == (kind, True, 0)
    assert not describe(whole_file(path, pointer + "rm -r *\n"), FileTable()).binary
