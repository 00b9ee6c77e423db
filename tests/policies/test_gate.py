import pytest

from reviews.errors import Refusal
from tests.desk import audited, report, routes, rules, seen

SCORER = {"name": "scorer", "role": "scorer"}
TITLES = ["The call has no timeout", "The result is never checked", "Loop never ends"]


def scores(*values):
    return {
        "scores": [
            {"finding": f"i1-F{n}", "confidence": value, "reason": "weighed"} for n, value in enumerate(values, 1)
        ]
    }


def raise_these(desk, *severities, **more):
    desk.say(
        "a",
        report(
            *(
                seen(title, line, severity, **more)
                for title, line, severity in zip(TITLES, (10, 30, 50), severities, strict=False)
            )
        ),
    )


@pytest.mark.parametrize(
    ("severities", "given", "outcome"),
    [
        (["blocker"], [8], "changes_requested"),
        (["blocker"], [7], "approved"),
        (["blocker"], [75], "changes_requested"),
        (["blocker"], [74], "approved"),
        (["blocker"], ["high"], "changes_requested"),
        (["blocker"], ["medium"], "approved"),
        (["major"], [8], "commented"),
        (["major", "major"], [8, 8], "commented"),
        (["major", "major", "major"], [8, 8, 8], "changes_requested"),
        (["major", "major", "major"], [8, 8, 7], "commented"),
        (["minor", "nit"], [10, 10], "approved"),
    ],
)
def test_threshold_and_verdict(desk, severities, given, outcome):
    desk.use("gate", "a", SCORER)
    raise_these(desk, *severities, confidence=2)
    desk.say("scorer", scores(*given))
    record = desk.review(accept=False)
    assert (record.state, record.outcome, len(record.findings)) == ("closed", outcome, len(severities))


@pytest.mark.parametrize(
    ("own", "route"), [({"confidence": 7}, "drop"), ({"confidence": 8}, "feature"), ({}, "feature")]
)
def test_an_unscored_finding_keeps_its_reviewers_confidence(desk, own, route):
    desk.use("gate", "a", SCORER)
    raise_these(desk, "blocker", **own)
    desk.say("scorer", scores())
    assert routes(desk.review()) == {"i1-F1": route}


def test_the_scorer_gets_the_findings_but_not_the_diff(desk):
    desk.use("gate", "a", SCORER)
    raise_these(desk, "major", evidence="see the call")
    desk.say("scorer", scores(9))
    desk.review()
    packet, brief = desk.packet("scorer"), (desk.replies / "scorer/brief").read_text()
    assert [(f["id"], f["evidence"], f["in_scope"]) for f in packet["findings"]] == [("i1-F1", "see the call", True)]
    assert packet["diff"] == "" and "fetch(30)" not in brief and "Fetch the values" in brief


@pytest.mark.parametrize("reply", [None, "Nothing matters", scores(1, 1)])
def test_a_scorer_that_fails_or_invents_a_finding_never_approves(desk, reply):
    desk.use("gate", "a", SCORER | {"required": False})
    raise_these(desk, "nit")
    desk.say("scorer", reply, scores(1))
    assert desk.review().outcome == "escalated"
    assert (desk.review().outcome, desk.runs("a")) == ("approved", 1)


def test_a_score_cannot_dismiss_a_security_blocker(desk):
    desk.use("gate", "a", SCORER)
    raise_these(desk, "blocker", category="security")
    desk.say("scorer", scores(1))
    record = desk.review()
    assert (record.outcome, rules(record), routes(record)) == (
        "escalated",
        ["security_dismissed"],
        {"i1-F1": "feature"},
    )


def test_serious_findings_can_be_scored_again_on_their_own(desk):
    desk.use("gate", "a", SCORER, scoring={"individually": True})
    raise_these(desk, "blocker", "minor")
    desk.say("scorer", scores(9, 9), scores(3, 3))
    record = desk.review()
    assert [a.subjects for a in record.assignments[1:]] == [["i1-F1", "i1-F2"], ["i1-F1"]]
    assert routes(record) == {"i1-F1": "drop", "i1-F2": "inline_fix"}


def test_exact_duplicates_are_one_finding_led_by_confidence(desk):
    desk.use("gate", "a", "b")
    desk.say("a", report(seen("Wrong constant", severity="blocker", category="bug", confidence=8)))
    desk.say("b", report(seen("Off by one", severity="minor", category="bug", confidence=9)))
    record = desk.review()
    assert [(f.title, f.severity, f.agreement) for f in record.findings] == [("Wrong constant", "blocker", 2)]
    assert [source.reviewer for source in record.findings[0].sources] == ["b", "a"]
    assert [skip.name for skip in record.skipped] == ["scorer"]


def test_a_dropped_finding_blocks_once_it_scores_higher(desk):
    desk.use("gate", "a", SCORER)
    raise_these(desk, "blocker")
    desk.say("scorer", scores(3), scores(9))
    desk.review()
    assert routes(desk.review(again=True)) == {"i1-F1": "feature"}


def test_the_summary_has_at_most_500_characters(desk):
    desk.use("gate", *(f"reviewer-{n}" for n in range(8)))
    for n in range(8):
        desk.say(f"reviewer-{n}", None)
    assert len(desk.review().summary) in (499, 500)


@pytest.mark.parametrize(("confidence", "severity"), [(2, "nit"), (8, "blocker")])
def test_a_blocker_does_not_borrow_the_confidence_of_a_nit_beside_it(desk, confidence, severity):
    desk.use("gate", "a", "b")
    desk.say("a", report(seen(severity="blocker", confidence=confidence)))
    desk.say("b", report(seen(severity="nit", confidence=9)))
    (finding,) = desk.review().findings
    assert (finding.severity, finding.severities) == (severity, ["blocker", "nit"])


@pytest.mark.parametrize(
    ("severity", "second", "audit"), [("major", "approved", {}), ("blocker", "changes_requested", {"i1-F1": "refused"})]
)
def test_each_round_is_judged_by_its_own_scores_and_only_what_blocked_is_audited(desk, severity, second, audit):
    desk.use("gate", "a", SCORER)
    raise_these(desk, severity)
    desk.say("scorer", scores(9), scores(1))
    assert len(desk.review().work_items) == len(audit)
    desk.repo.commit({"README.md": "# The shop\n"})
    record = desk.review()
    assert (record.outcome, audited(record), [one.id for one in record.findings]) == (second, audit, ["i1-F1"])


def test_a_threshold_for_one_run_and_a_scorer_with_its_own_prompt(desk):
    desk.use("gate", "a", SCORER)
    desk.say("a", report(seen(severity="blocker"), seen(TITLES[1], 30), summary="Mostly about timeouts."))
    issues = [
        {"file": "app.py", "line": 10, "title": TITLES[0], "confidence": 6},
        {"title": TITLES[1], "confidence": 2},
    ]
    desk.say("scorer", {"verdict": "APPROVED", "issues": issues, "reason": "Nothing much."})
    record = desk.review(threshold=6)
    assert (record.outcome, routes(record)) == ("changes_requested", {"i1-F1": "feature", "i1-F2": "drop"})
    assert "Mostly about timeouts." in (desk.replies / "scorer/brief").read_text()
    with pytest.raises(Refusal, match="no threshold"):
        desk.review(policy="panel", threshold=6)


def test_a_security_lens_makes_any_kind_of_blocker_a_security_blocker(desk):
    desk.use("gate", {"name": "a", "lens": "security"}, SCORER)
    raise_these(desk, "blocker", category="path-traversal")
    desk.say("scorer", scores(1))
    assert rules(desk.review()) == ["security_dismissed"]
