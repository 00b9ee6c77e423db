from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef
from django.urls import reverse
from pydantic import Field

from reviews.actions.opening.retry import retry_round
from reviews.actions.pipeline.cancel import cancel_round
from reviews.api.changes import RoundRequest, read_request
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, Located, operation
from reviews.api.http.inputs import Input, Name, Prose
from reviews.api.http.paging import TicketQuery, given, list_of, page, under
from reviews.api.http.waiting import Wait, Watch
from reviews.errors import Conflict
from reviews.models import Override, Round
from reviews.queries.lookup import find_round, sees_running
from reviews.queries.rounds.record import record_document, rounds
from reviews.rules.record.record import RoundRecord
from reviews.rules.values import Value
from reviews.rules.vocabulary import Integrity, Outcome, RoundState, Surface

_DIFF = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-price = 1\n+price = fetch()\n"


def _not_running(ids: list[int]) -> list[int]:
    return list(Round.objects.filter(pk__in=ids).exclude(state=RoundState.RUNNING).values_list("pk", flat=True))


_stopped: Watch[int] = Watch(_not_running)


class RoundSummary(Value):
    id: int
    repository: str
    ticket: int
    seat: str
    round: int
    title: str
    artifact: str
    head: str
    policy: str
    state: RoundState
    outcome: Outcome | None = Field(description="For `head`. The record says whether that is stale.")
    integrity: Integrity | None
    overridden: bool
    opened_by: str
    opened_at: datetime
    closed_at: datetime | None


class RoundFilter(TicketQuery):
    surface: Surface | None = None
    state: RoundState | None = None
    outcome: Outcome | None = None
    head: Name | None = Field(None, description="A whole commit id or digest.")
    policy: Name | None = None
    author: Name | None = None


class WaitQuery(Input):
    wait: Wait = Field(0, description="Hold the request for up to this many seconds, until the round stops running.")


class CancelRequest(Input):
    reason: Prose = ""


class RetryRequest(Input):
    reviewer: Name | None = Field(None, description="By default, all that did not report.")


class Rounds(Endpoint):
    @operation("list_rounds", list_of(RoundSummary))
    def get(self, query: RoundFilter) -> dict[str, Any]:
        """List rounds, newest first"""
        columns = {"surface": "seat__surface", "head": "revision__head", "policy": "policy_name"}
        filters = given(query, state="state", outcome="outcome", author="author__iexact", **columns)
        found = Round.objects.filter(under("ticket", query.tickets(self.actor)), **filters)
        return page(self.request, query, found.only("id"), _summaries)

    @operation(
        "open_round",
        RoundRecord,
        status=202,
        prepare=read_request,
        examples=examples(
            commits={"repository": "shop", "ticket": 970, "base": "main", "head": "discounts"},
            pull_request={"repository": "shop", "pull_request": 12},
            diff={"repository": "shop", "ticket": 970, "policy": "bots", "diff": _DIFF, "criteria": ["Prices load"]},
            document={"repository": "shop", "ticket": 970, "surface": "plan", "document": "# Plan\n\nCache prices.\n"},
        ),
    )
    def post(self, body: RoundRequest, prepared: Callable[[], Round]) -> Located:
        """Open a round

        Asking again with the same inputs gives the same round, or a retry of it if a required reviewer did not report.
        """
        return _located(prepared())


class OneRound(Endpoint):
    @operation("read_round", RoundRecord)
    def get(self, id: int, query: WaitQuery) -> dict[str, Any]:
        """Read a round's record

        It holds no report until the review stage has closed. If `wait` runs out, `state` is still `running`.
        """
        return _record_after_waiting(self, id, query.wait)


class Approval(Endpoint):
    @operation("read_approval", RoundRecord)
    def get(self, id: int, query: WaitQuery) -> dict[str, Any]:
        """Read a round's record, but only if its change may pass

        For `curl --fail` in a CI job. Anything but an approval or an override of the present head is a 409.
        """
        document = _record_after_waiting(self, id, query.wait)
        if not (record := RoundRecord.model_validate(document)).passes:
            raise Conflict("not_approved", f"Round {id} does not pass: {_why_not(record, find_round(self.actor, id))}")
        return document


class Cancel(Endpoint):
    @operation("cancel_round", RoundRecord)
    def post(self, id: int, body: CancelRequest) -> dict[str, Any]:
        """Cancel a round that is running or waiting for triage"""
        round = find_round(self.actor, id)
        cancel_round(self.actor, round, body.reason)
        return record_document(round)


class Retry(Endpoint):
    @operation("retry_round", RoundRecord, status=202)
    def post(self, id: int, body: RetryRequest) -> Located:
        """Ask again the reviewers that did not report

        Answers with a new, linked round that reuses the finished reports.
        """
        return _located(retry_round(self.actor, find_round(self.actor, id), body.reviewer or ""))


def _record_after_waiting(endpoint: Endpoint, id: int, seconds: float) -> dict[str, Any]:
    is_running = seconds and sees_running(endpoint.actor, id)
    with _stopped.waited_for(endpoint.request, id, seconds if is_running else 0):
        return record_document(find_round(endpoint.actor, id))


def _why_not(record: RoundRecord, round: Round) -> str:
    if record.state is not RoundState.CLOSED:
        return f"it is {'waiting for triage' if record.state is RoundState.TRIAGE else record.state}."
    if round.undermined_at:
        return "a finding was reopened."
    return "the head has moved." if record.stale else f"its outcome is {record.outcome}. {record.summary}"


def _located(round: Round) -> Located:
    return Located(record_document(round), reverse("api:round", args=[round.pk]))


def _summaries(page: list[Round]) -> list[RoundSummary]:
    overridden = Exists(Override.objects.filter(round=OuterRef("pk")))
    found = rounds().filter(pk__in=[round.pk for round in page]).annotate(overridden=overridden)
    return [_summary(round) for round in found.order_by("-id")]


def _summary(round: Any) -> RoundSummary:
    return RoundSummary(
        id=round.pk,
        repository=round.repository.name,
        ticket=round.ticket.number,
        seat=round.generation.key,
        round=round.number,
        title=round.title,
        artifact=round.artifact.name,
        head=round.revision.head,
        policy=round.policy_name,
        state=round.state,
        outcome=round.outcome or None,
        integrity=round.integrity or None,
        overridden=round.overridden,
        opened_by=round.opened_by,
        opened_at=round.created_at,
        closed_at=round.closed_at,
    )
