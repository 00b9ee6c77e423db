"""Starting a review. The page takes names and text: never a policy file, a command or a path of the server."""

from functools import cached_property
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.forge import forge
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.models import Repository, Round
from reviews.policies import named_policy, policy_files
from reviews.queries.inbox import repositories_with
from reviews.queries.lookup import find_repository, ticket_number
from reviews.queries.rounds.checkouts import is_connected, repository_git, required_git
from reviews.queries.seats.work import work_of
from reviews.rules.changes.criteria import one_a_line
from reviews.rules.vocabulary import ResolutionKind, Surface
from reviews.sources.change import Change, diff_change, document_change
from reviews.sources.checkout import Checkout, branches, default_branch, local_change
from reviews.web.actors import actor_of
from reviews.web.asking import choice_field, file_or_text, text_field
from reviews.web.forms.drafts import Draft
from reviews.web.forms.ticket_field import TicketField
from reviews.web.paging import page_of
from reviews.web.refusals import refusals_into

_SUGGESTED_BRANCHES = 200


class OpenForm(forms.Form):
    """A subclass for each kind of change: its own fields, and `change`."""

    tab: str
    optional = ("criteria", "again", "confirm_ci", "waive_size")

    ticket = TicketField(
        required=False,
        help_text="A number, or a key such as PLAT-106. Left empty, the change keeps its ticket or gets one.",
    )
    policy = forms.ChoiceField(required=False)
    criteria = text_field("Acceptance criteria", "One a line. Left empty, those of the ticket hold.")
    again = forms.BooleanField(label="Run again, even if nothing has changed", required=False)
    confirm_ci = forms.CharField(label="Let CI pass, because", required=False, max_length=1_000)
    waive_size = forms.CharField(label="As a lead, waive the limit on files, because", required=False, max_length=1_000)

    def __init__(self, repository: Repository, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.repository, self.limits = repository, load_config().limits
        default = {"": f"The repository’s ({repository.policy or load_config().policy})"}
        self.fields["policy"] = forms.ChoiceField(required=False, choices=default | {n: n for n in policy_files()})
        self.order_fields([name for name in self.fields if name not in OpenForm.base_fields])

    def change(self) -> Change:
        raise NotImplementedError

    def open(self, actor: Actor) -> Round:
        return open_round(actor, self.repository, self.change(), self.request())

    def request(self) -> Request:
        given = self.cleaned_data
        return Request(
            ticket=given["ticket"],
            surface=Surface(given.get("surface", Surface.REVIEW)),
            policy=named_policy(given["policy"]) if given["policy"] else None,
            criteria=one_a_line(given["criteria"]) or None,
            again=given["again"],
            confirm_ci=given["confirm_ci"],
            waive_size=given["waive_size"],
        )


class BranchForm(OpenForm):
    tab = "Branch or commit"

    head = forms.CharField(label="Branch or commit", max_length=500, widget=forms.TextInput({"list": "branches"}))
    base = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput({"list": "branches"}),
        help_text="Left empty, the default branch, or for one of its commits the commit before.",
    )

    def change(self) -> Change:
        git, given = required_git(self.repository), self.cleaned_data
        checkout = Checkout(Path(self.repository.git_dir), git, None)
        return local_change(checkout, self.limits, base=given["base"] or None, head=given["head"])


class PullRequestForm(OpenForm):
    tab = "Pull request"

    pull_request = forms.CharField(max_length=500, help_text="Its number, or its address on GitHub.")

    def open(self, actor: Actor) -> Round:
        return forge().prepare(actor, self.repository, self.cleaned_data["pull_request"], self.request())()


class DiffForm(OpenForm):
    tab = "Diff"

    file = forms.FileField(required=False)
    text = text_field("Or paste it", rows=8, strip=False)

    addresses = forms.BooleanField(label="This version addresses all of the ticket’s open findings", required=False)

    def open(self, actor: Actor) -> Round:
        """One upload serves as each finding's resolution and as the next revision."""
        request = self.request()
        ticket = self.repository.tickets.filter(number=ticket_number(self.repository, request.ticket or 0) or 0).first()
        with transaction.atomic():
            for work in work_of(ticket) if ticket and self.cleaned_data["addresses"] else []:
                finding = work.item.finding
                if work.is_unresolved and finding.seat.surface == request.surface:
                    resolve_finding(actor, finding, ResolutionKind.ADDRESSED, text=self.given_text)
            return super().open(actor)

    @cached_property
    def given_text(self) -> str:
        return file_or_text(self.cleaned_data["file"], self.cleaned_data["text"], "diff_bytes")

    def change(self) -> Change:
        return diff_change(self.given_text, self.limits)


class DocumentForm(DiffForm):
    tab = "Spec or plan"

    name = forms.CharField(max_length=200, required=False, help_text="Keep it the same for each revision.")
    surface = choice_field("It is", {Surface.SPECS: "a specification", Surface.PLAN: "a plan"})

    def change(self) -> Change:
        given = self.cleaned_data
        name = given["name"] or (given["file"].name if given["file"] else "")
        if not name:
            raise Refusal("name_required", "A pasted document needs a name, such as plan.md.")
        return document_change(name, self.given_text, self.limits)


FORMS: dict[str, type[OpenForm]] = {
    "pull_request": PullRequestForm,
    "branch": BranchForm,
    "diff": DiffForm,
    "document": DocumentForm,
}


def choose_repository(request: HttpRequest) -> HttpResponse:
    page = page_of(request, repositories_with(actor_of(request), Access.REVIEWER).order_by("name"))
    if len(page) == 1 and not page.previous:
        return redirect("open_review", page.items[0].name)
    return render(request, "rounds/choose_repository.html", {"page": page})


def open_review(request: HttpRequest, name: str) -> HttpResponse:
    actor = actor_of(request)
    repository = find_repository(actor, name)
    require(actor, repository, Access.REVIEWER)
    git = repository_git(repository)
    kind = request.GET.get("kind", "")
    link = is_connected(repository)
    kind = kind if kind in FORMS else "pull_request" if link else "branch" if git else "diff"
    names = branches(git)[:_SUGGESTED_BRANCHES] if git and kind == "branch" else []
    if request.method == "POST":
        form = FORMS[kind](repository, request.POST, request.FILES)
    else:
        default = default_branch(git)[0] if git and names else ""
        newest = next((branch for branch in names if branch != default), default)
        form = FORMS[kind](repository, initial={"head": newest} | request.GET.dict())
    draft = Draft(request, request.get_full_path())
    if form.is_valid():
        with refusals_into(form):
            asked_at = timezone.now()
            round = form.open(actor)
            draft.discard()
            if round.created_at < asked_at:
                messages.info(request, "Nothing has changed since this round, so no new one was started.")
            return redirect("round", round.pk)
    draft.follow(form)
    tabs = {name: one.tab for name, one in FORMS.items() if link or name != "pull_request"}
    context = {"repository": repository, "form": form, "draft": draft, "kind": kind, "tabs": tabs, "branches": names}
    return render(request, "rounds/open.html", context, status=400 if form.errors else 200)
