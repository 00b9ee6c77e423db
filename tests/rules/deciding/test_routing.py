"""The disposition that is proposed for a finding, and the scores and rulings that it rests on."""

from reviews.rules.deciding.assessment import rulings_of, scores_of
from reviews.rules.deciding.routing import propose, rank
from reviews.rules.vocabulary import Route, Severity, Stage
from tests.rules.records import cases, found, judged, policy, ran, round_of

PANEL, GATE, TIERED, UNANIMOUS = map(policy, ["panel", "gate", "tiered", "unanimous"])
MIXED = policy("tiered", "unanimous")
MERGES, REVISES = ran(vote="merge"), ran(vote="revise")
CONTESTED = "feature contested"


def proposed(record):
    proposal = propose(record.policy, record)["F1"]
    return " ".join([proposal.route, *(mark for mark in ("urgent", "contested", "kept") if getattr(proposal, mark))])


def was(disposition, severity="major", **keys):
    return {"disposition": disposition, "severity": severity, **keys}


def ruling(kind, key="F1"):
    return {"finding": key, "ruling": kind}


@cases(
    {
        "a major that a person lowered stays lowered": (
            found(earlier=was("inline_fix", by_person=True)),
            "inline_fix kept",
        ),
        "until it comes back graver": (found("blocker", earlier=was("inline_fix", by_person=True)), "feature"),
        "what the policy dropped blocks once it would": (found(earlier=was("drop", "minor")), "feature"),
        "and otherwise stays dropped": (found("minor", earlier=was("drop", "minor")), "drop kept"),
        "but never as a security blocker": (
            found("blocker", alert=True, in_scope=False, earlier=was("drop", "minor")),
            "ticket urgent",
        ),
        "which keeps any other disposition": (
            found("blocker", alert=True, in_scope=False, earlier=was("ticket", "blocker")),
            "ticket urgent kept",
        ),
        "a reviewer on trial cannot bring a feature back": (found(trial=True, earlier=was("feature")), "drop"),
    }
)
def test_a_finding_that_is_raised_again(given, expected):
    assert proposed(round_of(PANEL, ran(), given)) == expected


def adherence(severity, **keys):
    return round_of(TIERED, ran(lens="adherence", **keys), found(severity, in_scope=False))


@cases(
    {
        "an adherence blocker blocks wherever it is": (adherence("blocker"), "feature"),
        "an adherence major does not": (adherence("major"), "ticket"),
        "nor does an analyser's blocker": (adherence("blocker", analyser=True), "ticket urgent"),
        "only a ticket is urgent": (
            round_of(policy(routing={"out_of_scope": {"blocker": "defer"}}), found("blocker", in_scope=False)),
            "defer",
        ),
        "a security blocker from a trial is a ticket, and blocks nothing": (
            round_of(PANEL, found("blocker", alert=True, trial=True)),
            "ticket urgent",
        ),
        "a must-fix blocks under tiers": (round_of(TIERED, found("minor", must_fix=True)), "feature"),
        "and nowhere else": (round_of(PANEL, found("minor", must_fix=True)), "inline_fix"),
        "a new major is lowered in a remediation": (round_of(PANEL, found(), remediation=True), "ticket"),
        "a carried one is not new": (round_of(PANEL, found(carried=True), remediation=True), "feature"),
        "low confidence drops a blocker": (round_of(GATE, found("blocker", confidence=3)), "drop"),
        "but not an unmet criterion": (round_of(GATE, found("blocker", confidence=3, criterion=1)), "feature"),
        "a major with no reviewer left was not voted away": (round_of(PANEL, found(by="")), "feature"),
    }
)
def test_a_new_finding(given, expected):
    assert proposed(given) == expected


def voted(*parts, under=UNANIMOUS):
    return round_of(under, *parts)


@cases(
    {
        "a dissenter's minor": (voted(REVISES, found("minor")), CONTESTED),
        "a merge vote beside an unmet criterion is dissent": (
            voted(ran(vote="merge", criteria=[judged("partial")]), found("minor")),
            CONTESTED,
        ),
        "not a major beside a merge vote": (voted(MERGES, found()), "ticket"),
        "unless an earlier round left it open": (voted(MERGES, found(carried=True)), CONTESTED),
        "which does not hold for a minor": (voted(MERGES, found("minor", carried=True)), "inline_fix"),
        "a major from a reviewer with no vote": (voted(ran(), found()), CONTESTED),
        "not its minor": (voted(ran(), found("minor")), "inline_fix"),
        "nor a dissenter's minor where votes are not taken": (
            voted(REVISES, found("minor"), under=policy(adjudication={"enabled": True, "votes": False})),
            "inline_fix",
        ),
    }
)
def test_what_needs_a_ruling(given, expected):
    assert proposed(given) == expected


@cases({"no vote": (None, "feature"), "revise": ("revise", "feature"), "merge": ("merge", "feature")})
def test_the_gates_own_blocker_is_neither_adjudicated_nor_voted_away(given, expected):
    gate = ran("gate", "gate", vote=given)
    assert proposed(voted(MERGES, gate, found("blocker", by="gate"), under=MIXED)) == expected


@cases({"valid first": (["valid", "unfounded"], "valid"), "uncertain last": (["unfounded", "uncertain"], "uncertain")})
def test_of_two_rulings_the_harder_stands(given, expected):
    judge = ran("judge", "adjudicate", rulings=[ruling(kind) for kind in given])
    assert rulings_of(voted(judge), Stage.ADJUDICATE)["F1"].ruling == expected


def scored(name, confidence, subject="F1", **keys):
    return ran(name, "score", subjects=[subject], scores=[{"finding": "F1", "confidence": confidence}], **keys)


@cases(
    {
        "the higher of two scorers'": ([scored("s", 9), scored("t", 2)], 9),
        "a finding's own second score": ([scored("s", 9), scored("s", 2, attempt=2)], 2),
        "not one that was not asked for": ([scored("s", 9), scored("s", 2, "F2", attempt=2)], 9),
    }
)
def test_which_score_counts(given, expected):
    assert scores_of(round_of(GATE, *given))["F1"].confidence == expected


def test_a_batch_is_sorted_by_proposal_then_severity_then_agreement():
    batch = [("feature", "blocker", 1), ("feature", "major", 4), ("feature", "major", 1), ("ticket", "blocker", 4)]
    ranks = [rank(Route(route), Severity(severity), agreement) for route, severity, agreement in batch]
    assert ranks == sorted(set(ranks))
    assert rank(None, Severity.BLOCKER, 1) == ranks[0]
