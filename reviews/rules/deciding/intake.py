"""What is done to a report once, on entry, so that every later rule can take it as it is."""

from collections.abc import Callable, Collection

from reviews.errors import MalformedReport
from reviews.rules.deciding.assessment import dissents
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Criterion, Packet
from reviews.rules.record.report import CriterionAnswer, Observation, Report
from reviews.rules.text import listed, shorten
from reviews.rules.vocabulary import SECURITY, CriterionStatus, ReviewerKind, Role, Severity

_SHORTEST_REVISION = 7


def is_analyser(reviewer: Reviewer, report: Report) -> bool:
    return reviewer.analyser if reviewer.analyser is not None else bool(reviewer.builtin) or report.analyser


def names_revision(named: str, head: str) -> bool:
    return len(named) >= _SHORTEST_REVISION and head.startswith(named.lower())


def refuse_unusable(reviewer: Reviewer, report: Report, head: str, known: Collection[str]) -> None:
    """`known` holds the ids of the seat's findings and of the comments."""
    if report.revision and reviewer.role is not Role.FIXER and not names_revision(report.revision, head):
        raise MalformedReport(f"The report is for revision {shorten(report.revision, 40)}, not for {head[:12]}.")
    if reviewer.role in (Role.SCORER, Role.ADJUDICATOR, Role.GATE):
        answered = [answer.finding for answers in (report.scores, report.rulings, report.audit) for answer in answers]
        if unknown := [shorten(key, 40) for key in answered if key not in known]:
            raise MalformedReport(f"It answers for {listed(unknown)}, which the seat does not have.")


def refuse_without_vote(policy: Policy, reviewer: Reviewer, report: Report) -> None:
    asked = reviewer.role is Role.REVIEWER and reviewer.kind not in (ReviewerKind.FILE, ReviewerKind.FORGE)
    if policy.takes_votes and asked and not report.vote and not is_analyser(reviewer, report):
        raise MalformedReport("The report has no vote: merge, revise or reject.")


def files_read(reviewer: Reviewer, report: Report, claimed: list[str] | None, packet: Packet) -> list[str] | None:
    globs = reviewer.reads if reviewer.reads is not None else report.reads
    if globs is None:
        return claimed
    earlier = [finding.path for finding in packet.prior_findings if finding.path]
    shown = [file.path for file in packet.files if not file.binary]
    paths = claimed if claimed is not None else dict.fromkeys([*shown, *earlier])
    return [path for path in paths if matches(path, globs)]


def complete(
    policy: Policy, reviewer: Reviewer, report: Report, criteria: list[Criterion], normalise: Callable[[str], str]
) -> Report:
    """Normalise paths, and give each unmet criterion and each bare dissent an observation of its own."""
    paths = {path: normalise(path) for path in {observation.path for observation in report.findings} if path}
    findings = []
    for observation in report.findings:
        update: dict[str, object] = {}
        if observation.path and paths[observation.path] != observation.path:
            update["path"] = paths[observation.path]
        if reviewer.lens == SECURITY and not observation.category:
            update["category"] = SECURITY
        if observation.tag and is_analyser(reviewer, report):
            update["tag"] = None
        findings.append(observation.model_copy(update=update) if update else observation)

    answers = list(report.criteria)
    if reviewer.role is Role.GATE:
        silent = [c.number for c in criteria if all(answer.number != c.number for answer in answers)]
        answers += [
            CriterionAnswer(number=n, status=CriterionStatus.MISSING, note="The gate did not answer.") for n in silent
        ]
    texts = {criterion.number: criterion.text for criterion in criteria}
    added = [
        _unmet(answer, texts.get(answer.number, "")) for answer in answers if answer.status is not CriterionStatus.MET
    ]
    if policy.takes_votes and dissents(report) and not findings and not added:
        title = shorten(report.summary.strip().split("\n")[0], 200) or f"Votes to {report.vote}, and gives no reason"
        added = [Observation(title=title, detail=report.summary, severity=Severity.MAJOR)]
    start = len(findings) + len(report.skipped)
    findings += [observation.model_copy(update={"index": start + n}) for n, observation in enumerate(added)]
    return report.model_copy(update={"findings": findings, "criteria": answers})


def _unmet(answer: CriterionAnswer, text: str) -> Observation:
    return Observation(
        title=f"Criterion {answer.number} is not met" + (f": {shorten(text, 200)}" if text else ""),
        detail=answer.note or answer.evidence.rationale or f"It was judged {answer.status}.",
        severity=Severity.BLOCKER,
        category="criteria",
        criterion=answer.number,
    )


def ledger_request(policy: Policy) -> str:
    """What the policy asks of every reviewer, beyond its lens."""
    asks = {
        "Vote merge, revise or reject.": policy.takes_votes,
        "Give every minor finding one tag: verifiable, consider or nofollow.": policy.tagging.minors,
        "Give every finding a class: spec, arch or tech.": policy.tagging.classes,
        "Give your overall confidence, from 1 to 10.": policy.tiers.enabled,
        "Give every finding a confidence, from 1 to 10.": policy.scoring.enabled,
    }
    return " ".join(ask for ask, wanted in asks.items() if wanted)
