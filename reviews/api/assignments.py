import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from pydantic import Field

from reviews.access import Access, Actor, require
from reviews.actions.decisions.submissions import add_addendum, submit_report
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Id, read_text
from reviews.api.http.paging import RepositoryQuery, given, list_of, page
from reviews.api.http.waiting import Wait, Watch, through_outage
from reviews.models import Assignment
from reviews.queries.rounds.assignments import find_assignment, in_state, own_assignments, state_of
from reviews.queries.rounds.jobs import jobs_for
from reviews.reviewers.briefing.briefs import write_brief
from reviews.reviewers.briefing.related import with_related
from reviews.rules.record.packet import Packet
from reviews.rules.values import Value
from reviews.rules.vocabulary import AssignmentState, Role, Stage
from reviews.secrets.values import without_secrets

_FINDING = {"title": "The call has no timeout", "path": "app.py", "line": 1, "severity": "major"}
_A_REPORT: dict[str, Any] = {
    "request": {"application/json": OpenApiTypes.OBJECT, "text/plain": OpenApiTypes.STR},
    "examples": examples(
        a_finding={"vote": "revise", "findings": [_FINDING]},
        a_later_round={"findings": [], "audit": [{"finding": "i1-F1", "accepted": True, "note": "It has one now."}]},
    ),
}

_PACKET_SECONDS = 120


class AssignmentSummary(Value):
    id: int
    round_id: int
    repository: str
    ticket: int
    seat: str
    head: str
    reviewer: str
    role: Role
    lens: str
    stage: Stage
    state: AssignmentState
    deadline: datetime | None


class AssignmentPacket(Packet):
    assignment: AssignmentSummary
    brief: str = Field(description="What to do and how to answer, as Markdown that a model can be given as it is.")
    documents: dict[str, str] = Field({}, description="The whole text of a document under review, by its name.")


class AssignmentFilter(RepositoryQuery):
    state: AssignmentState | None = None
    round: Id | None = Field(None, description="A round's id.")
    wait: Wait = Field(0, description="Hold the request for up to this many seconds, until the list is not empty.")


def _matching(actor: Actor, query: AssignmentFilter) -> Any:
    found = own_assignments(actor).filter(**given(query, round="round", repository="round__repository__name"))
    found = found.filter(pk__gt=query.cursor or 0)
    return found.filter(in_state(query.state)) if query.state else found


_assigned: Watch[tuple[Actor, AssignmentFilter]] = Watch(
    lambda asked: [one for one in asked if _matching(*one).exists()], every=0.1
)


class Assignments(Endpoint):
    @operation("list_assignments", list_of(AssignmentSummary))
    def get(self, query: AssignmentFilter) -> dict[str, Any]:
        """List the caller's own assignments, oldest first"""
        if query.repository:
            query.repositories(self.actor)  # an unknown name is refused, and not taken for an empty list
        with _assigned.waited_for(self.request, (self.actor, query), query.wait):
            found = _matching(self.actor, query)
            return page(self.request, query, found, lambda rows: map(_summary, rows), oldest_first=True)


class OneAssignment(Endpoint):
    @operation("read_assignment", AssignmentSummary)
    def get(self, id: int) -> AssignmentSummary:
        """Read one of the caller's own assignments"""
        return _summary(find_assignment(self.actor, id))


class ItsPacket(Endpoint):
    @operation("read_packet", AssignmentPacket)
    def get(self, id: int) -> AssignmentPacket:
        """Read an assignment's packet and brief

        The packet is the one that a command finds at `REVIEW_PACKET`.
        """
        assignment = find_assignment(self.actor, id)
        require(self.actor, assignment.round.repository, Access.REVIEWER)
        (job,) = jobs_for(assignment.round, [assignment])
        # The packet can be read after the deadline too.
        job = with_related(replace(job, deadline=time.monotonic() + _PACKET_SECONDS))
        own = {"assignment": _summary(assignment), "brief": write_brief(job), "documents": job.documents}
        return without_secrets(AssignmentPacket(**dict(job.packet) | own))


class ItsReport(Endpoint):
    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        self.arrived = timezone.now()
        through_outage(request, partial(super().initial, request, *args, **kwargs))

    @operation("submit_report", AssignmentSummary, **_A_REPORT)
    def put(self, id: int) -> AssignmentSummary:
        """Hand in an assignment's report

        The body is the report itself, in any format that the ledger reads. The same body again changes nothing. One
        that cannot be read is refused, and the assignment stays open until its deadline.
        """
        assignment = through_outage(self.request, lambda: find_assignment(self.actor, id))
        raw = read_text(self.request._request, "report_bytes")
        through_outage(self.request, lambda: submit_report(self.actor, assignment, raw, self.arrived))
        return _summary(assignment)


class ItsAddendum(Endpoint):
    @operation("add_addendum", AssignmentSummary, **_A_REPORT)
    def put(self, id: int) -> AssignmentSummary:
        """Add findings to a report, after the review stage

        The round's verdict is issued again. The same body again changes nothing; another is another addendum.
        """
        assignment = find_assignment(self.actor, id)
        add_addendum(
            self.actor, assignment.round, assignment.reviewer, read_text(self.request._request, "report_bytes")
        )
        return _summary(assignment)


def _summary(assignment: Assignment) -> AssignmentSummary:
    round = assignment.round
    return AssignmentSummary(
        id=assignment.pk,
        round_id=round.pk,
        repository=round.repository.name,
        ticket=round.ticket.number,
        seat=round.generation.key,
        head=round.revision.head,
        reviewer=assignment.reviewer,
        role=Role(assignment.role),
        lens=assignment.lens,
        stage=Stage(assignment.stage),
        state=state_of(assignment),
        deadline=assignment.deadline,
    )
