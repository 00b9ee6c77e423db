"""A waiting batch as one person sees it: the proposals, with their own drafts laid over them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from reviews.models import Appearance, Disposition, Round, Source, TriageDraft
from reviews.queries.findings import BATCH_ORDER
from reviews.queries.search import matching
from reviews.rules.vocabulary import Route


def standing_drafts() -> QuerySet[TriageDraft]:
    """A draft that somebody else's decision overtook does not come back with its finding."""
    overtaken = Disposition.objects.filter(appearance__finding=OuterRef("finding"), created_at__gt=OuterRef("saved_at"))
    return TriageDraft.objects.filter(~Exists(overtaken))


def drafted_batch(round: Round, user_id: int | None) -> QuerySet[Any]:
    """The undecided findings, each with its `draft_reason` and the `route` that it would get."""
    own = standing_drafts().filter(user=user_id, finding=OuterRef("finding"))
    return (
        Appearance.objects.current()
        .filter(round=round, disposition=None, proposal__isnull=False)
        .annotate(
            route=Coalesce(Subquery(own.values("route")), F("proposal__route")),
            draft_reason=Subquery(own.values("reason")),
        )
        .order_by(*BATCH_ORDER)
    )


def in_first_order(batch: QuerySet[Any], round: Round) -> QuerySet[Any]:
    """A finding that was split or merged stays where its lead observation first stood, so that no row jumps away."""
    if not round.appearances.filter(supersession__isnull=False, proposal__isnull=False).exists():
        return batch
    lead = Source.objects.filter(appearance=OuterRef(OuterRef("pk")), position=0).values("observation")[:1]
    held = Source.objects.filter(
        observation=Subquery(lead), appearance__round=round, appearance__proposal__isnull=False
    )
    first = held.order_by("appearance")
    places = [Subquery(first.values(f"appearance__{column}")[:1]) for column in BATCH_ORDER]
    return batch.order_by(*places, "finding")


def narrowed(batch: QuerySet[Any], filters: Mapping[str, str]) -> QuerySet[Any]:
    only = {
        "changed": ~Q(route=F("proposal__route")),
        "in_scope": Q(in_scope=True),
        "out_of_scope": Q(in_scope=False),
        "agreed": Q(agreement__gt=1),
        **{str(route): Q(route=route) for route in Route},
    }
    return matching(batch, filters, texts=("title", "path", "detail")).filter(only.get(filters.get("only", ""), Q()))


def tally(batch: QuerySet[Any]) -> dict[str, Any]:
    groups = list(batch.order_by().values_list("route", "proposal__route").annotate(Count("id")))
    return {
        "routes": {str(route): sum(count for chosen, _, count in groups if chosen == route) for route in Route},
        "changed": sum(count for chosen, proposed, count in groups if chosen != proposed),
        "total": sum(count for *_, count in groups),
    }


def drafts_on(round: Round, user_id: int | None) -> QuerySet[TriageDraft]:
    """All that a person has drafted on a round's findings, also on those that were merged away."""
    own = TriageDraft.objects.filter(user=user_id, finding__in=round.appearances.values("finding"))
    return own.select_related("finding").order_by("finding")
