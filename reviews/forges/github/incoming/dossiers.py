"""Rebuilding a seat's dossier from the verdicts that stand on GitHub, or marking the seat vacant."""

import json
from dataclasses import dataclass

from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.decisions.seats import vacate
from reviews.actions.journal import Journal, journalled
from reviews.actions.opening.placement import place, seat_of
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.artifacts import end
from reviews.actions.pipeline.batch import current_appearances, scopes_of, write_findings
from reviews.actions.tickets import locked_ticket
from reviews.forges.github.incoming.past_rounds import PastReview, begin_past_round, close_past_round, past_change
from reviews.forges.github.mirrors import mirror_of
from reviews.forges.github.queries import pull_name
from reviews.forges.github.remote.conversation import Conversation
from reviews.forges.github.remote.pulls import get_pull
from reviews.forges.github.remote.shapes import Pull, Remark, Review
from reviews.forges.posted_verdicts import PostedVerdict, read_verdict
from reviews.models import Artifact, Audit, Disposition, Finding, Generation, GitHubLink, Proposal, Round, Seat
from reviews.queries.lookup import active_generation
from reviews.queries.rounds.record import build_record
from reviews.reviewers.job import Reply
from reviews.rules.deciding import routing
from reviews.rules.deciding.batch import Draft
from reviews.rules.deciding.scope import Scope
from reviews.rules.record.record import Source
from reviews.rules.record.report import Report
from reviews.rules.text import counted, digest
from reviews.rules.vocabulary import AssignmentState, Outcome, Surface

_REVIEW_OUTCOMES = {"APPROVED": Outcome.APPROVED, "CHANGES_REQUESTED": Outcome.CHANGES_REQUESTED}


@dataclass(frozen=True)
class Rebuilt:
    verdicts: int = 0
    vacancy: str = ""


def is_unknown(link: GitHubLink, ticket: int, surface: Surface) -> bool:
    seat = Seat.objects.filter(ticket__repository=link.repository_id, ticket__number=ticket, surface=surface).first()
    return not (seat and (seat.rounds.exists() or seat.vacancies.exists()))


def rebuild_dossier(
    actor: Actor, link: GitHubLink, pull: Pull, places: list[Conversation], ticket: int, surface: Surface
) -> Rebuilt:
    """`places` are the pull request's conversation and the ticket's. A seat that has rounds here is left as it is."""
    require(actor, link.repository, Access.REVIEWER)
    github, key = places[0].github, f"{surface}/{ticket}"
    remarks: list[Remark] = [*places[0].reviews, *(one for place in places for one in place.remarks)]
    read = [(one, read_verdict(one.body, formal=isinstance(one, Review))) for one in remarks]
    found = [(one, verdict) for one, verdict in read if verdict and verdict.seat == key and not verdict.void]
    trusted = {login.lower() for login in (github.login, *github.settings.trusted_logins)} if found else set()
    found = sorted((pair for pair in found if pair[0].author.lower() in trusted), key=lambda pair: str(pair[0].at))
    if not found:
        return Rebuilt()
    for remark, verdict in found:
        verdict.outcome = verdict.outcome or _REVIEW_OUTCOMES.get(getattr(remark, "state", ""))
    readable = [_past(link, pull, places[0], remark, verdict) for remark, verdict in found if verdict.outcome]
    with journalled(link.repository, actor, "rebuild_dossier") as journal:
        seat = seat_of(journal, locked_ticket(journal, ticket), surface)
        if not is_unknown(link, ticket, surface):
            return Rebuilt()
        for past, verdict, its_pull in readable:
            for number in range(active_generation(seat).number + 1, verdict.generation + 1):
                journal.add(Generation(seat=seat, number=number))
            artifact = place(journal, past.change, Request(ticket=ticket, surface=surface), [])
            round = begin_past_round(journal, artifact, past)
            _write_findings(journal, round, verdict)
            close_past_round(journal, round, past)
            journal.change(artifact, head=its_pull.head_sha)
            if not its_pull.is_open:
                end(journal, artifact, Artifact.State.MERGED if its_pull.merged_at else Artifact.State.CLOSED)
        if cause := _what_is_missing(found):
            vacate(journal, seat, cause)
    return Rebuilt(len(readable), cause)


