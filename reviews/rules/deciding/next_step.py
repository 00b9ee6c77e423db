"""What is due next in a round. One action carries it out."""

from dataclasses import dataclass, field
from typing import Literal

from reviews.rules.deciding.assessment import concerns, dissents, is_open_question, is_scorable, to_verify
from reviews.rules.deciding.audit import unconfirmed
from reviews.rules.deciding.coverage import failed_check, over_budget, required_gaps
from reviews.rules.deciding.owed import revision_request
from reviews.rules.deciding.routing import propose
from reviews.rules.deciding.tagging import untagged
from reviews.rules.deciding.verdict import decide
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.opening import Skip
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, RoundRecord
from reviews.rules.vocabulary import AssignmentState, Outcome, ReviewerKind, Role, Route, Severity, Stage, Tag

JOINED_STAGES = (Stage.SCAN, *REVIEW_STAGES, Stage.GATE)
CHECK_ATTEMPTS = {Stage.FIX: 2, Stage.POLISH: 3}


@dataclass(frozen=True)
class Task:
    reviewer: Reviewer
    stage: Stage
    attempt: int = 1
    subjects: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Assign:
    tasks: list[Task]


@dataclass(frozen=True)
class Await:
    stage: Stage


@dataclass(frozen=True)
class TakeFix:
    stage: Stage
    new_head: str
    objection: str = ""


Step = Assign | Await | TakeFix | Literal["join", "propose", "triage", "take_proposals", "close"]


def next_step(policy: Policy, record: RoundRecord) -> Step:
    if record.opening.roster.unreviewable or (policy.admission.check_first and failed_check(record, 1)):
        return "close"
    waiting = {a.stage for a in record.assignments if a.state is AssignmentState.OPEN}
    if waiting:
        return Await(next(stage for stage in Stage if stage in waiting))
    # A round that cannot be completed shows what it has, and leaves the decisions to its retry.
    halted = bool(required_gaps(record) or over_budget(policy, record))
    if not halted and (tasks := _widen(policy, record) or _simplify(policy, record) or _retag(policy, record)):
        return Assign(tasks)
    if any(a.reported and not a.joined for a in record.assignments if a.stage in JOINED_STAGES):
        return "join"
    for assess in () if halted else (_verify, _score, _adjudicate, _gate):
        if tasks := assess(policy, record):
            return Assign(tasks)
    if any(finding.proposed is None for finding in record.findings):
        return "propose"
    if halted or (record.triage and record.triage[-1].decision == "refused"):
        return "close"
    if undecided := [finding for finding in record.findings if finding.disposition is None]:
        fresh = [finding for finding in undecided if not (finding.kept or finding.trial)]
        needs_person = policy.triage and any(_is_a_choice(one) or not policy.triage_only_choices for one in fresh)
        return "triage" if needs_person else "take_proposals"
    return _fix(policy, record) or _polish(policy, record) or "close"


def _is_a_choice(finding: FindingRecord) -> bool:
    """What plainly blocks and what is plainly small need nobody."""
    return finding.contested or (finding.severity.serious and finding.proposed in (Route.TICKET, Route.DEFER))


def skipped_stages(policy: Policy, record: RoundRecord) -> list[Skip]:
    """What a finished round left out, beyond those that its roster never had."""
    roster = record.opening.roster
    ran = {a.reviewer for a in record.assignments}
    halted = "The round stopped before its turn." if required_gaps(record) or over_budget(policy, record) else ""
    reasons = dict.fromkeys(roster.reserve, "The lone perspective raised no concern.")
    reasons |= dict.fromkeys(roster.simplifiers, "It does not run after an adherence blocker.")
    idle = {
        Role.SCORER: "There was nothing to score.",
        Role.ADJUDICATOR: "There was no dissent.",
        Role.GATE: "No review took place.",
        Role.FIXER: "There was nothing that it may fix.",
    }
    reasons |= {one.name: "No model raised a blocker or major." for one in policy.with_role(Role.VERIFIER)}
    unstaffed = []
    for role in [*policy.assessing_roles, Role.FIXER]:
        reasons |= {reviewer.name: idle[role] for reviewer in policy.with_role(role)}
        if role is not Role.FIXER and not policy.with_role(role):
            unstaffed.append(Skip(name=role, reason=f"No reviewer has the role {role}."))
    return [Skip(name=name, reason=halted or reason) for name, reason in reasons.items() if name not in ran] + unstaffed


