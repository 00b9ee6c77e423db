"""The pages for merging, filing and a repository's connection."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviews.access import Access, require, require_admin
from reviews.forges.addresses import repository_slug
from reviews.forges.clients import settings_of
from reviews.forges.links import configure_link, connect
from reviews.forges.outgoing.delivery import retry_delivery
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.queries import find_delivery, link_of, required_link
from reviews.models import Forge, GitHubLink
from reviews.queries.lookup import find_repository, find_round
from reviews.web.actors import actor_of
from reviews.web.asking import ask, choice_field, reason_field


def merge(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    round = find_round(actor, id)
    require(actor, round.repository, Access.LEAD)
    forge = link.forge if (link := link_of(round.repository)) else "The forge"
    return ask(
        request,
        {"reason": reason_field(required=False)},
        lambda given: order_merge(actor, round, given["reason"]),
        title="Merge the pull request",
        about=f"{round.artifact.name}: {round.title}",
        explanation=f"{forge} is asked to merge exactly {round.revision.head[:10]}, and then to delete its branch. "
        "Branch protection is not bypassed.",
        done=f"The merge is ordered. {forge}’s answer will show on this page.",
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
    forge = Forge.GITEA if request.GET.get("forge") == Forge.GITEA else Forge.GITHUB
    settings = settings_of(forge)
    return ask(
        request,
        {
            "name": forms.CharField(
                label=f"Its name on {forge.label}", help_text="Such as `acme/shop`.", max_length=500
            ),
            "watch": forms.BooleanField(label="Start a round on open and on push", required=False, initial=True),
        },
        lambda given: connect(
            actor, repository_slug(given["name"], settings), repository, watch=given["watch"], forge=forge
        ),
        title=f"Connect to {forge.label}",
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
        GitHubLink.Mode.SHADOW: f"Shadow: write nothing to {link.forge}",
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
        title=f"Set the {link.forge} mode",
        about=f"{name}, which is {link.slug} on {link.forge}",
        explanation="Going live publishes the newest round of each open pull request. It merges none of them.",
        done=f"The {link.forge} settings are saved.",
        back=reverse("repository", args=[name]),
    )
