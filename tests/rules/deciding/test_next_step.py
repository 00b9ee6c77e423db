"""What a round does next, and who is asked about which findings."""

from reviews.rules.deciding.next_step import Assign, TakeFix, next_step, skipped_stages
from tests.rules.records import cases, fixed, found, judged, policy, ran, round_of, staff

A, GATEKEEPER, FIXER = staff("a"), staff("gate", "gate"), staff("fixer", "fixer")
SCORER, JUDGE = staff("scorer", "scorer"), staff("judge", "adjudicator")
TIERED = policy("tiered", reviewers=[A, staff("scope"), staff("simplify"), GATEKEEPER])
SCORED = policy("gate", reviewers=[A, SCORER])
FAILED = ran("b", state="failed")
SPENT = {"input_tokens": 1_000_000}
SETTLED = {"disposition": "feature", "severity": "major", "by_person": True, "settled": True}


def due(record):
    """An assignment reads as its stage, its reviewer and its findings: `score scorer F1`."""
    match step := next_step(record.policy, record):
        case Assign(tasks):
            return ", ".join(" ".join([task.stage, task.reviewer.name, *task.subjects]) for task in tasks)
        case TakeFix(objection=objection):
            return "turn the commits down" if objection else "take the commits"
    return step


@cases(
    {
        "a change of too many files runs nobody": (
            round_of(TIERED, unreviewable=True, simplifiers=["simplify"]),
            "close",
        ),
        "a missing report stops further reviewers": (
            round_of(TIERED, ran(), FAILED, simplifiers=["simplify"]),
            "close",
        ),
        "and the assessors": (round_of(SCORED, ran(), FAILED, found()), "propose"),
        "as a spent budget does": (round_of(SCORED, ran(usage=SPENT), found()), "propose"),
        "a failure on trial stops nothing": (
            round_of(SCORED, ran(), ran("new", state="failed", trial=True), found()),
            "score scorer F1",
        ),
        "a person triages what is new": (round_of(policy("panel"), ran(), found(proposed="feature")), "triage"),
        "but not what only a trial raised": (
            round_of(policy("panel"), ran(), found(proposed="drop", trial=True)),
            "take_proposals",
        ),
    }
)
def test_when_a_round_stops(given, expected):
    assert due(given) == expected


@cases(
    {
        "a clean report": ({}, "gate gate"),
        "a minor": ({"findings": [{"title": "x", "tag": "consider"}]}, "review scope"),
        "a muted minor": ({"findings": [{"title": "x", "tag": "nofollow"}]}, "gate gate"),
        "a vote against": ({"vote": "revise"}, "review scope"),
        "an unmet criterion": ({"criteria": [judged("missing")]}, "review scope"),
        "another lens's vote against": ({"vote": "revise", "lens": "adherence"}, "gate gate"),
    }
)
def test_when_the_lone_perspective_calls_the_others(given, expected):
    assert due(round_of(TIERED, ran(**{"lens": "correctness"} | given), reserve=["scope"])) == expected


@cases({"adherence": ("adherence", "gate gate"), "any other": ("correctness", "simplify simplify")})
def test_whose_blocker_skips_simplify(given, expected):
    blocks = ran(lens=given, findings=[{"title": "x", "severity": "blocker"}])
    assert due(round_of(TIERED, blocks, simplifiers=["simplify"])) == expected


def test_a_skipped_stage_says_whether_the_round_stopped_or_had_no_need_of_it():
    def reasons(*parts):
        return {skip.name: skip.reason for skip in skipped_stages(SCORED, round_of(SCORED, *parts))}

    assert reasons(ran(), ran("scorer", "score")) == {}
    assert reasons(ran()) == {"scorer": "There was nothing to score."}
    assert reasons(ran(), FAILED) == reasons(ran(usage=SPENT)) == {"scorer": "The round stopped before its turn."}


def test_a_role_that_nobody_fills_is_recorded_as_skipped():
    [skip] = skipped_stages(policy("unanimous"), round_of(policy("unanimous"), ran()))
    assert (skip.name, skip.reason) == ("adjudicator", "No reviewer has the role adjudicator.")


TWO_SCORERS = policy("gate", reviewers=[A, SCORER, staff("second", "scorer")])
ONE_BY_ONE = policy(reviewers=[A, SCORER], scoring={"enabled": True, "individually": True})


