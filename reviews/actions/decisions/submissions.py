"""Reports that arrive from outside: a remote reviewer's, and an addendum."""

from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.decisions.verdicts import refuse_overtaken
from reviews.actions.forge import forge
from reviews.actions.journal import on_round
from reviews.actions.pipeline.advance import advance
from reviews.actions.pipeline.assignments import assign
from reviews.actions.pipeline.replies import as_kept, prepare_reply, store_reply
from reviews.actions.pipeline.waking import wake
from reviews.config import load_config
from reviews.errors import Conflict, Forbidden, MalformedReport, NotFound, Refusal
from reviews.models import Assignment, Round
from reviews.queries.lookup import active_generation
from reviews.queries.rounds.blobs import stored_packet
from reviews.queries.rounds.checkouts import round_git
from reviews.reviewers.dispatch import read_reply
from reviews.reviewers.job import Reply
from reviews.rules.deciding.intake import names_revision
from reviews.rules.deciding.next_step import Task
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.text import clean, digest, listed
from reviews.rules.vocabulary import AssignmentState, Role, RoundState, Stage


def submit_report(actor: Actor, assignment: Assignment, raw: str, arrived: datetime | None = None) -> None:
    """One that cannot be read is refused, and the assignment stays open. The same report again changes nothing."""
    arrived = arrived or timezone.now()  # a wait for the database does not make it late
    round, raw = assignment.round, clean(raw)
    require(actor, round.repository, Access.REVIEWER)
    if assignment.account != actor.name or assignment.started_at is None:
        raise NotFound("unknown_assignment", f"You have no assignment {assignment.pk}.")
    packet = stored_packet(assignment.packet_blob_id)
    if _already_has(assignment, as_kept(packet, raw)):
        return
    _refuse_if_ended(round, assignment, arrived)
    reviewer = round.policy.reviewer(assignment.reviewer)
    reply = _usable(round, reviewer, Stage(assignment.stage), packet, raw)
    with on_round(round, actor, "submit_report") as journal:
        assignment.refresh_from_db(fields=Assignment.lifecycle)
        if _already_has(assignment, reply.raw):
            return
        _refuse_if_ended(round, assignment, arrived)
        store_reply(journal, round, assignment, reply, arrived)
        if not round.assignments.filter(state=AssignmentState.OPEN, stage=assignment.stage).exists():
            wake(round)


def add_addendum(actor: Actor, round: Round, reviewer_name: str, raw: str) -> None:
    """Findings that a reviewer adds later, on the same revision. The round's verdict is issued again."""
    require(actor, round.repository, Access.REVIEWER)
    raw = clean(raw)
    names = list(
        round.assignments.filter(stage=Stage.REVIEW, state=AssignmentState.REPORTED).values_list("reviewer", flat=True)
    )
    if reviewer_name not in names:
        raise NotFound(
            "unknown_reviewer",
            f"'{reviewer_name}' is not among those that reported in round {round.pk}: {listed(names, 25)}.",
        )
    reviewer = round.policy.reviewer(reviewer_name)
    if reviewer.remote != actor.name:
        require(actor, round.repository, Access.LEAD, person=True)
    reply = _usable(round, reviewer, Stage.ADDENDUM, stored_packet(round.packet_blob_id), raw)
    if not (reply.report and reply.report.findings):
        raise Refusal("empty_addendum", f"The addendum has no findings. {reply.cause}".strip())
    with on_round(round, actor, "add_addendum") as journal:
        own = round.assignments.filter(reviewer=reviewer_name)
        if own.filter(report__raw__digest=digest(reply.raw)).exists():
            return
        _refuse_retired(round)
        refuse_overtaken(round, "take an addendum", states=(RoundState.CLOSED, RoundState.TRIAGE))
        (assignment,) = assign(
            journal, round, [Task(reviewer, Stage.ADDENDUM, own.filter(stage=Stage.ADDENDUM).count() + 1)]
        )
        store_reply(journal, round, assignment, reply)
        journal.change(round, state=RoundState.RUNNING, outcome="", closed_at=None)
        forge().publish(round)
        advance(journal, round)


def _usable(round: Round, reviewer: Reviewer, stage: Stage, packet: Packet, raw: str) -> Reply:
    reply = read_reply(raw, load_config().limits, reviewer.role)
    named = reply.report.revision if reply.report else ""
    if named and not names_revision(named, packet.head):
        if reviewer.role is not Role.FIXER:
            raise Conflict(
                "wrong_revision", f"The report is for revision {named[:40]}, and the round is for {packet.head}."
            )
        reply = replace(reply, new_head=_pushed_by_fixer(round, named))
    forge().fetch(round)
    reply = prepare_reply(round, reviewer, stage, packet, reply)
    if reply.state is AssignmentState.MALFORMED:
        raise MalformedReport(reply.cause)
    return reply


def _pushed_by_fixer(round: Round, named: str) -> str:
    forge().fetch_newest(round.artifact)
    git = round_git(round)
    head = git and git.find_commit(named)
    if not (git and head and git.is_ancestor(round.revision.head, head)):
        raise Refusal(
            "unknown_revision", f"'{named[:64]}' is not a commit of the repository that descends from the round's head."
        )
    return head


def _already_has(assignment: Assignment, raw: str) -> bool:
    return Assignment.objects.filter(pk=assignment.pk, report__raw__digest=digest(raw)).exists()


def _refuse_retired(round: Round) -> None:
    if (active := active_generation(round.seat)) != round.generation:
        raise Forbidden(
            "seat_retired",
            f"The seat {round.generation.key} is retired, and takes no more reports. Its successor is {active.key}.",
        )


def _refuse_if_ended(round: Round, assignment: Assignment, arrived: datetime) -> None:
    _refuse_retired(round)
    if assignment.state == AssignmentState.REPORTED:
        raise Conflict(
            "already_reported", f"Assignment {assignment.pk} has another report already. Add to it with an addendum."
        )
    if assignment.state != AssignmentState.OPEN:
        raise Conflict(
            "assignment_ended", f"Assignment {assignment.pk} has ended as {assignment.state}. {assignment.cause}"
        )
    if assignment.deadline and assignment.deadline < arrived:
        raise Conflict("assignment_ended", f"The deadline of assignment {assignment.pk} has passed.")
