"""A waiting batch as one person sees it: the proposals, with their own drafts laid over them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from reviews.models import Appearance, Disposition, Round, Source, TriageDraft
from reviews.queries.findings import BATCH_ORDER
from reviews.rules.vocabulary import Route


def drafted_batch(round: Round, user_id: int | None) -> QuerySet[Any]:
    """The undecided findings, each with its `draft_reason` and the `route` that it would get."""
    # A draft that somebody else's decision overtook does not come back with its finding.
    overtaken = Disposition.objects.filter(appearance__finding=OuterRef("finding"), created_at__gt=OuterRef("saved_at"))
    own = TriageDraft.objects.filter(~Exists(overtaken), user=user_id, finding=OuterRef("finding"))
    return (
        Appearance.objects.current()
        .filter(round=round, disposition=None, proposal__isnull=False)
        .annotate(
            route=Coalesce(Subquery(own.values("route")), F("proposal__route")),
            draft_reason=Subquery(own.values("reason")),
        )
        .order_by(*BATCH_ORDER)
    )


def narrowed(batch: QuerySet[Any], filters: Mapping[str, str]) -> QuerySet[Any]:
    for word in filters.get("q", "").split()[:10]:
        batch = batch.filter(Q(title__icontains=word) | Q(path__icontains=word) | Q(finding__key__iexact=word))
    if severity := filters.get("severity"):
        batch = batch.filter(severity=severity)
    if reviewer := filters.get("reviewer"):
        batch = batch.filter(Exists(Source.objects.filter(appearance=OuterRef("pk"), assignment__reviewer=reviewer)))
    only = {
        "changed": ~Q(route=F("proposal__route")),
        "in_scope": Q(in_scope=True),
        "out_of_scope": Q(in_scope=False),
        "agreed": Q(agreement__gt=1),
        **{str(route): Q(route=route) for route in Route},
    }
    return batch.filter(only.get(filters.get("only", ""), Q()))


def tally(batch: QuerySet[Any]) -> dict[str, Any]:
    groups = list(batch.order_by().values_list("route", "proposal__route").annotate(Count("id")))
    return {
        "routes": {str(route): sum(count for chosen, _, count in groups if chosen == route) for route in Route},
        "changed": sum(count for chosen, proposed, count in groups if chosen != proposed),
        "total": sum(count for *_, count in groups),
    }


def unused_drafts(round: Round, user_id: int | None) -> QuerySet[TriageDraft]:
    """What a person had drafted on a batch that is no longer waiting."""
    in_round = Appearance.objects.current().filter(round=round).values("finding")
    return TriageDraft.objects.filter(user=user_id, finding__in=in_round).select_related("finding").order_by("finding")
