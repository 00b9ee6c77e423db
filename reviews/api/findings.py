from collections.abc import Iterator
from typing import Any, Self

from django.db.models import Q, QuerySet
from pydantic import Field, model_validator

from reviews.access import Actor
from reviews.actions.decisions.deferrals import decide_deferred
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Id, Input, Name, Prose, TicketName
from reviews.api.http.paging import RepositoryQuery, TicketQuery, given, list_of, page, under
from reviews.models import Appearance, DeferralDecision, Finding, Round
from reviews.queries.findings import finding_records
from reviews.queries.following.courses import followed_now
from reviews.queries.lookup import find_finding, find_round
from reviews.queries.search import last_appearance, last_seen, matching, present_standings
from reviews.queries.seats.history import standings
from reviews.queries.seats.work import deferring
from reviews.rules.deciding.status import Standing
from reviews.rules.following.course import Followed
from reviews.rules.record.record import FindingRecord
from reviews.rules.vocabulary import ResolutionKind, RoundState, Route, Severity, Status, Surface

_FINISHED = (RoundState.CLOSED, RoundState.CANCELLED)


class ListedFinding(FindingRecord):
    """A finding as the round `round_id` has it, with where it stands now."""

    repository: str
    ticket: int
    seat: str
    round_id: int
    status: Status | None = Field(description="Null if only void rounds raised it.")
    followed: Followed


class FindingFilter(TicketQuery):
    surface: Surface | None = None
    round: Id | None = Field(None, description="A round's id, for the findings as that round has them.")
    status: Status | None = Field(None, description="Together with `ticket` or `round`.")
    severity: Severity | None = None
    disposition: Route | None = None
    category: Name | None = None
    path: Name | None = Field(None, description="A file, or a folder with a slash at its end.")
    reviewer: Name | None = None
    in_scope: bool | None = None
    alert: bool | None = None
    owner: Name | None = Field(None, description="Those that were last given to this account or team.")
    q: Name | None = Field(None, description="Words that are all in its title, path or id, in any letter case.")

    @model_validator(mode="after")
    def _status_is_narrowed(self) -> Self:
        # A status is derived from a finding's whole history, which cannot be done for a whole ledger at once.
        if self.status and not (self.ticket or self.round):
            raise ValueError("status: it needs `ticket` or `round` too")
        return self


class ResolutionRequest(Input):
    limit_setting = "diff_bytes"

    kind: ResolutionKind
    revision: str = Field("", max_length=255, description="For `addressed`: a commit. By default, the branch's head.")
    text: str | None = Field(None, description="For `addressed` on a diff or a document: its new version, whole.")
    reason: Prose = Field("", description="Needed for `withdrawn`.")


class DeferralRequest(Input):
    choice: DeferralDecision.Choice
    ticket: TicketName | None = Field(
        None, description="For `promote`: whose next round audits it. By default its own."
    )
    reason: Prose = Field("", description="Needed to accept a blocker or a major.")


class Findings(Endpoint):
    @operation("list_findings", list_of(ListedFinding))
    def get(self, query: FindingFilter) -> dict[str, Any]:
        """List and search findings, newest first

        Each is listed once, as its latest round has it. Void rounds are left out, unless `round` names one.
        """
        return page(self.request, query, _found(self.actor, query), _listed)


class Deferred(Endpoint):
    @operation("list_deferred", list_of(ListedFinding))
    def get(self, query: RepositoryQuery) -> dict[str, Any]:
        """List the open entries of the deferred list, oldest first"""
        found = deferring(query.repositories(self.actor)).select_related("appearance")
        return page(self.request, query, found, lambda rows: _listed([d.appearance for d in rows]), oldest_first=True)


class OneFinding(Endpoint):
    @operation("read_finding", ListedFinding)
    def get(self, id: int, finding: str) -> ListedFinding:
        """Read a finding of this round's seat, as its latest round has it"""
        return _latest(_finding(self.actor, id, finding))