def _what_is_missing(found: list[tuple[Remark, PostedVerdict]]) -> str:
    known = {key for _, verdict in found for key in verdict.findings}
    for position, (remark, verdict) in enumerate(found, 1):
        if verdict.outcome is None:
            fault = "names no outcome"
        elif verdict.round > position:
            fault = f"is that of round {verdict.round}, and an earlier one is missing"
        elif verdict.left_out:
            fault = f"leaves out {counted(verdict.left_out, 'finding')}"
        elif lost := sorted(verdict.audit.keys() - known):
            fault = f"audits {lost[0]}, which no verdict lists"
        elif verdict.outcome is Outcome.CHANGES_REQUESTED and not (verdict.findings or verdict.audit):
            fault = "requests changes, and has no finding that can be read"
        else:
            continue
        return f"the verdict at {remark.html_url} {fault}"
    return ""


def _past(
    link: GitHubLink, pull: Pull, conversation: Conversation, remark: Remark, verdict: PostedVerdict
) -> tuple[PastReview, PostedVerdict, Pull]:
    if verdict.artifact not in ("", pull_name(pull.number)):
        pull = get_pull(conversation.github, int(verdict.artifact[1:]))
    mirror, head = mirror_of(link, conversation.github), verdict.head or getattr(remark, "commit", "")
    if len(head) >= 40:
        mirror.fetch_commit(head)
    mirror.fetch_commit(pull.base_sha)
    change = past_change(mirror.git, pull, mirror.git.find_commit(head) or head or digest(remark.body))
    raised: dict[str, Report] = {}
    for finding in verdict.findings.values():
        for name in finding.raised_by or [remark.author]:
            before = raised.get(name, Report()).findings
            seen = finding.seen.model_copy(update={"index": len(before), "finding": finding.id})
            raised[name] = Report(format="forge", findings=[*before, seen])
    reports = raised or {remark.author: Report(format="forge")}
    replies = {name: Reply(AssignmentState.REPORTED, remark.body, report) for name, report in reports.items()}
    assert verdict.outcome
    return PastReview(change, remark.at or timezone.now(), verdict.outcome, replies, remark.html_url), verdict, pull


def _write_findings(journal: Journal, round: Round, verdict: PostedVerdict) -> None:
    """Under the ids and dispositions that they were posted with."""
    record, seat = build_record(round), round.seat
    for key in verdict.findings.keys() - set(seat.findings.values_list("key", flat=True)):
        prefix, serial = key.split("-F")
        journal.add(Finding(seat=seat, round=round, prefix=prefix, serial=int(serial), key=key))
    drafts = {
        key: Draft([], key, known_scope=Scope(one.in_scope, "as posted")) for key, one in verdict.findings.items()
    }
    for row in round.assignments.select_related("report"):
        for stored in row.report.observations.all() if row.report else ():
            seen = Source.model_validate(json.loads(stored.body) | {"reviewer": row.reviewer})
            drafts[seen.finding].sources.append(
                seen.model_copy(update={"assignment": row.pk, "observation": stored.pk})
            )
            journal.change(row, joined=True)
    write_findings(journal, round, record, list(drafts.values()), scopes_of(round))
    for key, appearance in current_appearances(round).items():
        posted = verdict.findings[key]
        rank = routing.rank(posted.route, posted.seen.severity, len(drafts[key].sources))
        decided = {"appearance_id": appearance, "route": posted.route, "reason": "As posted on GitHub."}
        journal.add(Proposal(**decided, rank=rank))
        journal.add(Disposition(**decided, actor=journal.actor.name, by_person=verdict.triaged))
    for finding in seat.findings.filter(key__in=list(verdict.audit)):
        accepted = verdict.audit[finding.key]
        journal.add(
            Audit(round=round, finding=finding, accepted=accepted, status="accepted" if accepted else "refused")
        )
