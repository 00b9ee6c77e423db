"""The packet of an assignment in a later stage: the round's, with what that stage needs and no more."""

from reviews.actions.journal import Journal
from reviews.actions.pipeline.packets import as_brief, store_packet
from reviews.config import load_config
from reviews.models import Assignment, Round
from reviews.queries.rounds.blobs import stored_packet
from reviews.queries.rounds.checkouts import round_git
from reviews.rules.changes.diff import parse_diff
from reviews.rules.deciding.coverage import failed_check
from reviews.rules.deciding.next_step import CHECK_ATTEMPTS, Task
from reviews.rules.deciding.tagging import untagged
from reviews.rules.deciding.verdict import decide
from reviews.rules.record.packet import CheckResult, FindingBrief, Packet, PeerReview
from reviews.rules.record.record import REVIEW_STAGES, FindingRecord, RoundRecord
from reviews.rules.text import counted
from reviews.rules.vocabulary import Stage, Vote
from reviews.sources.attributes import describe_files

_CHECK_OUTPUT = 8_000


def stage_packets(journal: Journal, round: Round, record: RoundRecord, tasks: list[Task]) -> list[int] | None:
    """All the tasks are of one stage."""
    if tasks[0].stage in (Stage.REVIEW, Stage.SIMPLIFY):
        return None
    packet = _at_head(round, stored_packet(round.packet_blob_id), _head_for(record, tasks[0]))
    return [store_packet(journal, round.ticket_id, _for_task(round, record, packet, task)) for task in tasks]


def _head_for(record: RoundRecord, task: Task) -> str:
    """A fixer's commits are checked and confirmed before the round takes them."""
    checked = {attempt: stage for stage, attempt in CHECK_ATTEMPTS.items()}
    stage = {Stage.CONFIRM: Stage.POLISH, Stage.CHECK: checked.get(task.attempt)}.get(task.stage)
    return record.in_stage(stage)[0].new_head if stage else record.head


def _at_head(round: Round, packet: Packet, head: str) -> Packet:
    git = round_git(round)
    if head == packet.head or git is None:
        return packet
    config = load_config()
    diff = git.diff(packet.base, head, config.limits)
    files = describe_files(parse_diff(diff), config.files, git, packet.base)
    return packet.model_copy(
        update={"head": head, "diff": diff, "files": files, "commits": git.commits(packet.base, head), "bound": None}
    )


def _for_task(round: Round, record: RoundRecord, packet: Packet, task: Task) -> Packet:
    if task.stage is Stage.RETAG:
        first = next(a for a, _ in record.reports(Stage.REVIEW, Stage.SIMPLIFY) if a.reviewer == task.reviewer.name)
        lacking = counted(len(untagged(record.policy, first)), "finding")
        request = f"Your report comes back because {lacking} did not follow this instruction: {packet.request}"
        return packet.model_copy(update={"returned_report": _raw(first.id), "request": request})
    known = {finding.id: finding for finding in [*record.opening.profile.prior, *record.findings]}
    update: dict[str, object] = {"findings": [_with_ruling(known[key]) for key in task.subjects], "request": ""}
    update |= {"prior_findings": [], "settled_findings": []}
    if task.stage in (Stage.SCORE, Stage.ADJUDICATE, Stage.GATE):
        update["reviews"] = [
            PeerReview(reviewer=a.reviewer, vote=report.vote, confidence=report.confidence, summary=report.summary)
            for a, report in record.reports(*REVIEW_STAGES)
            if report.vote or report.summary
        ]
    if task.stage is Stage.SCORE:
        update |= {"diff": "", "bound": None}
    if task.stage in (Stage.GATE, Stage.FIX):
        update["comments"] = [c for c in record.opening.comments if not (c.resolved or c.follow_up)]
        update["check"] = _last_check(record)
    if task.stage is Stage.FIX:
        update["request"] = " ".join(reason.message for reason in decide(record.policy, record).reasons)
    if task.stage is Stage.GATE and task.attempt > 1:
        said = " ".join(_fixer_words(record)) or "nothing"
        update["author_claim"] = f"{packet.author_claim}\n\nThe fixer has had its turn, and says: {said}".strip()
    return packet.model_copy(update=update)


def _with_ruling(finding: FindingBrief) -> FindingBrief:
    """The adjudicator's evidence says what must change."""
    if not (isinstance(finding, FindingRecord) and finding.ruling):
        return as_brief(finding)
    ruled = f"Ruled {finding.ruling.ruling}: {finding.ruling.evidence}"
    return as_brief(finding).model_copy(update={"evidence": f"{finding.evidence}\n\n{ruled}".strip()})


def _fixer_words(record: RoundRecord) -> list[str]:
    reports = [report for _, report in record.reports(Stage.FIX)]
    return [
        text
        for report in reports
        for text in (report.summary, *(f"{a.finding}: {a.note}" for a in report.audit))
        if text
    ]


def _last_check(record: RoundRecord) -> CheckResult | None:
    checks = record.in_stage(Stage.CHECK)
    if not checks:
        return None
    last = [check for check in checks if check.attempt == checks[-1].attempt]
    shown = next((check for check in last if not check.report or check.report.vote is not Vote.MERGE), last[-1])
    return CheckResult(passed=not failed_check(record, shown.attempt), output=_raw(shown.id)[-_CHECK_OUTPUT:])


def _raw(assignment: int) -> str:
    return Assignment.objects.values_list("report__raw__text", flat=True).get(pk=assignment) or ""