def _not_yet(policy: Policy, record: RoundRecord, names: list[str], stage: Stage) -> list[Task]:
    assigned = {a.reviewer for a in record.in_stage(stage)}
    return [Task(policy.reviewer(name), stage) for name in names if name not in assigned]


def _widen(policy: Policy, record: RoundRecord) -> list[Task]:
    for assignment, report in record.reports(Stage.REVIEW):
        unsure = report.confidence is not None and report.confidence <= policy.tiers.low_confidence
        concerned = any(o.severity is not Severity.NIT and o.tag is not Tag.NOFOLLOW for o in report.findings)
        if assignment.lens == policy.tiers.perspectives[0] and (unsure or concerned or dissents(report)):
            return _not_yet(policy, record, record.opening.roster.reserve, Stage.REVIEW)
    return []


def _simplify(policy: Policy, record: RoundRecord) -> list[Task]:
    for assignment, report in record.reports(Stage.REVIEW):
        if assignment.lens == policy.tiers.adherence_lens and any(
            o.severity is Severity.BLOCKER for o in report.findings
        ):
            return []
    return _not_yet(policy, record, record.opening.roster.simplifiers, Stage.SIMPLIFY)


def _retag(policy: Policy, record: RoundRecord) -> list[Task]:
    names = [a.reviewer for a, _ in record.reports(Stage.REVIEW, Stage.SIMPLIFY) if untagged(policy, a)]
    return _not_yet(policy, record, names, Stage.RETAG)


def _unasked(record: RoundRecord, reviewer: Reviewer, stage: Stage, findings: list[FindingRecord]) -> list[Task]:
    earlier = [a for a in record.in_stage(stage, 1) if a.reviewer == reviewer.name]
    asked = {subject for a in earlier for subject in a.subjects}
    subjects = [finding.id for finding in findings if finding.id not in asked and finding.proposed is None]
    return [Task(reviewer, stage, subjects=subjects)] if subjects else []


def _verify(policy: Policy, record: RoundRecord) -> list[Task]:
    verifiers = policy.with_role(Role.VERIFIER)
    return [task for one in verifiers for task in _unasked(record, one, Stage.VERIFY, to_verify(record))]


def _score(policy: Policy, record: RoundRecord) -> list[Task]:
    scorers = policy.with_role(Role.SCORER) if policy.scoring.enabled else []
    findings = [finding for finding in record.findings if is_scorable(finding)]
    tasks = [task for scorer in scorers for task in _unasked(record, scorer, Stage.SCORE, findings)]
    if tasks or not policy.scoring.individually:
        return tasks
    asked = {(a.reviewer, *a.subjects) for a in record.in_stage(Stage.SCORE, 2)}
    serious = [finding.id for finding in findings if finding.severity.serious and finding.proposed is None]
    return [
        Task(scorer, Stage.SCORE, 2, [key]) for scorer in scorers for key in serious if (scorer.name, key) not in asked
    ]


def _adjudicate(policy: Policy, record: RoundRecord) -> list[Task]:
    disputed = concerns(policy, record)
    return [
        task for one in policy.with_role(Role.ADJUDICATOR) for task in _unasked(record, one, Stage.ADJUDICATE, disputed)
    ]


