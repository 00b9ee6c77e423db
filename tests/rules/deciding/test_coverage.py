"""Who counts as having reviewed, what counts as read, and what a round is charged."""

from datetime import UTC, datetime, timedelta

from reviews.rules.deciding.coverage import telemetry, unread_files
from tests.rules.records import cases, changed, found, policy, ran, round_of, ruled, verdict_of

PANEL, TIERED, SOLO = map(policy, ["panel", "tiered", "solo"])
APPROVED, UNREAD = "approved: nothing_blocks", "escalated: unread"
READS_NOTHING = ran(read=[])
SPEC = changed("spec.md", kind="documentation")
PICTURE = changed("a.png", kind="binary", binary=True, added=0)
KNOWN = {"input_tokens": 10, "output_tokens": 5, "cost": 0.25}


def minutes(start, end=None):
    noon = datetime(2026, 1, 1, 12, tzinfo=UTC)
    return {"started_at": noon + timedelta(minutes=start), "ended_at": end and noon + timedelta(minutes=end)}


def test_a_reviewer_on_trial_that_fails_only_warns():
    record = round_of(PANEL, ran(), ran("new", state="failed", trial=True))
    assert (ruled(record), verdict_of(record).integrity) == (f"{APPROVED} (optional_reviewer_failed)", "complete")


def test_a_reviewer_on_trial_does_not_make_up_the_quorum():
    absent = ran("c", state="missing", required=False)
    record = round_of(policy("unanimous"), ran("a"), ran("b"), absent, ran("new", trial=True))
    assert ruled(record) == "escalated: quorum (optional_reviewer_missing)"


@cases(
    {
        "a required reviewer": (ran("b"), APPROVED),
        "an optional one": (ran("b", required=False), UNREAD),
        "one on trial": (ran("b", trial=True), UNREAD),
        "the project's check": (ran("check", "check", vote="merge"), UNREAD),
        "a scorer": (ran("scorer", "score"), UNREAD),
        "one that failed": (ran("b", state="failed"), "escalated: incomplete_panel required_reviewer_failed unread"),
    }
)
def test_whose_reading_counts(given, expected):
    assert ruled(round_of(PANEL, READS_NOTHING, given)) == expected


@cases(
    {
        "code that git takes for binary": (round_of(PANEL, ran(), files=[changed(binary=True)]), UNREAD),
        "unless a reviewer names it": (round_of(PANEL, ran(read=["a.py"]), files=[changed(binary=True)]), APPROVED),
        "a spec": (round_of(SOLO, READS_NOTHING, files=[SPEC], surface="specs"), UNREAD),
        "not a picture beside it": (round_of(SOLO, ran(), files=[SPEC, PICTURE], surface="specs"), APPROVED),
        "nor a document that only moved": (
            round_of(SOLO, ran(read=["spec.md"]), files=[SPEC, changed("moved.md", added=0)], surface="specs"),
            APPROVED,
        ),
    }
)
def test_what_has_to_be_read(given, expected):
    assert ruled(given) == expected


@cases({"code": ("review", "changes_requested"), "a spec": ("specs", "escalated"), "a plan": ("plan", "escalated")})
def test_an_unread_document_escalates_even_where_changes_are_requested(given, expected):
    record = round_of(SOLO, READS_NOTHING, found("blocker", "feature"), surface=given)
    assert verdict_of(record).outcome == expected


def test_a_picture_is_listed_as_unread_though_everything_was_read():
    assert unread_files(round_of(PANEL, ran(), files=[changed(), PICTURE])) == [PICTURE]


def written_by(family, reviewer, risk="high"):
    return round_of(TIERED, reviewer, risk=risk, author_family=family)


@cases(
    {
        "the author's own family": (written_by("claude", ran(usage={"family": "claude"})), "degraded"),
        "a reviewer of unknown family": (written_by("claude", ran()), "degraded"),
        "another family": (written_by("claude", ran(usage={"family": "gpt"})), "complete"),
        "a person": (written_by("claude", ran(person=True)), "complete"),
        "an author of unknown family": (written_by("", ran()), "complete"),
        "normal risk": (written_by("claude", ran(usage={"family": "claude"}), risk="normal"), "complete"),
    }
)
def test_high_risk_needs_another_family(given, expected):
    verdict = verdict_of(given)
    assert (verdict.integrity, verdict.outcome == "approved") == (expected, expected == "complete")


@cases(
    {
        "one after the other adds up": ([ran(**minutes(0, 20)), ran("b", **minutes(20, 40))], "escalated: budget"),
        "side by side does not": ([ran(**minutes(0, 20)), ran("b", **minutes(1, 21))], f"{APPROVED} (budget)"),
        "a pause is free": ([ran(**minutes(0, 1)), ran("b", **minutes(60, 61))], APPROVED),
        "a person's time is free": ([ran(person=True, **minutes(0, 60))], APPROVED),
        "a trial is free": ([ran(), ran("new", trial=True, **minutes(0, 60))], APPROVED),
        "a retry is not charged for what it reuses": ([ran(reused=True, **minutes(0, 60))], APPROVED),
        "one that is still at work has no time yet": (
            [ran(), ran("b", state="open", required=False, **minutes(0))],
            f"{APPROVED} (optional_reviewer_open)",
        ),
    }
)
def test_the_time_budget(given, expected):
    assert ruled(round_of(PANEL, *given)) == expected


def test_telemetry_sums_what_is_known_and_times_each_stage():
    check, scorer = ran("check", "check", **minutes(0, 1)), ran("scorer", "score", usage=KNOWN, **minutes(3, 6))
    used = telemetry([check, ran(usage=KNOWN, **minutes(1, 3)), scorer])
    assert (used.seconds, used.stages) == (360, {"check": 60, "review": 120, "score": 180})
    assert (used.reviewers, used.tokens, used.cost, used.unmetered) == (2, 30, 0.5, [])


@cases(
    {
        "a command that gave no figures": (ran(**minutes(0, 1)), ["a"]),
        "one that gave no cost": (ran(usage={"input_tokens": 1}, **minutes(0, 1)), ["a"]),
        "one that gave no tokens": (ran(usage={"cost": 1}, **minutes(0, 1)), ["a"]),
        "not one that never started": (ran(state="missing"), []),
        "not an analyser": (ran(analyser=True, **minutes(0, 1)), []),
        "not a person": (ran(kind="remote", person=True, **minutes(0, 1)), []),
        "not a report file": (ran(kind="file", **minutes(0, 1)), []),
        "not the check": (ran("check", "check", **minutes(0, 1)), []),
    }
)
def test_whose_usage_is_named_as_unknown(given, expected):
    assert telemetry([given]).unmetered == expected
