import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.changes.diff import parse_diff, render_diff
from reviews.rules.changes.files import ChangedFile, FileTable, describe
from reviews.rules.changes.interdiff import change_since, fingerprint
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.record.packet import Bound
from reviews.rules.record.report import Observation

FILES = [ChangedFile(path="a.py", old_path="old.py", ranges=[(10, 12)], deletions=[20])]


@pytest.mark.parametrize(
    ("fields", "analyser", "inside"),
    [
        *(
            ({"path": "a.py", "line": line}, False, line in (10, 12, 19, 20))
            for line in (9, 10, 12, 13, 18, 19, 20, 21)
        ),
        ({"path": "a.py", "line": 5, "end_line": 10}, False, True),
        ({"path": "a.py"}, False, True),
        ({}, False, True),
        ({"path": "b.py"}, False, False),
        ({"path": "b.py", "line": 1, "absent_on_base": True}, True, True),
        ({"path": "b.py", "line": 1, "absent_on_base": True}, False, False),
        ({"path": "b.py", "line": 1, "back_in_scope": "invariant"}, False, False),
        ({"path": "b.py", "criterion": 1}, False, True),
    ],
)
def test_scope_in_a_first_round(fields, analyser, inside):
    assert ScopeMap(FILES).as_new(Observation(title="x", **fields), analyser=analyser).inside is inside


@pytest.mark.parametrize(
    ("fields", "placement"),
    [
        ({"severity": "major", "located": True}, "elsewhere"),
        ({"severity": "major"}, "unknown"),
        ({"severity_unknown": True}, "unknown"),
        ({"severity": "minor"}, "elsewhere"),
        ({"severity": "major", "located": True, "flow": [{"path": "a.py", "line": 11}]}, "placed"),
    ],
)
def test_only_a_look_up_that_succeeded_puts_a_serious_finding_out_of_scope(fields, placement):
    seen = Observation(title="x", path="b.py", line=1, **fields)
    assert ScopeMap(FILES).as_new(seen, analyser=True).placement == placement


@pytest.mark.parametrize(
    ("fields", "inside"),
    [
        ({"path": "a.py", "line": 12}, True),
        ({"path": "a.py", "line": 10}, False),
        ({"path": "a.py", "line": 10, "back_in_scope": "newly_touched"}, True),
        ({"path": "b.py", "line": 1, "back_in_scope": "invariant"}, True),
        ({"criterion": 1}, True),
    ],
)
def test_scope_in_a_bounded_round(fields, inside):
    bound = Bound(since="abc", files=[ChangedFile(path="a.py", old_path="a.py", ranges=[(12, 12)])])
    scope = ScopeMap(FILES, bound).as_new(Observation(title="x", **fields), analyser=False)
    assert (scope.inside, scope.beyond_bound) == (inside, not inside)


def diff(old, new):
    return parse_diff("\n".join(difflib.unified_diff(old, new, "a/f.py", "b/f.py", lineterm="")) + "\n")


BASE = [f"base {n}" for n in range(40)]
edits = st.dictionaries(st.integers(0, 39), st.integers(0, 2), min_size=1, max_size=8)


def edited(choices, mark=""):
    return [
        text
        for n, line in enumerate(BASE)
        for text in ([f"new {n} {k}{mark}" for k in range(choices[n])] if n in choices else [line])
    ]


@given(edits.filter(lambda choices: min(choices) >= 3), st.integers(1, 9))
def test_a_rebase_alone_is_no_change(choices, shift):
    above = [f"upstream {n}" for n in range(shift)]
    then, now = diff(BASE, edited(choices)), diff(above + BASE, above + edited(choices))
    assert change_since(then, now) == [] and fingerprint(then) == fingerprint(now)


def test_a_line_that_moves_is_a_change():
    then, now = (diff(BASE, [*BASE[:at], "print(amount)", *BASE[at:]]) for at in (20, 19))
    assert describe(change_since(then, now)[0], FileTable()).touches(20, 20)
    assert fingerprint(then) != fingerprint(now)


@given(edits, edits)
def test_every_line_that_is_new_since_is_in_the_bound(before, after):
    old, new = edited(before), edited(after)
    since = change_since(diff(BASE, old), diff(BASE, new))
    files = [describe(file, FileTable()) for file in since]
    for number, text in enumerate(new, 1):
        if text not in old and text not in BASE:
            assert files[0].touches(number, number)
    assert bool(since) is (old != new)
    assert len(parse_diff(render_diff([file for file in since if file.hunks]))) == len(since)
