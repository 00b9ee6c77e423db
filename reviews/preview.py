"""What a round would find, with no ledger: the same reviewers, join and routing, and nothing stored."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from reviews.actions.opening.request import Request, staffed_policy
from reviews.config import Config
from reviews.reviewers.dispatch import run_job
from reviews.reviewers.job import Job, Once, Reply
from reviews.reviewers.scan import scan_change
from reviews.rules.changes.diff import parse_diff
from reviews.rules.deciding.batch import Draft, describe_finding, group_sources
from reviews.rules.deciding.coverage import unread_files
from reviews.rules.deciding.intake import ledger_request, take_in
from reviews.rules.deciding.roster import choose_roster
from reviews.rules.deciding.routing import propose, rank
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.policy.policy import Adjudication, Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.opening import Opening, Profile
from reviews.rules.record.packet import Packet
from reviews.rules.record.record import AssignmentRecord, FindingRecord, RoundRecord, Source
from reviews.rules.text import digest, listed
from reviews.rules.vocabulary import SCANNER, AssignmentState, Role, Route, Severity, Stage
from reviews.sources.attributes import describe_files
from reviews.sources.change import Change, files_at


class Unregistered(NamedTuple):
    name: str
    policy: str = ""


class Preview(NamedTuple):
    findings: list[FindingRecord]
    gaps: list[str]  # what was not reviewed, which would stand in the way of approval too
    left_out: list[str]  # the reviewers and roles that only a round has

    @property
    def blocks(self) -> bool:
        return bool(self.gaps) or any(finding.proposed is Route.FEATURE for finding in self.findings)


def preview(change: Change, name: str, work_tree: Path | None, request: Request, config: Config) -> Preview:
    diffs = parse_diff(change.diff, config.limits)
    files = describe_files(diffs, config.files, change.git, change.base)
    policy = staffed_policy(Unregistered(name), request, config, files, change)
    opening = Opening(profile=Profile(files=files, size_waiver="A preview has no limit on files."))
    chosen = [policy.reviewer(name) for name in choose_roster(policy, opening.profile).reviewers]
    running = [one for one in chosen if not (one.remote or one.forge or one.trial)]
    packet = Packet(base=change.base, head=change.head, diff=change.diff, files=files, request=ledger_request(policy))
    scan, once = scan_change(diffs, files, change.git, change.base, change.head), Once()
    replies = {digest(given.reply.raw): given.reply for given in request.reports}
    replies[SCANNER] = Reply(AssignmentState.REPORTED, report=scan)

    def run(id: int, reviewer: Reviewer) -> AssignmentRecord:
        deadline = time.monotonic() + reviewer.seconds
        job = Job(reviewer, packet, change.git, deadline, config=config, once=once, work_tree=work_tree)
        return _assignment(id, policy, job, replies[reviewer.file] if reviewer.file else run_job(job))

    everyone = [Reviewer(name=SCANNER, role=Role.SCAN, file=SCANNER), *running]
    with ThreadPoolExecutor(len(everyone)) as pool:
        record = RoundRecord(opening=opening, assignments=list(pool.map(run, range(len(everyone)), everyone)))
    gaps = [f"{one.reviewer} did not report: {one.cause}" for one in record.assignments if one.required and one.cause]
    unread = [file.path for file in unread_files(record) if file.changes_code]
    gaps += [f"No reviewer read {listed(unread)}."] if unread else []
    others = [one for one in policy.reviewers if one in chosen or one.role is not Role.REVIEWER]
    return Preview(_findings(policy, record), gaps, [one.name for one in others if one not in running])


def _assignment(id: int, policy: Policy, job: Job, reply: Reply) -> AssignmentRecord:
    assert job.git
    reviewer, files, taken = job.reviewer, files_at(job.git, job.packet.head), reply.report
    report, read = take_in(policy, reviewer, taken, job.packet, files, reply.read) if taken else (None, [])
    return AssignmentRecord(
        id=id,
        reviewer=reviewer.name,
        role=reviewer.role,
        kind=reviewer.kind,
        lens=reviewer.lens,
        stage=Stage.SCAN if reviewer.role is Role.SCAN else Stage.REVIEW,
        required=reviewer.required,
        state=reply.state,
        cause=reply.cause,
        report=report,
        read=read,
        analyser=bool(report and report.analyser),
    )


def _findings(policy: Policy, record: RoundRecord) -> list[FindingRecord]:
    scopes, by_id = ScopeMap(record.opening.profile.files), {one.id: one for one in record.assignments}
    sources = [
        Source(**dict(seen), reviewer=one.reviewer, assignment=one.id)
        for one in record.assignments
        for seen in (one.report.findings if one.report else ())
        if not one.analyser or seen.severity is Severity.BLOCKER or scopes.as_new(seen, analyser=True).inside
    ]
    drafts = [Draft(group, str(number)) for number, group in enumerate(group_sources(policy, sources))]
    findings = [describe_finding(policy, draft, by_id, scopes) for draft in drafts]
    # With no adjudicator at hand, each finding is weighed by its own severity.
    plain = policy.model_copy(update={"adjudication": Adjudication()})
    proposals = propose(plain, record.model_copy(update={"findings": findings}))
    findings.sort(key=lambda one: rank(proposals[one.id].route, one.severity, one.agreement))
    return [
        one.model_copy(
            update={"id": f"F{n}", "proposed": proposals[one.id].route, "proposal_reason": proposals[one.id].reason}
        )
        for n, one in enumerate(findings, 1)
    ]
