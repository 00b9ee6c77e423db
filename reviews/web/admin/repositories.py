"""The repositories, and each one's tickets and settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from reviews.access import Access, require, require_admin, visible_repositories
from reviews.actions.admin.repositories import add_repository, configure_repository, register_checkout
from reviews.actions.opening.request import Request, staffed_policy
from reviews.config import load_config, typed_path
from reviews.errors import Refusal
from reviews.models import Repository, Round, TicketText
from reviews.policies import policy_files
from reviews.queries.lookup import find_repository
from reviews.queries.rounds.checkouts import repository_git, this_host
from reviews.queries.rounds.lists import listed_rounds, mark_stale
from reviews.rules.vocabulary import Severity
from reviews.sources.checkout import Checkout, find_checkout
from reviews.web.actors import actor_of, may
from reviews.web.forms.edits import Edit
from reviews.web.paging import newest_first, page_of
from reviews.web.refusals import refusals_into

_SWITCHES = ("authors_may_clear", "forbid_self_override", "commands_on_forks")


class AddForm(forms.Form):
    folder = forms.CharField(
        label="Folder on the server", required=False, help_text="The full path of a git repository. It is only read."
    )
    name = forms.CharField(
        required=False, help_text="Left empty, the folder’s. A name alone takes only diffs and documents."
    )


def _due_field(severity: Severity) -> forms.Field:
    return forms.IntegerField(label=f"Days until a {severity} is due", required=False, min_value=0)


class SettingsForm(forms.Form):
    policy = forms.ChoiceField(
        required=False,
        choices=lambda: {"": f"The default ({load_config().policy})"} | {name: name for name in policy_files()},
    )
    authors_may_clear = forms.BooleanField(
        label="Authors may clear their own blockers, though there is another lead", required=False
    )
    forbid_self_override = forms.BooleanField(
        label="Authors never override or clear their own change, even as the only lead", required=False
    )
    commands_on_forks = forms.BooleanField(
        label="Run commands on changes from forks",
        required=False,
        help_text="A stranger’s code then runs on this server.",
    )
    due_blocker = _due_field(Severity.BLOCKER)
    due_major = _due_field(Severity.MAJOR)
    due_minor = _due_field(Severity.MINOR)
    due_nit = _due_field(Severity.NIT)
    folder = forms.CharField(label="Move to another folder", required=False)


def settings(request: HttpRequest) -> HttpResponse:
    return redirect("repositories")


def repository_list(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    form = AddForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        require_admin(actor)
    if form.is_valid():
        with refusals_into(form):
            folder, name = form.cleaned_data["folder"], form.cleaned_data["name"]
            if folder and not name:
                added = register_checkout(actor, _checkout(folder))
            else:
                added = add_repository(actor, name, **(_place(folder) if folder else {}))
            messages.success(request, f"{added.name} is ready for its first review.")
            return redirect("open_review", added.name)
    page = page_of(request, visible_repositories(actor).order_by("name"))
    context = {"page": page, "form": form, "default_policy": load_config().policy}
    return render(request, "settings/repositories.html", context, status=400 if form.errors else 200)


def repository_page(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    repository = find_repository(actor, name)
    form = SettingsForm(request.POST if request.method == "POST" else None)
    if not actor.is_admin:
        del form.fields["folder"]
    if repository.policy and repository.policy not in policy_files():
        policies: Any = form.fields["policy"]
        policies.choices = [*policies.choices, (repository.policy, f"{repository.policy} (its file is missing)")]
    if form.is_bound:
        require(actor, repository, Access.LEAD)
    switches = {name: bool(getattr(repository, name)) for name in _SWITCHES}
    due = {f"due_{severity}": (repository.due_days or {}).get(severity) for severity in Severity}
    if (changes := Edit(form, switches | due | {"policy": repository.policy}).changes()) is not None:
        with refusals_into(form):
            if changes.keys() & due.keys():
                days = {name.removeprefix("due_"): changes.pop(name, present) for name, present in due.items()}
                changes["due_days"] = {severity: number for severity, number in days.items() if number is not None}
            changes |= _place(folder) if (folder := form.cleaned_data.get("folder")) else {}
            configure_repository(actor, repository, **changes)
            messages.success(request, "The settings are saved.")
            return redirect("repository", name)
    tickets = repository.tickets.annotate(
        title=TicketText.objects.filter(ticket=OuterRef("pk")).order_by("-id").values("title")[:1],
        last_round=Round.objects.filter(ticket=OuterRef("pk")).order_by("-id").values("pk")[:1],
    )
    page = newest_first(request, tickets)
    rounds = listed_rounds().in_bulk([ticket.last_round for ticket in page if ticket.last_round])
    mark_stale(rounds.values())
    context = {
        "repository": repository,
        "may": may(request, repository),
        "form": form,
        "page": page,
        "tickets": [(ticket, rounds.get(ticket.last_round)) for ticket in page],
        "policy_fault": _policy_fault(repository),
        "folder_is_gone": repository.git_dir and not repository_git(repository),
    }
    return render(request, "repository.html", context, status=400 if form.errors else 200)


def _policy_fault(repository: Repository) -> str:
    """Why no round could start under its policy."""
    try:
        staffed_policy(repository, Request(), load_config())
    except Refusal as refusal:
        return refusal.message
    return ""


def _checkout(folder: str) -> Checkout:
    if not (path := typed_path(folder)).is_absolute():
        raise Refusal("not_a_repository", f"Give the folder’s full path, not '{folder}'.")
    return find_checkout(path)


def _place(folder: str) -> dict[str, Any]:
    return {"git_dir": str(_checkout(folder).git_dir), "host": this_host()}
