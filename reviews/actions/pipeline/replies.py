"""Taking in what a reviewer hands back."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from django.db.models import Max
from django.utils import timezone

from reviews.actions.journal import Journal
from reviews.actions.pipeline.alerts import raise_alerts
from reviews.config import load_config
from reviews.errors import MalformedReport, TooLarge
from reviews.keys import distinctive_keys
from reviews.models import Assignment, Observation, Report, Round
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.rounds.jobs import files_at_head
from reviews.queries.rounds.record import assignment_records
from reviews.reviewers.job import Reply
from reviews.rules.deciding import intake
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.deciding.tagging import lost_in_retagging, retagged
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import Report as ReadReport
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import AssignmentState, Stage
from reviews.secrets.masking import mask, secrets_in
from reviews.secrets.values import without_secrets
from reviews.sources.evidence import EvidenceChecker

_LARGEST_COUNT = 2**62


def prepare_reply(round: Round, reviewer: Reviewer, stage: Stage, packet: Packet, reply: Reply) -> Reply:
    """Check, complete and mask a reply. This reads git, so it is done before the lock is taken."""
    try:
        reply = _completed(round, reviewer, stage, packet, reply, reply.report) if reply.report else reply
    except (MalformedReport, TooLarge) as refusal:
        if isinstance(refusal, TooLarge) and (reviewer.remote or reviewer.file):
            raise  # whoever brought it is there to be told, and can bring a shorter one
        reply = replace(reply, state=AssignmentState.MALFORMED, report=None, cause=refusal.message)
    known = _secrets_around(packet)
    texts = {name: mask(clean(getattr(reply, name)), known) for name in ("raw", "cause", "stderr")}
    return replace(reply, report=reply.report and without_secrets(reply.report, known), **texts)  # type: ignore[arg-type]


def as_kept(packet: Packet, raw: str) -> str:
    """A reply's text as it is stored."""
    return mask(clean(raw), _secrets_around(packet))


def _secrets_around(packet: Packet) -> list[str]:
    """A reviewer may quote a password from the diff without the name that gives it away."""
    return [*_secrets_in_diff(packet.diff), *distinctive_keys(load_config())]


@lru_cache(maxsize=1)
def _secrets_in_diff(diff: str) -> list[str]:
    return list(secrets_in(diff))


def _completed(
    round: Round, reviewer: Reviewer, stage: Stage, packet: Packet, reply: Reply, report: ReadReport
) -> Reply:
    policy, git = round.policy, round_git(round)
    assesses = reviewer.role.assesses
    known = (
        {*round.seat.findings.values_list("key", flat=True), *(c.id for c in packet.comments)} if assesses else set()
    )
    report = intake.with_subjects(report, packet.findings, known) if assesses else report
    intake.refuse_unusable(reviewer, report, packet.head, known)
    if stage is Stage.RETAG:
        report = _retagged(round, reviewer, report)
    if stage is Stage.REVIEW:
        intake.refuse_without_vote(policy, reviewer, report)
    if stage is Stage.ADDENDUM:
        # It adds findings. It does not get to answer the audit again, or to vote again.
        report = report.model_copy(update={"audit": [], "vote": None})
    if assesses:
        posted = [packet.author_claim, *(c.message for c in packet.commits), *(c.body for c in round.opening.comments)]
        report = EvidenceChecker(git, packet, load_config().files, [*posted, packet.handback]).checked(report)
    person = report.vote is not None and _is_person(round, reviewer)
    report, read = intake.take_in(
        policy, reviewer, report, packet, files_at_head(round, packet), reply.read, person=person
    )
    _refuse_too_many(report, packet)
    usage = reply.usage if reply.usage.model or not report.usage else report.usage
    usage = usage.model_copy(update={"family": reviewer.family or usage.family})
    return replace(reply, report=report, read=read, usage=usage)


def _refuse_too_many(report: ReadReport, packet: Packet) -> None:
    """An observation that becomes a finding costs several times the memory of one that is only counted."""
    scopes, limits = ScopeMap(packet.files, packet.bound), load_config().limits
    joined = [seen for seen in report.findings if scopes.is_joined(seen, analyser=report.analyser)]
    if len(joined) > limits.report_findings:
        raise TooLarge("The number of a report's findings", "report_findings", limits.report_findings)
    length = sum(len(seen.title) + len(seen.detail) + len(seen.evidence) + len(seen.fix) for seen in joined)
    if length > limits.report_finding_characters:
        raise TooLarge(
            "The length of a report's findings", "report_finding_characters", limits.report_finding_characters
        )


def _is_person(round: Round, reviewer: Reviewer) -> bool:
    if reviewer.forge:
        return not reviewer.forge.endswith("[bot]")
    return bool(reviewer.remote) and round.assignments.filter(reviewer=reviewer.name, person=True).exists()


def _retagged(round: Round, reviewer: Reviewer, report: ReadReport) -> ReadReport:
    own = (a for a in assignment_records(round, with_reports=True) if a.reviewer == reviewer.name)
    first = next(a.report for a in own if a.report)
    if lost_in_retagging(first, report):
        raise MalformedReport("The re-issued report lacks a blocker or major of the first, so the first stands.")
    return retagged(first, report)


def store_reply(
    journal: Journal, round: Round, assignment: Assignment, reply: Reply, arrived: datetime | None = None
) -> None:
    """The caller holds the ticket's lock, and has seen under it that the assignment is open."""
    report, usage = reply.report, reply.usage
    row = journal.add(
        Report(
            raw_id=journal.store(round.ticket_id, clean(reply.raw)),
            stderr=reply.stderr,
            body=report.model_dump_json(exclude={"findings"}) if report else "",
            analyser=bool(report and report.analyser),
            read=reply.read,
            new_head=reply.new_head,
            model=clean(usage.model or "")[:200],
            family=clean(usage.family or "")[:200],
            input_tokens=usage.input_tokens and min(usage.input_tokens, _LARGEST_COUNT),
            output_tokens=usage.output_tokens and min(usage.output_tokens, _LARGEST_COUNT),
            cost=None if usage.cost is None else float(usage.cost),
        )
    )
    observations = report.findings if report else []
    if offset := _next_index(round, assignment) if observations else 0:
        observations = [one.model_copy(update={"index": one.index + offset}) for one in observations]
    stored = journal.add_all(
        [Observation(report_id=row.id, index=one.index, body=one.model_dump_json()) for one in observations]
    )
    cause = shorten(clean(reply.cause), 2_000)
    journal.change(assignment, state=reply.state, cause=cause, report=row, ended_at=arrived or timezone.now())
    blockers = [(kept, one) for kept, one in zip(stored, observations, strict=True) if one.is_security_blocker]
    raise_alerts(journal, round, assignment.reviewer, blockers)


def _next_index(round: Round, assignment: Assignment) -> int:
    """A reviewer's later report in a round goes on counting where its earlier one stopped."""
    if not Stage(assignment.stage).sees_peers:
        return 0
    earlier = Observation.objects.filter(
        report__assignments__round=round, report__assignments__reviewer=assignment.reviewer
    )
    last = earlier.aggregate(last=Max("index"))["last"]
    return 0 if last is None else last + 1
