"""Accounts, and who has which role where."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from reviews.access import Access, Actor, require_admin, roles_in, visible_repositories
from reviews.actions.admin import people
from reviews.actions.admin.repositories import set_role
from reviews.models import Membership, Repository
from reviews.queries.lookup import find_account, find_repository
from reviews.responses import absolute_url
from reviews.web.actors import actor_of
from reviews.web.forms.edits import Edit
from reviews.web.forms.repeats import shown_once
from reviews.web.paging import page_of
from reviews.web.refusals import refusals_into
from reviews.web.sign_in import one_time_link_path

ROLES = [(role.value, role.value) for role in Access]
ROLES_HELP = "A viewer reads. A reviewer also opens rounds, triages and resolves. A lead also overrides and configures."


class PersonForm(forms.Form):
    name = forms.CharField(max_length=150, help_text="What they sign in as, and what the record calls them.")
    email = forms.EmailField(required=False, help_text="For security alerts, if they are a lead.")
    admin = forms.BooleanField(label="Administrator: a lead everywhere, who also manages accounts", required=False)


class RoleForm(forms.Form):
    account = forms.CharField(label="Person or bot", max_length=150, widget=forms.TextInput({"list": "accounts"}))
    repository = forms.CharField(widget=forms.Select)
    role = forms.ChoiceField(choices=[*ROLES, ("none", "no role")], initial="reviewer", help_text=ROLES_HELP)

    def clean_account(self) -> User:
        if user := User.objects.filter(username=self.cleaned_data["account"]).first():
            return user
        raise forms.ValidationError("There is no such account. An administrator adds people; a token adds a bot.")


class AccountForm(forms.Form):
    email = forms.EmailField(required=False)
    aliases = forms.CharField(
        label="Also commits as",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Names, addresses and logins, one a line. They tell when somebody decides on their own change.",
    )
    admin = forms.BooleanField(label="Administrator", required=False)
    active = forms.BooleanField(label="Active: can sign in, and its tokens work", required=False)


def led_repositories(actor: Actor) -> list[Repository]:
    visible = list(visible_repositories(actor).order_by("name"))
    roles = roles_in(actor, [repository.pk for repository in visible])
    return [repository for repository in visible if roles.get(repository.pk) is Access.LEAD]


@never_cache
def people_page(request: HttpRequest) -> HttpResponse:
    actor, sent = actor_of(request), request.POST.get("form")
    led = led_repositories(actor)
    person = PersonForm(request.POST if sent == "person" else None, prefix="person")
    role = RoleForm(request.POST if sent == "role" else None)
    role.fields["repository"].widget.choices = [(one.name, one.name) for one in led]
    context: dict[str, Any] = {}
    if person.is_bound:
        require_admin(actor)
    if person.is_valid():
        with refusals_into(person):
            context = _invitation(request, people.add_person(actor, **person.cleaned_data))
            person = PersonForm(prefix="person")
            role.initial["account"] = context["invited"].username
    if role.is_valid():
        user, name, chosen = (role.cleaned_data[field] for field in ("account", "repository", "role"))
        set_role(actor, find_repository(actor, name), user, None if chosen == "none" else Access(chosen))
        messages.success(
            request, f"{user.username} {'has no role' if chosen == 'none' else f'is a {chosen}'} in {name}."
        )
        if not (request.POST.get("invited") == user.username and actor.is_admin and not user.has_usable_password()):
            return redirect("people")
        context = _invitation(request, user)  # it was on the page, and may not have been copied yet
    page = page_of(request, _known_to(actor))
    held = _memberships(actor).filter(user__in=page.items).select_related("repository").order_by("repository__name")
    rows = [(user, [one for one in held if one.user_id == user.pk]) for user in page]
    context |= {"page": page, "rows": rows, "person": person, "role": role, "led": led}
    response = render(request, "settings/people.html", context, status=400 if person.errors or role.errors else 200)
    return shown_once(response) if "link" in context else response


@never_cache
def person_page(request: HttpRequest, id: int) -> HttpResponse:
    actor, sent = actor_of(request), request.POST.get("form")
    require_admin(actor)
    user = find_account(pk=id)
    aliases = "\n".join(user.account.aliases) if hasattr(user, "account") else ""
    present = {"email": user.email, "aliases": aliases, "admin": user.is_superuser, "active": user.is_active}
    form = AccountForm(request.POST if sent == "account" else None)
    if people.is_bot(user):
        del form.fields["admin"], form.fields["email"]
    if (changes := Edit(form, present).changes()) is not None:
        with refusals_into(form):
            people.change_account(actor, user, **changes | {"aliases": changes.get("aliases", aliases).split("\n")})
            messages.success(request, f"The account {user.username} is saved.")
            return redirect("people")
    context = {"account": user, "is_bot": people.is_bot(user), "form": form}
    if sent == "reset":
        people.forget_password(actor, user)
        context |= _invitation(request, user)
    response = render(request, "settings/person.html", context, status=400 if form.errors else 200)
    return shown_once(response) if "link" in context else response


def _invitation(request: HttpRequest, user: User) -> dict[str, Any]:
    return {"invited": user, "link": absolute_url(request, one_time_link_path(user))}


def _memberships(actor: Actor) -> QuerySet[Membership]:
    return Membership.objects.filter(repository__in=visible_repositories(actor), role__in=list(Access))


def _known_to(actor: Actor) -> QuerySet[User]:
    """Those who share a repository with the actor. An administrator knows everybody."""
    users = User.objects.select_related("account").order_by("username")
    return users if actor.is_admin else users.filter(pk__in=_memberships(actor).values("user"))
