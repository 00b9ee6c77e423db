"""A forge's cards on the pages of a round and of a repository, as template tags."""

from typing import Any

from django.template import Context, Library

from reviews.forges.clients import settings_of
from reviews.forges.outgoing.outbox import Kind, State
from reviews.forges.queries import failures, link_of, pull_number
from reviews.models import Appearance, Artifact, Forge, Repository, Round
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import IMPORTED, RoundState, Route, Surface

_SHOWN = 20

register = Library()


@register.inclusion_tag("forges/round.html", takes_context=True)
def forge_round_panel(context: Context, round: Round, record: RoundRecord, is_current: bool) -> dict[Any, Any]:
    return context.flatten() | {"forge": _round_panel(round, record, is_current=is_current)}


@register.inclusion_tag("forges/repository.html", takes_context=True)
def forge_repository_panel(context: Context, repository: Repository) -> dict[Any, Any]:
    offered = [one for one in Forge if settings_of(one).url]
    return context.flatten() | {"forge": _repository_panel(repository), "forges": offered}


def _round_panel(round: Round, record: RoundRecord, *, is_current: bool) -> dict[str, Any] | None:
    link = link_of(round.repository_id) if round.policy_name != IMPORTED else None
    if link is None:
        return None
    sent = list(round.github_deliveries.exclude(state=State.SUPERSEDED).exclude(kind=Kind.ISSUE).order_by("id"))
    newest = {delivery.kind: delivery for delivery in sent}
    recommended = Appearance.objects.current().filter(round=round, disposition__route=Route.TICKET)
    tickets = (
        list(recommended.select_related("finding").order_by("id")[:_SHOWN]) if round.state == RoundState.CLOSED else []
    )
    filings = link.deliveries.filter(kind=Kind.ISSUE, subject__in=[str(one.finding_id) for one in tickets])
    filed = {one.subject: one for one in filings.exclude(state=State.SUPERSEDED).order_by("id")}
    number, merge = pull_number(round.artifact), newest.get(Kind.MERGE)
    if not (number or (tickets and link.is_live)):
        return None
    mergeable = (
        link.is_live and number and round.artifact.state == Artifact.State.OPEN and record.surface is Surface.REVIEW
    )
    return {
        "link": link,
        "number": number,
        "deliveries": list(newest.values()),
        "tickets": [(one, filed.get(str(one.finding_id))) for one in tickets],
        "may_merge": mergeable and is_current and record.passes and (not merge or merge.state == State.FAILED),
    }


def _repository_panel(repository: Repository) -> dict[str, Any] | None:
    if (link := link_of(repository)) is None:
        return None
    return {
        "link": link,
        "url": f"{settings_of(link.kind).url}/{link.slug}",
        "pulls": "pulls" if link.kind == Forge.GITEA else "pull",
        "failed": failures(link).order_by("-id")[:_SHOWN],
        "waiting": link.deliveries.filter(state=State.PENDING).count(),
        "refused": link.pulls.exclude(refusal="").order_by("-number")[:_SHOWN],
    }