def _gate(policy: Policy, record: RoundRecord) -> list[Task]:
    if not policy.gate.enabled or record.in_stage(Stage.GATE) or not record.reports(*REVIEW_STAGES):
        return []
    proposals = propose(policy, record)
    subjects = [f.id for f in record.findings if is_open_question(f) and proposals[f.id].route is Route.FEATURE]
    return [Task(gate, Stage.GATE, 1, subjects) for gate in policy.with_role(Role.GATE)]


def _fixer(policy: Policy, record: RoundRecord) -> Reviewer | None:
    # Once a verdict is out, the branch is the author's again.
    may_run = not record.verdicts and not record.opening.roster.prose
    return next((fixer for fixer in policy.with_role(Role.FIXER) if may_run and not fixer.trial), None)


def _fix(policy: Policy, record: RoundRecord) -> Step | None:
    fixer = _fixer(policy, record)
    if fixer is None or not (policy.gate.enabled or policy.adjudication.enabled) or record.in_stage(Stage.GATE, 2):
        return None
    done = record.in_stage(Stage.FIX)
    if not done:
        if decide(policy, record).outcome is not Outcome.CHANGES_REQUESTED:
            return None
        return Assign([Task(fixer, Stage.FIX, 1, revision_request(record))])
    if step := _take_commits(policy, record, Stage.FIX):
        return step
    if not policy.gate.enabled or any(not fix.applied for fix in record.fixes):
        return None
    return Assign([Task(gate, Stage.GATE, 2, done[0].subjects) for gate in policy.with_role(Role.GATE)])


def _polish(policy: Policy, record: RoundRecord) -> Step | None:
    fixer = _fixer(policy, record)
    # Without a gate, the commits of the revision wait for the next round, and so does all that would build on them.
    if fixer is None or (record.in_stage(Stage.FIX) and not policy.gate.enabled):
        return None
    if record.in_stage(Stage.POLISH):
        return _take_commits(policy, record, Stage.POLISH)
    subjects = [
        finding.id
        for finding in record.findings
        if finding.disposition is Route.INLINE_FIX and _confirmers(policy, finding)
        if not matches(finding.path or "", policy.tiers.manuscript_paths)
    ]
    if subjects and decide(policy, record).outcome is not Outcome.ESCALATED:
        return Assign([Task(fixer, Stage.POLISH, 1, subjects)])
    return None


def _confirmers(policy: Policy, finding: FindingRecord) -> list[Reviewer]:
    askable = [r for r in policy.reviewers if r.kind not in (ReviewerKind.FILE, ReviewerKind.FORGE)]
    return [reviewer for reviewer in askable if reviewer.name in finding.reviewers]


def _take_commits(policy: Policy, record: RoundRecord, stage: Stage) -> Step | None:
    """A fixer's commits pass the project's check, and for inline fixes their reviewers, before they count."""
    fixer = record.in_stage(stage)[0]
    if not fixer.new_head or any(fix.stage is stage for fix in record.fixes):
        return None
    attempt = CHECK_ATTEMPTS[stage]
    if (checks := policy.with_role(Role.CHECK)) and not record.in_stage(Stage.CHECK, attempt):
        return Assign([Task(check, Stage.CHECK, attempt) for check in checks])
    if cause := failed_check(record, attempt):
        return TakeFix(stage, fixer.new_head, f"they did not pass the project's check. {cause}")
    if stage is Stage.POLISH and not record.in_stage(Stage.CONFIRM):
        asked: dict[str, list[str]] = {}
        for finding in record.findings:
            for reviewer in _confirmers(policy, finding) if finding.id in fixer.subjects else ():
                asked.setdefault(reviewer.name, []).append(finding.id)
        return Assign([Task(policy.reviewer(name), Stage.CONFIRM, 1, subjects) for name, subjects in asked.items()])
    if stage is Stage.POLISH and (doubted := unconfirmed(record)):
        return TakeFix(stage, fixer.new_head, f"their reviewers did not confirm {', '.join(doubted)}.")
    return TakeFix(stage, fixer.new_head)
