"""The pages for merging, filing and a repository's connection."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviews.access import Access, require, require_admin
from reviews.config import load_config
from reviews.forges.github.addresses import repository_slug
from reviews.forges.links import configure_link, connect
from reviews.forges.outgoing.delivery import retry_delivery
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.queries import find_delivery, required_link
from reviews.models import GitHubLink
from reviews.queries.lookup import find_repository, find_round
from reviews.web.actors import actor_of
from reviews.web.asking import ask, choice_field, reason_field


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
