"""GitHub on the pages: a round's deliveries, merging and filing, and a repository's connection."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviews.access import Access, require, require_admin
from reviews.config import load_config
from reviews.forges.github.links import configure_link, connect
from reviews.forges.github.outgoing.delivery import retry_delivery
from reviews.forges.github.outgoing.filing import file_ticket
from reviews.forges.github.outgoing.merging import order_merge
from reviews.forges.github.outgoing.outbox import Kind, State
from reviews.forges.github.queries import failures, find_delivery, link_of, pull_number, required_link
from reviews.forges.github.remote.addresses import repository_slug
from reviews.models import Appearance, Artifact, GitHubLink, Repository, Round
from reviews.queries.lookup import find_repository, find_round
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import IMPORTED, RoundState, Route, Surface
from reviews.web.actors import actor_of
from reviews.web.asking import ask, choice_field, reason_field

_SHOWN = 20


def round_panel(round: Round, record: RoundRecord, *, is_current: bool) -> dict[str, Any] | None:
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


def repository_panel(repository: Repository) -> dict[str, Any] | None:
    if (link := link_of(repository)) is None:
        return None
    return {
        "link": link,
        "url": f"{load_config().github.url}/{link.slug}",
        "failed": failures(link).order_by("-id")[:_SHOWN],
        "waiting": link.deliveries.filter(state=State.PENDING).count(),
        "refused": link.pulls.exclude(refusal="").order_by("-number")[:_SHOWN],
    }


def merge(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    round = find_round(actor, id)
    require(actor, round.repository, Access.LEAD)
    return ask(
        request,
        {"reason": reason_field(required=False)},
        lambda given: order_merge(actor, round, given["reason"]),
        title="Merge the pull request",
        about=f"{round.artifact.name}: {round.title}",
        explanation=f"GitHub is asked to merge exactly {round.revision.head[:10]}, and then to delete its branch. "
        "Branch protection is not bypassed.",
        done="The merge is ordered. GitHub’s answer will show on this page.",
        back=reverse("round", args=[id]),
    )


@require_POST
def file_issue(request: HttpRequest, id: int, key: str) -> HttpResponse:
    actor = actor_of(request)
    file_ticket(actor, find_round(actor, id), key)
    messages.info(request, f"{key} is being filed as an issue.")
    return redirect("round", id)


@require_POST
def retry(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    delivery = retry_delivery(actor, find_delivery(actor, id))
    messages.info(request, "It is queued again.")
    return (
        redirect("round", delivery.round_id)
        if delivery.round_id
        else redirect("repository", delivery.link.repository.name)
    )


def connect_repository(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    repository = find_repository(actor, name)
    require_admin(actor)
    settings = load_config().github
    return ask(
        request,
        {
            "name": forms.CharField(label="Its name on GitHub", help_text="Such as `acme/shop`.", max_length=500),
            "watch": forms.BooleanField(label="Start a round on open and on push", required=False, initial=True),
        },
        lambda given: connect(actor, repository_slug(given["name"], settings), repository, watch=given["watch"]),
        title="Connect to GitHub",
        about=name,
        explanation=f"It starts in shadow mode, which reads from {settings.url} and writes nothing there.",
        done="It is connected, in shadow mode.",
        back=reverse("repository", args=[name]),
    )


def mode(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    repository = find_repository(actor, name)
    require(actor, repository, Access.LEAD)
    link = required_link(repository)
    modes: dict[str, str] = {
        GitHubLink.Mode.SHADOW: "Shadow: write nothing to GitHub",
        GitHubLink.Mode.LIVE: "Live: publish statuses, verdicts and inline comments",
    }
    chosen = choice_field("Mode", modes)
    chosen.initial = link.mode
    return ask(
        request,
        {
            "mode": chosen,
            "watch": forms.BooleanField(label="Start a round on open and on push", required=False, initial=link.watch),
        },
        lambda given: configure_link(actor, repository, **given),
        title="Set the GitHub mode",
        about=f"{name}, which is {link.slug} on GitHub",
        explanation="Going live publishes the newest round of each open pull request. It merges none of them.",
        done="The GitHub settings are saved.",
        back=reverse("repository", args=[name]),
    )
