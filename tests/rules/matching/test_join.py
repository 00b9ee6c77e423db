from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.rules.matching.join import Claim, join
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity
from tests.rules.matching.complaints import LINES, claim_lists, said

TIMEOUT, HANGS = "call has no timeout", "request can hang forever, no timeout is set"


def joined(*observations, by="abcdefgh", **options):
    claims = [Claim(by[at], seen.model_copy(update={"index": at})) for at, seen in enumerate(observations)]
    return join(claims, **options)


def shape(groups):
    return sorted(sorted(member.observation.index for member in group.members) for group in groups)


def test_a_reworded_issue_is_one_finding_and_another_on_its_line_stays_apart():
    groups = joined(said(TIMEOUT), said(HANGS, 41), said("token is logged"), said(TIMEOUT), by="ABCA")
    assert shape(groups) == [[0, 1, 3], [2]]
    assert [group.agreement for group in groups] == [2, 1]


def test_every_member_but_the_lead_says_why_it_was_joined():
    [group] = joined(said(TIMEOUT), said(HANGS, 41), said(TIMEOUT))
    assert [member.reason for member in group.members] == [
        "",
        "same line; same title",
        "1 line away; both mention timeout",
    ]


@pytest.mark.parametrize(
    "one, other",
    [
        (said(TIMEOUT), said(HANGS, 45)),
        (said(TIMEOUT, 10, end_line=38), said(HANGS)),
        (said(TIMEOUT, 1, end_line=2**31 - 1), said(TIMEOUT, 900)),
        (said(TIMEOUT), said(TIMEOUT, None)),
        (said(TIMEOUT), said(TIMEOUT, None, None)),
        (said("The migration drops the orders table", None, None), said("Orders table is dropped", None, None)),
        (said(TIMEOUT, category="security"), said(HANGS, category="correctness")),
        (said(TIMEOUT, rule="S113"), said("Call to requests without timeout", rule="B113")),
        (said("Bug", detail="The discount is applied twice"), said("Discount applied twice")),
        (said("retryCount is never reset", None, None), said("retry_count isn't reset", None, None)),
        (said("请求没有设置超时"), said("该请求缺少超时设置", 41)),
        (said("Запрос без таймаута"), said("запрос отправлен без таймаута")),
        (said("fetch_user() has no timeout"), said("requests.get() can hang without a timeout")),
        (said("???"), said("???")),
        (said("one", criterion=2), said("other", None, None, criterion=2)),
        (said("one", finding="i1-F1"), said("other", 90, finding="i1-F1")),
        (said(TIMEOUT, finding="i1-F1"), said(HANGS)),
    ],
)
def test_one_issue(one, other):
    assert shape(joined(one, other)) == [[0, 1]]


@pytest.mark.parametrize(
    "one, other",
    [
        (said(TIMEOUT), said(TIMEOUT, 46)),
        (said(TIMEOUT), said(TIMEOUT, path="other.py")),
        (said(TIMEOUT, category="security"), said(TIMEOUT, category="style")),
        (said(TIMEOUT, rule="S113"), said(TIMEOUT, 41, rule="S113")),
        (said("user_id may be None"), said("order_id may be None")),
        (said("`os` is unused", 1), said("`sys` is unused", 2)),
        (said("user_id may be None", None, None), said("user_id shadows a global", None, None)),
        (said(TIMEOUT, criterion=1), said(TIMEOUT, criterion=2)),
        (said(TIMEOUT, criterion=1), said(TIMEOUT)),
        (said(TIMEOUT, finding="i1-F1"), said(TIMEOUT, finding="i1-F2")),
    ],
)
def test_two_issues(one, other):
    assert shape(joined(one, other)) == [[0], [1]]


def test_a_place_joins_what_the_words_alone_would_not():
    titles = ("File handle is never closed", "Resource leak: open() without a with block")
    assert len(joined(*(said(title) for title in titles))) == 1
    assert len(joined(*(said(title, None, None) for title in titles))) == 2


@pytest.mark.parametrize("rule", ["", "S113"])
def test_the_same_complaint_on_two_lines_stays_two_and_each_finds_its_own_partner(rule):
    groups = joined(said(TIMEOUT, rule=rule), said(TIMEOUT, 41, rule=rule), said(HANGS, 41), said(HANGS), by="aabb")
    assert shape(groups) == [[0, 3], [1, 2]]


def test_two_rules_of_one_analyser_on_one_line_stay_two():
    titles = {"ANN001": "Missing type annotation for argument", "ANN201": "Missing return type annotation"}
    assert len(joined(*(said(title, rule=rule) for rule, title in titles.items()), by="aa")) == 2


