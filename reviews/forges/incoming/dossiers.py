"""Rebuilding a seat's dossier from the verdicts that stand on a forge, or marking the seat vacant."""

import json
from dataclasses import dataclass

from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.decisions.seats import vacate
from reviews.actions.journal import Journal, journalled
from reviews.actions.opening.placement import place, seat_of
from reviews.actions.pipeline.artifacts import end
from reviews.actions.pipeline.batch import current_appearances, scopes_of, write_findings
from reviews.actions.tickets import locked_ticket
from reviews.forges.conversation import Conversation
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.earlier_verdicts import earlier_verdicts
from reviews.forges.incoming.past_rounds import PastReview, begin_past_round, close_past_round, past_change
from reviews.forges.incoming.posted_verdicts import PostedVerdict
from reviews.forges.incoming.tickets import Tickets
from reviews.forges.queries import pull_name
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull, Remark
from reviews.models import Artifact, Audit, Disposition, Finding, Generation, GitHubLink, Proposal, Round, Seat
from reviews.queries.lookup import active_generation
from reviews.queries.rounds.record import build_record
from reviews.reviewers.job import Reply
from reviews.rules.deciding import routing
from reviews.rules.deciding.batch import Draft
from reviews.rules.deciding.scope import Scope
from reviews.rules.record.record import Source
from reviews.rules.record.report import Report
from reviews.rules.text import digest
from reviews.rules.vocabulary import AssignmentState, Placement, Surface


@dataclass(frozen=True)
class Rebuilt:
    verdicts: int = 0
    vacancy: str = ""


def is_unknown(link: GitHubLink, ticket: int, surface: Surface) -> bool:
    seat = Seat.objects.filter(ticket__repository=link.repository_id, ticket__number=ticket, surface=surface).first()
    return not (seat and (seat.rounds.exists() or seat.vacancies.exists()))


def rebuild_dossier(
    actor: Actor, link: GitHubLink, here: Conversation, tickets: Tickets, ticket: int, surface: Surface
) -> Rebuilt:
    """`here` is the conversation of the pull request under review. A seat that has rounds is left as it is."""
    require(actor, link.repository, Access.REVIEWER)
    found, missing = earlier_verdicts(here, tickets, ticket, f"{surface}/{ticket}")
    if not (found or missing):
        return Rebuilt()
    readable = [_past(link, here.remote, *one) for one in found if one.verdict.outcome]
    with journalled(link.repository, actor, "rebuild_dossier") as journal:
        seat = seat_of(journal, locked_ticket(journal, ticket), surface)
        if not is_unknown(link, ticket, surface):
            return Rebuilt()
        for past, verdict, its_pull in readable:
            for number in range(active_generation(seat).number + 1, verdict.generation + 1):
                journal.add(Generation(seat=seat, number=number))
            artifact = place(journal, past.change, surface, ticket)
            round = begin_past_round(journal, artifact, past)
            _write_findings(journal, round, verdict)
            close_past_round(journal, round, past)
            journal.change(artifact, head=its_pull.head_sha)
            if not its_pull.is_open:
                end(journal, artifact, Artifact.State.MERGED if its_pull.merged_at else Artifact.State.CLOSED)
        if missing:
            vacate(journal, seat, missing)
    return Rebuilt(len(readable), missing)


def _past(
    link: GitHubLink, remote: Remote, remark: Remark, verdict: PostedVerdict, pull: Pull
) -> tuple[PastReview, PostedVerdict, Pull]:
    if verdict.artifact not in ("", pull_name(pull.number)):
        pull = remote.pull(int(verdict.artifact[1:]))
    mirror, head = mirror_of(link, remote), verdict.head or getattr(remark, "commit", "")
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
        key: Draft([], key, known_scope=Scope(Placement.PLACED if one.in_scope else Placement.ELSEWHERE, "as posted"))
        for key, one in verdict.findings.items()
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
        decided = {"appearance_id": appearance, "route": posted.route, "reason": "As it was posted."}
        journal.add(Proposal(**decided, rank=rank))
        journal.add(Disposition(**decided, actor=journal.actor.name, by_person=verdict.triaged))
    for finding in seat.findings.filter(key__in=list(verdict.audit)):
        accepted = verdict.audit[finding.key]
        journal.add(
            Audit(round=round, finding=finding, accepted=accepted, status="accepted" if accepted else "refused")
        )
