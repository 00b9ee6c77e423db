"""Lists. A cursor is the id of the last row given, so a page costs the same wherever it is."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from pydantic import BaseModel, Field, create_model
from rest_framework.request import Request

from reviews.access import Actor, visible_repositories
from reviews.api.http.inputs import Input, Name, TicketName
from reviews.models import Repository, Round, Ticket, TicketText
from reviews.queries.lookup import find_repository
from reviews.responses import absolute_url

Row = TypeVar("Row", bound=Model)
_FEW = 200


class PageQuery(Input):
    cursor: int | None = Field(None, ge=0, le=2**53, description="From `next`.")
    limit: int = Field(100, ge=1, le=500)


class RepositoryQuery(PageQuery):
    repository: Name | None = None

    def repositories(self, actor: Actor) -> list[int]:
        """Ids and no subquery, since the database then knows how much it is asked for."""
        visible: Iterable[Repository] = (
            [find_repository(actor, self.repository)] if self.repository else visible_repositories(actor).only("id")
        )
        return [repository.pk for repository in visible]


class TicketQuery(RepositoryQuery):
    ticket: TicketName | None = None

    def tickets(self, actor: Actor) -> QuerySet[Ticket]:
        tickets = Ticket.objects.filter(repository__in=self.repositories(actor))
        if isinstance(self.ticket, str):
            return tickets.filter(pk__in=TicketText.objects.filter(reference=self.ticket.upper()).values("ticket"))
        return tickets.filter(**given(self, ticket="number"))

    def rounds(self, actor: Actor) -> QuerySet[Round]:
        if self.ticket:
            return Round.objects.filter(ticket__in=self.tickets(actor))
        return Round.objects.filter(repository__in=self.repositories(actor))


@cache
def list_of(shape: type[BaseModel]) -> type[BaseModel]:
    following = Field(description="The next page, or null after the last.")
    return create_model(f"{shape.__name__}List", results=(list[shape], ...), next=(str | None, following))  # type: ignore[valid-type]


def page(
    request: Request,
    query: PageQuery,
    rows: QuerySet[Row],
    present: Callable[[list[Row]], Iterable[Any]],
    *,
    oldest_first: bool = False,
) -> dict[str, Any]:
    """`present` is given the whole page, so that it can make do with a constant number of queries."""
    if query.cursor is not None:
        rows = rows.filter(pk__gt=query.cursor) if oldest_first else rows.filter(pk__lt=query.cursor)
    found = list(rows.order_by("pk" if oldest_first else "-pk")[: query.limit + 1])
    shown = found[: query.limit]
    following = link_with_cursor(request, shown[-1].pk) if len(found) > len(shown) else None
    return {"results": list(present(shown)), "next": following}


def under(column: str, parents: QuerySet[Any]) -> Q:
    """The rows whose `column` is one of `parents`, put so that a page does not cost more as the ledger grows.

    A few parents are looked up by their index. With many, the database would sort all their rows to find the first
    page, so it is made to walk the ids and test each row instead, and soon has enough.
    """
    few = list(parents.order_by().values_list("pk", flat=True)[: _FEW + 1])
    return Q(**{f"{column}__in": few}) if len(few) <= _FEW else Q(Exists(parents.filter(pk=OuterRef(column))))


def link_with_cursor(request: Request, cursor: int) -> str:
    parameters = request.GET.copy()
    parameters["cursor"] = str(cursor)
    path = f"{request._request.get_full_path().partition('?')[0]}?{parameters.urlencode()}"
    return absolute_url(request, path)


def given(query: Input, **lookups: str) -> dict[str, Any]:
    """The filters that were asked for. `lookups` maps each of the query's fields to its column."""
    return {lookup: value for field, lookup in lookups.items() if (value := getattr(query, field)) is not None}
