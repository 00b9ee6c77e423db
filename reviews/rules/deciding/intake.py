"""What is done to a report once, on entry, so that every later rule can take it as it is."""

import re
from collections.abc import Callable, Collection

from reviews.errors import MalformedReport
from reviews.rules.changes.files import ChangedFile, paths_of
from reviews.rules.changes.paths import PathMapper
from reviews.rules.deciding.assessment import dissents
from reviews.rules.deciding.locating import Files, Locator
from reviews.rules.deciding.quotes import Quotes
from reviews.rules.deciding.reading import coverage_of
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import FindingBrief, Packet
from reviews.rules.record.phrases import place
from reviews.rules.record.report import CriterionAnswer, Observation, Report
from reviews.rules.text import listed, shorten
from reviews.rules.vocabulary import SECURITY, Coverage, CriterionStatus, ReviewerKind, Role, Severity, Vote

_SHORTEST_REVISION = 7
_ID = re.compile(r"[isv]\d+-F\d+")


def is_analyser(reviewer: Reviewer, report: Report) -> bool:
    return reviewer.analyser if reviewer.analyser is not None else bool(reviewer.builtin) or report.analyser


def names_revision(named: str, head: str) -> bool:
    return len(named) >= _SHORTEST_REVISION and head.startswith(named.lower())


def refuse_unusable(reviewer: Reviewer, report: Report, head: str, known: Collection[str]) -> None:
    """`known` holds the ids of the seat's findings and of the comments."""
    if report.revision and reviewer.role is not Role.FIXER and not names_revision(report.revision, head):
        raise MalformedReport(f"The report is for revision {shorten(report.revision, 40)}, not for {head[:12]}.")
    if reviewer.role.assesses:
        answered = [answer.finding for answers in (report.scores, report.rulings, report.audit) for answer in answers]
        if unknown := [shorten(key, 40) for key in answered if key not in known]:
            raise MalformedReport(f"It answers for {listed(unknown)}, which the seat does not have.")


def refuse_without_vote(policy: Policy, reviewer: Reviewer, report: Report) -> None:
    asked = reviewer.role is Role.REVIEWER and reviewer.kind not in (ReviewerKind.FILE, ReviewerKind.FORGE)
    if policy.takes_votes and asked and not report.vote and not is_analyser(reviewer, report):
        raise MalformedReport("The report has no vote: merge, revise or reject.")


def with_subjects(report: Report, subjects: list[FindingBrief], known: Collection[str]) -> Report:
    """Teams' own prompts have an assessor repeat a finding's words, and not its id."""

    def named(words: str) -> str:
        if words in known or _ID.fullmatch(words):
            return words
        if len(subjects) == 1 == len(report.scores) + len(report.rulings):
            return subjects[0].id
        said = _words(words)
        shares = sorted(
            (len(said & _words(f"{place(one)} {one.title}")), len(said & _words(one.detail)), one.id)
            for one in subjects
        )
        *rest, best = shares or [(0, 0, words)]
        is_clear = 2 * (best[0] + best[1]) >= len(said) > 0 and all(other[:2] < best[:2] for other in rest)
        return best[2] if is_clear else words

    scores = [score.model_copy(update={"finding": named(score.finding)}) for score in report.scores]
    rulings = [ruling.model_copy(update={"finding": named(ruling.finding)}) for ruling in report.rulings]
    return report.model_copy(update={"scores": scores, "rulings": rulings})


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}|\d", text.casefold()))


def take_in(
    policy: Policy,
    reviewer: Reviewer,
    report: Report,
    packet: Packet,
    files: Files,
    claimed: list[str] | None = None,
    *,
    person: bool = False,
) -> tuple[Report, list[str] | None]:
    """The report as it is stored, and the files that it read: None for all. `claimed` is what it was seen to get."""
    report = report.model_copy(update={"analyser": is_analyser(reviewer, report)})
    paths = PathMapper(paths_of(packet.files), files.names)
    locator = Locator(packet.files, paths, files, {seen.path for seen in report.findings if seen.path})
    # The ledger's own analysers take their places from git.
    is_own = reviewer.builtin or reviewer.role is Role.SCAN
    quotes = Quotes(packet, paths, files)
    report = _located(report, _as_located if is_own else lambda seen: locator.locate(quotes.place(seen)), packet.files)
    report = _completed(policy, reviewer, report, packet, person=person)
    coverage = coverage_of(reviewer, report, claimed, packet, paths.normalise)
    unsure = [path for path, known in (coverage or {}).items() if known is Coverage.UNKNOWN]
    read = None if coverage is None else [path for path, known in coverage.items() if known is Coverage.READ]
    return report.model_copy(update={"perhaps_read": unsure, "analysed": None}), read


