"""Single rules of the verdict: findings, the project's check, the gate and the fixer's commits."""

from reviews.rules.deciding.assessment import judged_criteria
from tests.rules.records import (
    accepts,
    cases,
    fixed,
    found,
    judged,
    policy,
    prior,
    ran,
    refuses,
    round_of,
    ruled,
    verdict_of,
)

PANEL, GATE, TIERED, SOLO = map(policy, ["panel", "gate", "tiered", "solo"])
JUDGED = policy(adjudication={"enabled": True})
APPROVED, REQUESTED = "approved: nothing_blocks", "changes_requested: features"
CHECK_FAILS = ran("check", "check", vote="revise")
BLOCKER = found("blocker", "feature")
CONTRADICTED = "escalated: gate_contradicts features"
ONE_CRITERION = {"criteria": [{"number": 1, "text": "It works"}]}


def gated(*parts, under=TIERED, size_waiver="", **report):
    """A round whose gate finds the one criterion met."""
    gate = ran("gate", "gate", criteria=[judged("met")], **report)
    record = round_of(under, ran(), gate, *parts, size_waiver=size_waiver, **ONE_CRITERION)
    return record.model_copy(update={"criteria": judged_criteria(record)})


@cases(
    {
        "an inline fix that comes back as a blocker blocks": (
            round_of(PANEL, ran(), prior(disposition="inline_fix"), BLOCKER),
            REQUESTED,
        ),
        "one major is only commented on": (round_of(GATE, ran(), found("major", "feature")), "commented: few_majors"),
        "one major blocks once a person makes it a feature": (
            round_of(GATE, ran(), found("major", "feature", proposed="drop", decided_by_person=True)),
            REQUESTED,
        ),
        "a dissent that nobody ruled on waits for a lead": (
            round_of(JUDGED, ran(), found("major", "feature", contested=True)),
            "escalated: dissent_unsettled",
        ),
        "a person's triage settles that dissent": (
            round_of(JUDGED, ran(), found("major", "feature", contested=True, decided_by_person=True)),
            REQUESTED,
        ),
    }
)
def test_findings(given, expected):
    assert ruled(given) == expected


def test_the_revision_request_leaves_out_what_waits_for_a_lead():
    record = round_of(JUDGED, ran(), BLOCKER, found("major", "feature", id="F2", contested=True))
    assert verdict_of(record).revision_request == ["F1"]


@cases({"refused": (refuses(), "specs"), "accepted": (accepts(), "development")})
def test_an_earlier_finding_sends_the_work_upstream_only_while_it_is_owed(given, expected):
    new = found("major", "feature", id="F2", finding_class="tech")
    assert verdict_of(round_of(SOLO, ran(audit=[given]), prior(finding_class="spec"), new)).returns_to == expected


@cases(
    {
        "panel starts no review": (round_of(PANEL, CHECK_FAILS), "escalated: check_failed"),
        "nor after a check that never ended": (
            round_of(PANEL, ran("check", "check", "missing", cause="It timed out.")),
            "escalated: check_failed",
        ),
        "inform forbids approval": (round_of(GATE, ran(), CHECK_FAILS), "escalated: check"),
        "so does require": (round_of(SOLO, ran(), CHECK_FAILS), "escalated: check"),
        "on any surface": (round_of(SOLO, ran(), CHECK_FAILS, surface="plan"), "escalated: check"),
        "even if a person let CI pass": (
            round_of(policy(ci="confirm"), ran(), CHECK_FAILS, ci_confirmation="lead: known to fail"),
            "escalated: check",
        ),
        "the first rules only warned": (round_of(GATE, ran(), CHECK_FAILS, rules_version=1), f"{APPROVED} (check)"),
        "unless CI was required": (round_of(SOLO, ran(), CHECK_FAILS, rules_version=1), "escalated: check"),
    }
)
def test_a_failing_check(given, expected):
    assert ruled(given) == expected


@cases(
    {
        "every criterion is met": (gated(), APPROVED),
        "it asks for a person": (gated(escalate=True), "escalated: gate_escalated"),
        "it has no say under a policy without one": (gated(escalate=True, under=PANEL), APPROVED),
        "the check fails": (gated(CHECK_FAILS), "changes_requested: check"),
        "the check failed before the fixer's commits": (gated(CHECK_FAILS, fixed()), APPROVED),
        "it is silent on a blocker": (gated(BLOCKER), REQUESTED),
        "it upholds a blocker": (gated(BLOCKER, audit=[refuses()]), REQUESTED),
        "it dismisses a blocker": (gated(BLOCKER, audit=[accepts()]), CONTRADICTED),
        "it finds met what the panel found unmet": (
            gated(found("blocker", "feature", criterion=1)),
            CONTRADICTED,
        ),
        "it dismisses a major": (gated(found("major", "feature"), audit=[accepts()]), CONTRADICTED),
        "it votes to reject": (gated(vote="reject"), "escalated: gate_escalated"),
        "it dismisses a blocker that a person upheld": (
            gated(found("blocker", "feature", decided_by_person=True), audit=[accepts()]),
            REQUESTED,
        ),
    }
)
def test_the_gate(given, expected):
    assert ruled(given) == expected


@cases(
    {
        "14 files pass": (gated(fixed(files=14)), APPROVED),
        "15 files escalate": (gated(fixed(files=15)), "escalated: unreviewable"),
        "a lead's waiver holds": (gated(fixed(files=15), size_waiver="kim"), f"{APPROVED} (size_waived)"),
        "only tiers have a limit": (round_of(PANEL, ran(), fixed("polish", files=15)), APPROVED),
    }
)
def test_the_size_limit_is_checked_again_after_a_fixer(given, expected):
    assert ruled(given) == expected


@cases(
    {
        "the panel's least favourable answer": (
            [ran("a", criteria=[judged("missing")]), ran("b", criteria=[judged("met")])],
            ("missing", "a"),
        ),
        "the gate over the panel": (
            [ran(criteria=[judged("missing")]), ran("gate", "gate", criteria=[judged("met")])],
            ("met", "gate"),
        ),
        "the gate's second attempt over its first": (
            [
                ran("gate", "gate", criteria=[judged("partial")]),
                ran("gate", "gate", attempt=2, criteria=[judged("met")]),
            ],
            ("met", "gate"),
        ),
    }
)
def test_who_has_the_last_word_on_a_criterion(given, expected):
    [criterion] = judged_criteria(round_of(TIERED, *given, **ONE_CRITERION))
    assert (criterion.status, criterion.judged_by) == expected
