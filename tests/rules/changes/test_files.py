import pytest

from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, FileTable, as_ranges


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
