"""Properties of the verdict under every shipped policy, over random rounds."""

from hypothesis import given
from hypothesis import strategies as st

from reviews.policies import PRESETS, named_policy
from reviews.rules.changes.files import ChangedFile
from reviews.rules.deciding.routing import propose
from reviews.rules.deciding.verdict import decide
from reviews.rules.record.opening import Opening, Profile, Reading
from reviews.rules.record.record import AssignmentRecord, FindingRecord, RoundRecord, Source
from reviews.rules.record.report import Report, Ruling, Score
from reviews.rules.vocabulary import RulingKind, Severity, Tag

POLICIES = [named_policy(path.stem) for path in sorted(PRESETS.glob("*.toml"))]


@st.composite
def findings(draw, key):
    severity = draw(st.sampled_from(Severity))
    return FindingRecord(
        id=key,
        title="x",
        severity=severity,
        in_scope=draw(st.booleans()),
        alert=severity is Severity.BLOCKER and draw(st.booleans()),
        tag=draw(st.none() | st.sampled_from(Tag)),
        score=draw(st.none() | st.builds(Score, finding=st.just(key), confidence=st.integers(1, 10))),
        ruling=draw(st.none() | st.builds(Ruling, finding=st.just(key), ruling=st.sampled_from(RulingKind))),
        sources=[Source(title="x", reviewer=draw(st.sampled_from("ab")))],
    )


@st.composite
def rounds(draw):
    policy = draw(st.sampled_from(POLICIES))
    votes = st.sampled_from(["merge", "merge", "revise"])
    assignments = [AssignmentRecord(reviewer=name, state="reported", report=Report(vote=draw(votes))) for name in "ab"]
    stages = {"scorer": "score", "adjudicator": "adjudicate", "gate": "gate"}
    assignments += [
        AssignmentRecord(reviewer=role, role=role, stage=stages[role], state="reported", report=Report())
        for role in policy.assessing_roles
    ]
    opening = Opening(
        profile=Profile(files=[ChangedFile(path="a.py", old_path="a.py", added=1)]),
        reading=Reading(remediation=draw(st.booleans())),
    )
    batch = [draw(findings(f"i1-F{n}")) for n in range(draw(st.integers(0, 4)))]
    record = RoundRecord(policy=policy, opening=opening, assignments=assignments, findings=batch)
    proposals = propose(policy, record)
    routed = [
        f.model_copy(
            update={
                "proposed": proposals[f.id].route,
                "disposition": proposals[f.id].route,
                "contested": proposals[f.id].contested,
            }
        )
        for f in batch
    ]
    return record.model_copy(update={"findings": routed})


@given(rounds(), st.data())
def test_losing_a_required_report_never_yields_approval(record, data):
    lost = data.draw(st.sampled_from(record.assignments))
    state = data.draw(st.sampled_from(["failed", "malformed", "missing", "open"]))
    gap = AssignmentRecord.model_validate(dict(lost) | {"state": state, "report": None})
    verdict = decide(
        record.policy, record.model_copy(update={"assignments": [gap if a is lost else a for a in record.assignments]})
    )
    assert (verdict.outcome, verdict.integrity) == ("escalated", "degraded")
    assert any(reason.message.startswith(f"{lost.reviewer} did not report") for reason in verdict.reasons)


@given(rounds())
def test_a_complete_round_is_approved_exactly_when_no_finding_is_a_feature(record):
    verdict = decide(record.policy, record)
    assert (verdict.outcome == "approved") is all(finding.disposition != "feature" for finding in record.findings)
    assert verdict.reasons


@given(rounds())
def test_a_security_blocker_is_a_feature_or_an_urgent_ticket_whatever_its_score_or_ruling(record):
    alerts = [finding.model_copy(update={"severity": Severity.BLOCKER, "alert": True}) for finding in record.findings]
    proposals = propose(record.policy, record.model_copy(update={"findings": alerts}))
    for finding in alerts:
        proposal = proposals[finding.id]
        assert (proposal.route, proposal.urgent) == (("feature", False) if finding.in_scope else ("ticket", True))


@given(rounds(), st.randoms())
def test_the_outcome_survives_export_and_any_order(record, random):
    read_back = RoundRecord.model_validate_json(record.model_dump_json())
    shuffled = read_back.model_copy(update={"findings": random.sample(read_back.findings, len(record.findings))})
    assert decide(read_back.policy, shuffled).outcome == decide(record.policy, record).outcome
