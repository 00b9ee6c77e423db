from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.admin.people import change_account
from reviews.actions.admin.repositories import set_role
from reviews.actions.admin.tokens import Scope, actor_of, create_bot_token, managed_tokens, revoke_token
from reviews.errors import Conflict, NotFound
from reviews.models import Entry, Token
from tests.api_client import Api
from tests.factories import ADMIN, AdminFactory, RepositoryFactory


def roles(api):
    return {one["name"]: one["role"] for one in api.all("repositories/")}


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (lambda token: revoke_token(ADMIN, token.pk), "token_revoked"),
        (lambda token: Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1)), "token_expired"),
        (lambda token: change_account(ADMIN, token.user, active=False), "account_disabled"),
        (lambda token: Token.objects.update(digest="another"), "bad_token"),
    ],
)
def test_a_token_ends(desk, end, code):
    api = Api.of(desk.bot)
    assert api.get("me/")["name"] == "bot"
    end(Token.objects.get())
    response = api.send("GET", "me/")
    assert (response.status_code, response["WWW-Authenticate"], response.json()["code"]) == (401, "Bearer", code)


def test_a_token_narrows_its_account_and_never_widens_it(desk):
    notes = RepositoryFactory(name="notes")
    lead = Api(create_bot_token(ADMIN, "ci", Scope(notes, Access.LEAD)))
    reviewer = Api(create_bot_token(ADMIN, "ci", Scope(desk.repository)))
    viewer = Api(create_bot_token(ADMIN, "ci", Scope(notes, Access.VIEWER)))
    everywhere = Api(create_bot_token(ADMIN, "ci", Scope(role=Access.LEAD)))
    assert [roles(api) for api in (lead, reviewer, viewer)] == [
        {"notes": "lead"},
        {"shop": "reviewer"},
        {"notes": "viewer"},
    ]
    assert roles(everywhere) == {"shop": "reviewer", "notes": "lead"}
    assert viewer.post("repositories/notes/tickets/", status=403)["code"] == "role_required"
    set_role(ADMIN, notes, User.objects.get(username="ci"), None)
    assert roles(lead) == {}


def test_an_administrators_narrow_token_does_not_administer(desk):
    admin = Actor.of(AdminFactory())
    for scope in ({"role": Access.REVIEWER}, {"repository": desk.repository}):
        assert Api.of(admin, **scope).post("repositories/", {"name": "new"}, 403)["code"] == "admin_required"


def test_an_administrators_token_for_one_repository_reaches_no_other(desk):
    notes = RepositoryFactory(name="notes")
    api = Api.of(Actor.of(AdminFactory()), repository=notes)
    assert api.post("verify/")["entries"] == Entry.objects.filter(repository=notes).count()
    # Look-ups hide the other repository already. This is what an action checks for itself.
    with pytest.raises(NotFound):
        require(actor_of(Token.objects.get()), desk.repository, Access.VIEWER)


def test_a_lead_manages_the_tokens_of_bots_and_not_those_of_people(desk):
    create_bot_token(ADMIN, "ci", Scope(desk.repository))
    Api.of(desk.teammate, repository=desk.repository, role=Access.REVIEWER)
    assert [token.user.username for token in managed_tokens(desk.lead)] == ["ci"]


def test_a_lead_cannot_make_a_token_in_a_persons_name(desk):
    for name in (desk.teammate.name, "Teammate"):
        with pytest.raises(Conflict):
            create_bot_token(desk.lead, name, Scope(desk.repository))
    assert not Token.objects.exists()


def test_a_signed_in_browser_is_nobody_to_the_api(desk, client):
    client.force_login(User.objects.get(pk=desk.lead.user_id))
    assert client.post("/api/v1/repositories/shop/tickets/").json()["code"] == "token_required"
