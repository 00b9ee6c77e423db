"""Who answers for an earlier finding, which answer stands, and where the finding stands afterwards."""

from reviews.rules.deciding.audit import audit, unconfirmed
from reviews.rules.deciding.status import Audited, Raised, standing
from reviews.rules.vocabulary import Route
from tests.rules.records import accepts, cases, fixed, found, judged, policy, prior, ran, refuses, round_of

PANEL, TIERED = policy("panel"), policy("tiered")
ACCEPTS, REFUSES = ran(audit=[accepts()]), ran(audit=[refuses()])
REGRESSION = ran("regression", lens="regression", audit=[accepts()])
SETTLED = {"disposition": "drop", "severity": "major", "by_person": True, "settled": True}


def entries(*parts, under=PANEL, **facts):
    return audit(under, round_of(under, *parts, **facts))


def statuses(*parts, **facts):
    return " ".join(entry.status for entry in entries(*parts, **facts))


@cases(
    {
        "both accept": (ran("b", audit=[accepts()]), "accepted"),
        "one refusal stands": (ran("b", audit=[refuses()]), "refused"),
        "silence is not acceptance": (ran("b"), "unanswered"),
        "nor is an optional reviewer's": (ran("b", required=False), "unanswered"),
        "an optional reviewer's refusal stands": (ran("b", required=False, audit=[refuses()]), "refused"),
        "a required reviewer that failed is waited for": (ran("b", state="failed"), "unanswered"),
        "an optional one is not": (ran("b", state="failed", required=False), "accepted"),
        "one that is now on trial has no say": (ran("b", trial=True, audit=[refuses()]), "accepted"),
    }
)
def test_a_finding_of_two_reviewers_of_which_the_first_accepts(given, expected):
    assert statuses(prior(by="a b"), ACCEPTS, given) == expected


@cases(
    {
        "an analyser read the file again": ([prior(), ran(analyser=True, read=["a.py"])], "accepted"),
        "it read only other files": ([prior(), ran(analyser=True, read=["b.py"])], "unanswered"),
        "its finding was about no file": ([prior(path=None), ran(analyser=True, read=["b.py"])], "accepted"),
        "the criterion is now met": ([prior(criterion=1), ran(criteria=[judged("met")])], "accepted"),
        "it is partly met": ([prior(criterion=1), ran(criteria=[judged("partial")])], "unanswered"),
        "another one is met": ([prior(criterion=1), ran(criteria=[judged("met", 2)])], "unanswered"),
        "its reviewer has left, and the regression check accepts": ([prior(), REGRESSION], "accepted"),
    }
)
def test_acceptance_without_a_word_from_its_reviewer(given, expected):
    assert statuses(*given) == expected


@cases(
    {
        "is a refusal, whatever the reviewer says": ([ACCEPTS, found()], "refused"),
        "by a reviewer on trial means nothing": ([ACCEPTS, found(trial=True)], "accepted"),
        "after a person settled it leaves it settled": ([REFUSES, found(earlier=SETTLED)], "settled"),
        "and dropped in triage settles it": ([REFUSES, found(route="drop")], "settled"),
    }
)
def test_raising_it_again(given, expected):
    assert statuses(prior(), *given) == expected


@cases(
    {
        "its reviewer's words": ([ran(audit=[refuses(note="Still slow.")]), found()], "Still slow."),
        "else that it was raised again": ([REFUSES, found()], "Raised again."),
        "with nothing for a reviewer that gave none": (
            [REFUSES, ran("b", audit=[refuses(note="Still slow.")])],
            "Still slow.",
        ),
    }
)
def test_a_refusal_gives_its_reason(given, expected):
    assert [entry.note for entry in entries(prior(by="a b"), *given)] == [expected]


@cases({"no reviewer can clear it": (ACCEPTS, "unanswered"), "a refusal still counts": (REFUSES, "refused")})
def test_a_security_blocker_on_unchanged_code(given, expected):
    assert statuses(prior(reserved=True), given) == expected


@cases({"breaks a silence": (ran(), "accepted"), "does not outvote a refusal": (REFUSES, "refused")})
def test_a_persons_answer(given, expected):
    assert statuses(prior(), given, personal_answers=[{"by": "kim", "finding": "F1", "accepted": True}]) == expected


GATE_ACCEPTS = ran("gate", "gate", id=7, subjects=["F1"], audit=[accepts()])


@cases(
    {
        "a finding that the fixer mended": ([found(), fixed()], "accepted"),
        "an earlier one that the panel had refused": ([prior(), REFUSES, fixed()], "accepted"),
        "an earlier one that the panel had raised again": ([prior(), ran(), found(), fixed()], "accepted"),
        "not a simplification that it accepts without an argument": ([found("minor", must_fix=True)], ""),
        "not a major that is called a simplification": ([found("major", must_fix=True)], ""),
        "not any other minor": ([found("minor")], ""),
        "not an earlier finding that nobody mended": ([prior(), REFUSES], "refused"),
        "not one whose fix was turned down": ([found(), fixed(applied=False)], ""),
        "not one that the gate itself raises again": ([found(by="gate", assignment=7), fixed()], ""),
        "not one that only a reviewer on trial raised": ([found(trial=True), fixed()], ""),
        "not one that has since been merged into another": ([found(id="F2"), fixed()], ""),
    }
)
def test_what_the_gates_acceptance_clears(given, expected):
    assert statuses(GATE_ACCEPTS, *given, under=TIERED) == expected


@cases(
    {
        "its reviewer accepts": ({"audit": [accepts()]}, []),
        "it refuses": ({"audit": [refuses()]}, ["F1"]),
        "it is silent": ({}, ["F1"]),
        "it accepts something else": ({"audit": [accepts("F2")]}, ["F1"]),
        "it fails": ({"state": "failed"}, ["F1"]),
        "an analyser no longer reports it": ({"analyser": True}, []),
        "it still does": ({"analyser": True, "findings": [{"title": "As a saw it"}]}, ["F1"]),
        "it reports something in another's words": ({"analyser": True, "findings": [{"title": "As b saw it"}]}, []),
    }
)
def test_which_inline_fixes_are_unconfirmed(given, expected):
    confirmation = ran("a", "confirm", subjects=["F1"], **given)
    assert unconfirmed(round_of(PANEL, found("minor", "inline_fix", by="a b"), confirmation)) == expected


FEATURE_BY_PERSON = Raised(Route.FEATURE, by_person=True)


@cases(
    {
        "a feature stays owed through a batch that nobody triaged": ([FEATURE_BY_PERSON, Raised(None)], ("open", True)),
        "an untriaged finding can be accepted": ([Raised(None), Audited(accepted=True)], ("accepted", False)),
        "a kept decision is still the person's": (
            [FEATURE_BY_PERSON, Raised(Route.FEATURE, kept=True)],
            ("open", True),
        ),
        "the policy's new decision is not": ([FEATURE_BY_PERSON, Raised(Route.DROP)], ("routed", False)),
        "nor is the policy's kept one": ([Raised(Route.DROP), Raised(Route.DROP, kept=True)], ("routed", False)),
    }
)
def test_where_a_finding_stands_and_whether_a_person_put_it_there(given, expected):
    now = standing(given)
    assert (now.status, now.by_person) == expected