def _as_located(seen: Observation) -> Observation:
    return seen.model_copy(update={"located": True})


def _located(report: Report, locate: Callable[[Observation], Observation], files: list[ChangedFile]) -> Report:
    """Every claim at its place in the revision. What the change itself has suppressed is a claim like any other."""
    scopes, findings, skipped = ScopeMap(files), list(map(locate, report.findings)), []
    for entry in report.skipped:
        hidden = entry.in_source and locate(entry.in_source)
        if hidden and scopes.in_change(hidden, analyser=False).inside:
            findings.append(hidden.model_copy(update={"index": entry.index, "suppressed": True}))
        else:
            skipped.append(entry.model_copy(update={"in_source": None}))
    findings.sort(key=lambda seen: seen.index)
    against = list(map(locate, report.dissents))
    return report.model_copy(update={"findings": findings, "skipped": skipped, "dissents": against})


def _completed(policy: Policy, reviewer: Reviewer, report: Report, packet: Packet, *, person: bool) -> Report:
    """Give each unmet criterion, and each vote against the change that no finding explains, an observation."""
    findings = [_as_meant(reviewer, report, seen) for seen in report.findings]
    answers = list(report.criteria)
    if reviewer.role is Role.GATE:
        silent = [c.number for c in packet.criteria if all(answer.number != c.number for answer in answers)]
        answers += [
            CriterionAnswer(number=n, status=CriterionStatus.MISSING, note="The gate did not answer.") for n in silent
        ]
    texts = {criterion.number: criterion.text for criterion in packet.criteria}
    added = [
        _unmet(answer, texts.get(answer.number, "")) for answer in answers if answer.status is not CriterionStatus.MET
    ]
    reviews = reviewer.role is Role.REVIEWER and not reviewer.trial
    objects = reviews and (
        (report.vote is Vote.REJECT and reviewer.required) or (person and report.vote in (Vote.REVISE, Vote.REJECT))
    )
    scopes = ScopeMap(packet.files, packet.bound)
    explained = bool(added) or any(o.severity.serious and scopes.in_change(o, analyser=False).inside for o in findings)
    if policy.takes_votes and reviewer.role is Role.REVIEWER and dissents(report):
        # A ruling on one small finding must not clear a rejection of the whole approach.
        says_more = bool(report.summary.strip()) and (report.vote is Vote.REJECT or not explained)
        added += [_objection(reviewer, report, packet)] if says_more or not (findings or added) else []
    elif objects and not explained:
        added.append(_objection(reviewer, report, packet))
    start = 1 + max((one.index for part in (findings, report.skipped, report.dissents) for one in part), default=-1)
    findings += [seen.model_copy(update={"index": start + n, "located": True}) for n, seen in enumerate(added)]
    return report.model_copy(update={"findings": findings, "criteria": answers, "objects": objects})


def _as_meant(reviewer: Reviewer, report: Report, seen: Observation) -> Observation:
    update: dict[str, object] = {}
    # The security lens names kinds of weakness, such as `crypto`, and none of them makes its blocker a lesser one.
    if reviewer.lens == SECURITY and (not seen.category or seen.severity.serious):
        update["category"] = SECURITY
    # Some bots on a forge grade no remark at all. Nobody relies on an optional one, so its remarks stay minors.
    if seen.severity_unknown and reviewer.forge and not reviewer.required:
        update["severity_unknown"] = False
    if seen.tag and is_analyser(reviewer, report):
        update["tag"] = None
    return seen.model_copy(update=update) if update else seen


def _objection(reviewer: Reviewer, report: Report, packet: Packet) -> Observation:
    title = shorten(report.summary.strip().split("\n")[0], 200) or f"Votes to {report.vote}, and gives no reason"
    earlier = next((one.id for one in packet.prior_findings if one.objection and reviewer.name in one.raised_by), "")
    return Observation(title=title, detail=report.summary, severity=Severity.MAJOR, objection=True, finding=earlier)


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
