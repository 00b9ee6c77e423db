import re

import pytest

from reviews.reviewers.commands.linters.catalogue import find_tool
from reviews.reviewers.commands.linters.suppressions import disarm
from reviews.rules.changes.files import ChangedFile

SECOND_LINE_ADDED = ChangedFile(path="a", old_path="a", ranges=[(2, 2)])


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("ruff", "import os  #NOQA:F401"),
        ("ruff", '"import os  # noqa\\n",'),
        ("ruff", "# ruff: noqa: F821"),
        ("pylint", "x = y  # pylint: disable=undefined-variable"),
        ("mypy", "x: int = ''  # type: ignore[assignment]"),
        ("bandit", "eval(x)  # nosec B307"),
        ("eslint", "// eslint-disable-next-line no-undef"),
        ("eslint", "/* eslint no-undef: off */"),
        ("eslint", "/*global missing*/"),
        ("semgrep", "eval(x) // nosemgrep: rule"),
        ("golangci-lint", "f() //nolint:errcheck"),
        ("gitleaks", "key = 1  # gitleaks:allow"),
        ("trivy", "#trivy:ignore:AVD-1"),
    ],
)
def test_only_the_comment_that_the_change_adds_stops_working(name, line):
    tool = find_tool(name)
    content, covered, _ = disarm(f"{line}\r\n{line}\r\n\xe9".encode("latin-1"), SECOND_LINE_ADDED, [tool])
    old, added, last = content.decode("latin-1").split("\r\n")
    assert (old, last, 2 in covered) == (line, "\xe9", True)
    assert not re.search(tool.suppression, added, re.I)
    assert added.count('"') == line.count('"')


@pytest.mark.parametrize("line", ["/* eslint-enable */", "// global state is kept here", "import 'eslint'", "eslint"])
def test_what_hides_nothing_is_left(line):
    content = f"\n{line};\n".encode()
    assert disarm(content, SECOND_LINE_ADDED, [find_tool("eslint")]) == (content, set(), {})
