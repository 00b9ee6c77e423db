"""API tokens: a person's own, and those of the bots in the repositories that they lead."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviews.access import Access, Actor, access_to, visible_repositories
from reviews.actions.admin import tokens
from reviews.models import Membership, Token
from reviews.queries.lookup import find_repository
from reviews.web.actors import actor_of
from reviews.web.admin.people import ROLES, led_repositories
from reviews.web.forms.repeats import shown_once
from reviews.web.paging import newest_first
from reviews.web.refusals import refusals_into


class TokenForm(forms.Form):
    repository = forms.CharField(widget=forms.Select, required=False)
    role = forms.ChoiceField(choices=ROLES, initial="reviewer")
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=tokens.MOST_DAYS, initial=90)

    def offer(self, names: list[str], *, everywhere: bool) -> None:
        choices = [(name, name) for name in names] + [("", "Wherever it has a role")] * everywhere
        self.fields["repository"].widget.choices = choices
        self.initial["repository"] = next(iter(names), "")

    def scope(self, actor: Actor) -> tokens.Scope:
        given = self.cleaned_data
        repository = find_repository(actor, given["repository"]) if given["repository"] else None
        return tokens.Scope(repository, Access(given["role"]), given.get("may_accept", False), given["days"])


class BotTokenForm(TokenForm):
    field_order = ["name"]
    name = forms.CharField(label="Bot", max_length=150, help_text="Created if need be, and given the role.")
    may_accept = forms.BooleanField(label="May accept a batch’s proposals", required=False)


@never_cache
def tokens_page(request: HttpRequest) -> HttpResponse:
    actor, sent, secret = actor_of(request), request.POST.get("form"), ""
    bot = BotTokenForm(request.POST if sent == "bot" else None, prefix="bot", initial={"days": tokens.DEFAULT_DAYS})
    own = TokenForm(request.POST if sent == "own" else None, prefix="own")
    led = [repository.name for repository in led_repositories(actor)]
    bot.offer(led, everywhere=actor.is_admin)
    own.offer(list(visible_repositories(actor).order_by("name").values_list("name", flat=True)), everywhere=True)
    if bot.is_valid():
        with refusals_into(bot):
            secret = tokens.create_bot_token(actor, bot.cleaned_data["name"], bot.scope(actor))
    if own.is_valid() and (held := _lesser_role(actor, own.scope(actor))):
        own.add_error("role", f"You are a {held} there, and a token cannot do more than you can.")
    if own.is_valid():
        with refusals_into(own):
            secret = tokens.create_personal_token(actor, own.scope(actor))
    # The secret is shown in this answer alone: a redirect would have to store it.
    page = newest_first(request, tokens.managed_tokens(actor))
    context = {"page": page, "tokens": _with_roles(page.items), "secret": secret, "bot": bot, "own": own}
    context["may_add_bots"] = bool(led) or actor.is_admin
    response = render(request, "settings/tokens.html", context, status=400 if bot.errors or own.errors else 200)
    return shown_once(response) if secret else response


def _lesser_role(actor: Actor, scope: tokens.Scope) -> Access | None:
    held = scope.repository and access_to(actor, scope.repository)
    return held if held and not held.includes(scope.role) else None


def _with_roles(listed: list[Token]) -> list[tuple[Token, str]]:
    """Each with what it can really do, which is never more than its account can."""
    memberships = Membership.objects.filter(user__in={token.user_id for token in listed}, role__in=list(Access))
    held = list(memberships.values_list("user", "repository", "role"))

    def role(token: Token) -> str:
        own = [Access(role) for user, at, role in held if user == token.user_id and token.repository_id in (None, at)]
        own += [Access.LEAD] if token.user.is_superuser else []
        allowed = [one for one in Access if Access(token.role).includes(one) and any(has.includes(one) for has in own)]
        return next((one for one in allowed if all(one.includes(other) for other in allowed)), "")

    return [(token, role(token)) for token in listed]


@require_POST
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    token = tokens.revoke_token(actor_of(request), id)
    messages.success(request, f"The token `{token.hint}…` of {token.user.username} is revoked.")
    return redirect("tokens")
