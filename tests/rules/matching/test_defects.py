import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.matching import defects
from reviews.rules.matching.join import Claim, join
from tests.formats.reports.test_reports import read
from tests.rules.matching.complaints import said
from tests.rules.matching.test_join import joined

ONE, OTHER = "The profile may be absent", "This crashes for guests"


@pytest.mark.parametrize(
    ("one", "other", "findings"),
    [
        (said(ONE, defect="null-dereference"), said(OTHER, defect="Null Dereference"), 1),
        (
            said(ONE, defect="null_dereference", category="security"),
            said(OTHER, 41, defect="CWE-0476", category="tests"),
            1,
        ),
        (said(ONE, defect="stale-cache"), said(OTHER, defect="stale cache"), 1),
        (said(ONE, defect="null-dereference"), said(OTHER, 45, defect="null-dereference"), 2),
        (said(ONE, defect="other"), said(OTHER, defect="other"), 2),
        (said("`user_id` may be None", defect="npe"), said("`order_id` may be None", 41, defect="npe"), 2),
        (said(ONE, defect="null-dereference"), said(ONE, defect="missing-timeout"), 2),
        (said(ONE, defect="CWE-89"), said(ONE, defect="xss"), 2),
        (said(ONE, defect="CWE-400"), said(ONE, defect="missing-timeout"), 1),
        (said(ONE, defect="null-dereference"), said(ONE), 1),
    ],
)
def test_a_defect_decides(one, other, findings):
    assert len(joined(one, other)) == findings


@given(
    st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 4), st.sampled_from(["", "xss", "race"])), max_size=12),
    st.booleans(),
)
def test_different_defects_never_share_a_finding(raised, exact):
    claims = [Claim(by, said(ONE, line, defect=kind, index=at)) for at, (by, line, kind) in enumerate(raised)]
    for group in join(claims, exact_duplicates=exact):
        assert len({member.observation.defect for member in group.members} - {""}) <= 1


def test_long_comments_that_share_only_the_words_of_their_code_stay_apart():
    one = "The `load_profile` helper opens the settings file for each request, which is slow when many users sign in."
    other = "For a guest without settings, `load_profile` raises, and the visitor ends up on an unexplained error page."
    assert len(joined(said(one), said(other))) == 2


@pytest.mark.parametrize(
    ("rule", "defect"),
    [
        ({"id": "py/sql", "properties": {"tags": ["external/cwe/cwe-1004", "external/cwe/cwe-089"]}}, "sql-injection"),
        ({"id": "B113", "properties": {"tags": ["external/cwe/cwe-400"]}}, "missing-timeout"),
        ({"id": "G1", "relationships": [{"target": {"id": "22", "toolComponent": {"name": "CWE"}}}]}, "path-traversal"),
        ({"id": "E501"}, ""),
    ],
)
def test_an_analyser_supplies_it(rule, defect):
    results = [{"ruleId": rule["id"], "message": {"text": "Bad"}}]
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x", "rules": [rule]}}, "results": results}]}
    assert defects.kind_of(read(log).findings[0].defect) == defect