@cases(
    {
        "not a criterion": (round_of(SCORED, ran(), found(criterion=1)), "propose"),
        "not a trial's finding": (round_of(SCORED, ran(), found(trial=True)), "propose"),
        "not a settled one": (round_of(SCORED, ran(), found(earlier=SETTLED)), "propose"),
        "after an addendum, only what it added": (
            round_of(ONE_BY_ONE, ran(), found(route="feature"), found(id="F2")),
            "score scorer F2",
        ),
        "and only that on its own": (
            round_of(
                ONE_BY_ONE, ran(), found(route="feature"), found(id="F2"), ran("scorer", "score", subjects=["F2"])
            ),
            "score scorer F2",
        ),
        "what only another scorer has seen": (
            round_of(TWO_SCORERS, ran(), found(), ran("scorer", "score", subjects=["F1"])),
            "score second F1",
        ),
    }
)
def test_what_is_scored(given, expected):
    assert due(given) == expected


@cases(
    {
        "a dissenter's finding": (found(), "adjudicate judge F1"),
        "not one that a person settled": (found(earlier=SETTLED), "propose"),
        "not one under the threshold": (found(confidence=2), "propose"),
        "not a security blocker out of scope": (found("blocker", alert=True, in_scope=False), "propose"),
    }
)
def test_what_the_adjudicator_is_asked(given, expected):
    assert due(round_of(policy("gate", "unanimous", reviewers=[A, JUDGE]), ran(vote="revise"), given)) == expected


@cases(
    {
        "it is asked about the features": (round_of(TIERED, ran(), found(), found("nit", id="F2")), "gate gate F1"),
        "not where no review took place": (round_of(TIERED, ran(state="failed", required=False)), "close"),
        "not where the policy has it off": (round_of(policy(reviewers=[A, GATEKEEPER]), ran()), "close"),
    }
)
def test_when_the_gate_runs(given, expected):
    assert due(given) == expected


FEATURE, INLINE = found(route="feature"), found("minor", "inline_fix")
ISSUED = {"outcome": "changes_requested", "reasons": [], "integrity": "complete", "at": "2026-01-01T12:00Z"}
WITH_FIXER = policy(reviewers=[A, FIXER], tiers={"manuscript_paths": ["*.tex"]})


def gated(*parts, fixer=FIXER, **facts):
    return round_of(policy("tiered", reviewers=[A, GATEKEEPER, fixer]), ran(), ran("gate", "gate"), *parts, **facts)


@cases(
    {
        "a feature": (gated(FEATURE), "fix fixer F1"),
        "not on a manuscript": (gated(FEATURE, prose=True), "close"),
        "not once a verdict is out": (gated(FEATURE, verdicts=[ISSUED]), "close"),
        "not on trial": (gated(FEATURE, fixer=FIXER | {"trial": True}), "close"),
        "not without a gate to judge the result": (round_of(WITH_FIXER, ran(), FEATURE), "close"),
        "an inline fix": (round_of(WITH_FIXER, ran(), INLINE), "polish fixer F1"),
        "not in a round that escalates": (round_of(WITH_FIXER, ran(read=[]), INLINE), "close"),
        "not in a manuscript's file": (
            round_of(WITH_FIXER, ran(), found("minor", "inline_fix", path="paper.tex")),
            "close",
        ),
        "not one whose reviewer cannot be asked to confirm it": (
            round_of(policy(reviewers=[{"name": "a", "forge": "a[bot]"}, FIXER]), ran(), INLINE),
            "close",
        ),
    }
)
def test_what_a_fixer_is_given(given, expected):
    assert due(given) == expected


def test_a_fix_goes_back_to_the_gate_and_an_inline_fix_to_its_reviewer():
    fix, polish = (ran("fixer", stage, subjects=["F1"], new_head="new") for stage in ("fix", "polish"))
    assert due(gated(FEATURE, fix)) == "take the commits"
    assert due(gated(FEATURE, fix, fixed())) == "gate gate F1"
    assert due(gated(INLINE, polish)) == "confirm a F1"
    assert due(gated(INLINE, polish, ran("a", "confirm", subjects=["F1"]))) == "turn the commits down"
