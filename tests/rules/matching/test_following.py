from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.matching import alignment
from reviews.rules.matching.alignment import align
from reviews.rules.matching.tracking import Earlier, Place, follow

FETCH = ["def fetch(address):", "    reply = requests.get(address)", "    return reply.json()", ""]
REST = [f"constant_{number} = compute({number})" for number in range(10)]
OLD = FETCH + REST


def numbered(files):
    return {path: lines if isinstance(lines, dict) else dict(enumerate(lines, 1)) for path, lines in files.items()}


def where(now, line=2, end_line=None, then=None, renames=None, path="a.py"):
    earlier = [Earlier("F1", (), path, line, end_line, "old")]
    return follow(earlier, {"old": numbered(then or {"a.py": OLD})}, numbered(now), {"old": renames or {}})["F1"]


@pytest.mark.parametrize(
    "now, expected",
    [
        ({"a.py": OLD}, ("a.py", 2, False)),
        ({"a.py": ["new"] * 5 + OLD}, ("a.py", 7, False)),
        ({"a.py": ["class Client:"] + ["\t" + line for line in OLD]}, ("a.py", 3, False)),
        ({"b.py": ["new", *OLD], "c.py": ["other"]}, ("b.py", 3, False)),
        ({"a.py": REST + FETCH}, ("a.py", 12, False)),
        ({"a.py": REST, "b.py": ["new", *FETCH]}, ("b.py", 3, False)),
        ({"a.py": REST, "b.py": FETCH, "c.py": FETCH}, ("a.py", 1, True)),
        ({"a.py": OLD, "copy.py": OLD}, ("a.py", 2, False)),
        ({"a.py": [OLD[0], "log()", "reply = requests.get(address, 5)", *OLD[2:]]}, ("a.py", 3, True)),
        ({"a.py": OLD[:1] + OLD[2:]}, ("a.py", 2, True)),
        ({"a.py": []}, ("a.py", 2, True)),
        ({"b.py": ["other"]}, ("a.py", None, True)),
    ],
)
def test_a_line(now, expected):
    path, line, changed = expected
    assert where(now) == Place(path, line, None, changed)


def test_a_rename_that_git_reports_holds_even_if_the_old_name_is_used_again():
    assert where({"a.py": REST, "b.py": ["x", "y"]}, renames={"a.py": "b.py"}) == Place("b.py", 2, None, True)


def test_a_twin_that_was_there_before_is_not_a_move():
    assert where({"a.py": REST, "b.py": FETCH}, then={"a.py": OLD, "b.py": FETCH}) == Place("a.py", 1, None, True)
    assert where({"a.py": REST + FETCH}, then={"a.py": OLD + FETCH}).changed


@pytest.mark.parametrize(
    "lines, expected",
    [
        (["new", *OLD], (2, 4, False)),
        ([OLD[0], "edited", *OLD[2:]], (1, 3, True)),
        ([OLD[0], "inserted", *OLD[1:]], (1, 4, True)),
    ],
)
def test_a_range(lines, expected):
    assert where({"a.py": lines}, 1, 3) == Place("a.py", *expected)


def test_a_whole_file_and_no_place():
    assert where({"b.py": OLD}, None) == Place("b.py", None, None, False)
    assert where({"a.py": [*OLD, "more"]}, None) == Place("a.py", None, None, True)
    assert where({}, None, path=None) == Place(None, None, None, False)


def test_a_bare_diff_shows_only_some_lines():
    then, now = {"a.py": dict(enumerate(FETCH, 100))}, {"a.py": {1: "new", **dict(enumerate(FETCH, 110))}}
    assert where(now, 101, then=then) == Place("a.py", 111, None, False)
    assert where(now, 200, then=then) == Place("a.py", 210, None, False)


def test_a_file_whose_earlier_text_is_unknown_counts_as_changed_once_the_change_has_it():
    assert where({"b.py": OLD}, path="b.py") == Place("b.py", 2, None, True)
    assert where({}, path="b.py") == Place("b.py", 2, None, False)


def test_each_finding_is_followed_from_its_own_revision():
    earlier = [Earlier("F1", (), "a.py", 2, None, "first"), Earlier("F2", (), "a.py", 3, None, "second")]
    then = {"first": numbered({"a.py": OLD}), "second": numbered({"a.py": ["x", *OLD]})}
    places = follow(earlier, then, numbered({"a.py": ["x", "y", *OLD]}), {})
    assert [place.line for place in places.values()] == [4, 4]


@pytest.mark.parametrize("most_lines", [25_000, 60])
def test_a_file_with_no_unique_line(most_lines, monkeypatch):
    monkeypatch.setattr(alignment, "_MOST_LINES", most_lines)
    old = [f"row({number % 7})" for number in range(300)]
    new = ["top", *old[:150], "middle", *old[150:], "end"]
    assert align(old, new) == {at: at + 1 + (at >= 150) for at in range(300)}


texts = st.lists(st.sampled_from(["", "}", "a", "b", "c", *FETCH]), max_size=30)


@given(texts, texts)
def test_surviving_lines_are_equal_and_in_order(old, new):
    kept = sorted(align(old, new).items())
    assert all(old[at] == new[new_at] for at, new_at in kept)
    assert all(one[1] < other[1] for one, other in pairwise(kept))


@given(texts, texts, texts, st.integers(1, 30))
def test_an_unchanged_place_holds_the_same_text(old, new, other, line):
    now = {"a.py": new, "b.py": other}
    place = where(now, line, then={"a.py": old})
    assert place.line is None or place.line >= 1
    if line <= len(old) and not place.changed:
        assert now[place.path][place.line - 1].strip() == old[line - 1].strip()


@given(st.lists(st.integers(0, len(OLD))), st.integers(1, 3))
def test_insertions_move_a_line_without_changing_it(insertions, line):
    new = list(OLD)
    for number, at in enumerate(insertions):
        new.insert(at, f"inserted({number})")
    assert where({"a.py": new}, line) == Place("a.py", new.index(OLD[line - 1]) + 1, None, False)
