from typing import Any

from django.db.models import Q, QuerySet
from pydantic import AwareDatetime, Field

from reviews.access import Actor
from reviews.actions.events import advance_feed
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Id
from reviews.api.http.paging import RepositoryQuery, given, link_with_cursor
from reviews.api.http.waiting import Wait, Watch
from reviews.models import Event
from reviews.queries.events import Notice, notices, visible_events
from reviews.rules.values import Value
from reviews.rules.vocabulary import EventKind


class Feed(Value):
    results: list[Notice]
    next: str | None = Field(description="The next page, or null where there is nothing more for now.")
    cursor: int = Field(description="Keep it, and ask with it later to get all that has happened since.")


class EventFilter(RepositoryQuery):
    kind: EventKind | None = None
    round: Id | None = Field(None, description="A round's id.")
    since: AwareDatetime | None = Field(None, description="For a first request. Go on with `cursor`.")
    wait: Wait = Field(0, description="Hold the request for up to this many seconds, until there is an event.")


def _matching(actor: Actor, query: EventFilter) -> QuerySet[Event]:
    filters = given(query, kind="kind", round="round", since="created_at__gte")
    return visible_events(actor, query.repositories(actor)).filter(**filters)


def _has_news(actor: Actor, query: EventFilter) -> bool:
    return _matching(actor, query).filter(Q(position__gt=query.cursor or 0) | Q(position=None)).exists()


_news: Watch[tuple[Actor, EventFilter]] = Watch(lambda asked: [one for one in asked if _has_news(*one)], every=0.25)


class Events(Endpoint):
    @operation("list_events", Feed)
    def get(self, query: EventFilter) -> dict[str, Any]:
        """Follow what happens, oldest first

        A cursor never passes over an event, even one whose transaction commits late. Security alerts are for leads,
        but not for one who still has to report in that round.
        """
        with _news.waited_for(self.request, (self.actor, query), query.wait):
            visible, end = _matching(self.actor, query), advance_feed()
            new = visible.filter(position__gt=query.cursor or 0, position__lte=end).order_by("position")
            found = list(new.values_list("pk", "position")[: query.limit + 1])
            shown, more = found[: query.limit], len(found) > query.limit
            cursor = (shown[-1][1] or 0) if more else end
            return {
                "results": notices(Event.objects.filter(pk__in=[pk for pk, _ in shown]).order_by("position")),
                "next": link_with_cursor(self.request, cursor) if more else None,
                "cursor": cursor,
            }