def test_an_observation_without_a_place_does_not_bridge_two_places_or_lead():
    groups = joined(said(TIMEOUT, None, None), said(TIMEOUT), said(TIMEOUT, 90))
    assert sorted(group.lead.observation.line for group in groups) == [40, 90]


def test_near_neighbours_do_not_chain_down_the_file():
    for group in joined(*(said(TIMEOUT, line) for line in range(10, 42, 4))):
        lines = [member.observation.line for member in group.members]
        assert max(lines) - min(lines) <= 10


def test_different_issues_on_one_line_never_join_and_most_rewordings_do():
    missed = []
    for line in LINES:
        titles = [(issue, title) for issue, wordings in enumerate(line) for title in wordings]
        for (issue, title), (other_issue, other) in combinations(titles, 2):
            together = len(joined(said(title), said(other))) == 1
            assert issue == other_issue or not together, (title, other)
            missed += [(title, other)] * (issue == other_issue and not together)
    assert len(missed) <= 4, missed


def test_severity_is_the_highest_and_agreement_does_not_raise_it():
    assert joined(*[said(TIMEOUT, severity="nit")] * 4)[0].severity is Severity.NIT
    assert joined(said(TIMEOUT, severity="nit"), said(HANGS, severity="major"))[0].severity is Severity.MAJOR


def test_groups_come_by_severity_then_agreement():
    groups = joined(said("alone", 1), said(TIMEOUT), said(HANGS), said("grave", 99, severity="blocker"))
    assert [(group.severity, group.agreement) for group in groups] == [("blocker", 1), ("minor", 2), ("minor", 1)]


def test_repeating_oneself_does_not_win_the_lead():
    [group] = joined(*[said(HANGS)] * 3, said("call has no timeout and can hang forever"), said(TIMEOUT), by="aaabc")
    assert group.lead.reviewer == "b"


@pytest.mark.parametrize(
    "winner, loser",
    [
        ({"confidence": 9, "severity": "nit"}, {"confidence": 8, "severity": "blocker"}),
        ({"confidence": 1}, {}),
        ({"severity": "major"}, {"evidence": "a long quotation"}),
        ({"evidence": "a long quotation"}, {"evidence": "short"}),
    ],
)
def test_leading_by_confidence_then_severity_then_evidence(winner, loser):
    assert joined(said(TIMEOUT, **loser), said(HANGS, **winner), lead="confidence")[0].lead.reviewer == "b"


@pytest.mark.parametrize(
    "other, by, findings",
    [
        (said("token is logged", category="bug"), "ab", 1),
        (said("token is logged", category="bug"), "aa", 1),
        (said("token is logged", 41, category="bug"), "ab", 2),
        (said("token is logged", category="security"), "ab", 2),
        (said("token is logged", category="bug", criterion=1), "ab", 2),
    ],
)
def test_exact_duplicates(other, by, findings):
    assert len(joined(said(TIMEOUT, category="bug"), other, by=by, exact_duplicates=True)) == findings


def test_partners_are_found_in_a_batch_too_large_to_compare_whole():
    claims = [
        Claim(reviewer, Observation(index=issue, title=f"{start} alpha{issue} beta{issue}"))
        for issue in range(400)
        for reviewer, start in (("a", "wrong"), ("b", "broken"))
    ]
    assert shape(join(claims)) == [[issue, issue] for issue in range(400)]


@given(claim_lists, st.booleans(), st.sampled_from(["representative", "confidence"]), st.data())
def test_order_does_not_matter_and_each_observation_is_kept_once(claims, exact, lead, data):
    groups = join(claims, exact_duplicates=exact, lead=lead)
    assert join(data.draw(st.permutations(claims)), exact_duplicates=exact, lead=lead) == groups
    kept = [(member.observation.index, member.reviewer) for group in groups for member in group.members]
    assert sorted(kept) == [(claim.observation.index, claim.reviewer) for claim in claims]
    assert all(bool(member.reason) == bool(at) for group in groups for at, member in enumerate(group.members))


@given(claim_lists)
def test_a_finding_has_one_file_one_criterion_and_a_rule_on_one_line(claims):
    for group in join(claims):
        seen = [member.observation for member in group.members]
        assert len({each.criterion for each in seen}) == 1
        if seen[0].criterion is None and not any(each.finding for each in seen):
            assert len({each.path for each in seen} - {None}) <= 1
            placed = {(each.rule, each.line) for each in seen if each.rule and each.path and each.line}
            assert len(placed) == len(dict(placed))