class Resolutions(Endpoint):
    @operation(
        "resolve_finding",
        ListedFinding,
        status=201,
        examples=examples(
            a_commit={"kind": "addressed", "revision": "discounts"},
            withdrawn={"kind": "withdrawn", "reason": "The caller sets the timeout"},
        ),
    )
    def post(self, id: int, finding: str, body: ResolutionRequest) -> ListedFinding:
        """Record what became of a finding

        It is a claim, which the next round audits. Only a person's `withdrawn` settles a finding by itself, and
        their `addressed`, with a commit, closes one that became a ticket.
        """
        found = _finding(self.actor, id, finding)
        resolve_finding(self.actor, found, body.kind, revision=body.revision, reason=body.reason, text=body.text)
        return _latest(found)


class Deferral(Endpoint):
    @operation("decide_deferred", ListedFinding, status=201, examples=examples(promote={"choice": "promote"}))
    def post(self, id: int, finding: str, body: DeferralRequest) -> ListedFinding:
        """Promote a deferred finding to a work item, accept it for good, or carry it on

        For people. One that is promoted to another ticket has an id of its own there, and is answered under that.
        """
        found = _finding(self.actor, id, finding)
        return _latest(decide_deferred(self.actor, found, body.choice, body.reason, ticket=body.ticket))


def _finding(actor: Actor, round_id: int, key: str) -> Finding:
    return find_finding(find_round(actor, round_id).seat, key)


def _latest(finding: Finding) -> ListedFinding:
    seen = last_appearance(finding)
    listed = next(_listed([seen]))
    if seen.finding_id == finding.pk:
        return listed
    now, _ = present_standings([finding.pk])[finding.pk]
    own = {"id": finding.key, "seat": finding.seat.key, "ticket": finding.seat.ticket.number, "status": now.status}
    own |= {"disposition": now.disposition, "resolution": now.resolution}
    return listed.model_copy(update=own | {"followed": followed_now([finding.pk])[finding.pk]})


def _found(actor: Actor, query: FindingFilter) -> QuerySet[Appearance]:
    rounds = query.rounds(actor).filter(**given(query, surface="seat__surface", round="pk"))
    found: QuerySet[Appearance] = Appearance.objects.current().only("id")
    if query.round is None:
        rounds, found = rounds.exclude(state=RoundState.VOID), last_seen(found)
    found = found.filter(under("round", rounds), **given(query, in_scope="in_scope", alert="alert"))
    found = matching(found, query.model_dump(exclude_none=True))
    if query.path:
        found = found.filter(Q(path__startswith=query.path) if query.path.endswith("/") else Q(path=query.path))
    if query.status:
        stands = standings(Round.objects.filter(seat__in=rounds.values("seat"), state__in=_FINISHED))
        others = [pk for pk, (now, _) in stands.items() if now.status is not query.status]
        # A finding that no finished round has is untriaged.
        is_new = query.status is Status.UNTRIAGED
        found = found.exclude(finding__in=others) if is_new else found.filter(finding__in=stands.keys() - others)
    return found


def _listed(page: list[Appearance]) -> Iterator[ListedFinding]:
    appearances = Appearance.objects.filter(pk__in=[row.pk for row in page])
    places = appearances.values_list(
        *("id", "finding", "round", "round__state", "round__seat"),
        *("round__repository__name", "round__ticket__number", "round__seat__surface"),
    )
    by_id, records = {row[0]: row[1:] for row in places}, finding_records(appearances)
    finished = Round.objects.filter(seat__in={row[3] for row in by_id.values()}, state__in=_FINISHED)
    stands = standings(finished, Q(finding__in={row[0] for row in by_id.values()}))
    courses = followed_now({row[0] for row in by_id.values()})
    for row in page:
        finding, round_id, state, _, repository, ticket, surface = by_id[row.pk]
        now = stands[finding][0] if finding in stands else Standing()
        yield ListedFinding(
            **dict(records[row.pk]) | {"resolution": now.resolution},
            repository=repository,
            ticket=ticket,
            seat=f"{surface}/{ticket}",
            round_id=round_id,
            followed=courses[finding],
            status=None if state == RoundState.VOID and finding not in stands else now.status,
        )
