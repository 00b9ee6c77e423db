"""The pages for people, tokens and webhooks. Who may use them is in tests/access."""

import re

from django.contrib.auth.models import User
from django.test import Client

from reviews.access import Actor
from tests.api_client import Api
from tests.factories import AdminFactory

PASSWORD = "a long enough phrase"


def shown_once(response):
    assert "no-store" in response["Cache-Control"]
    return re.search(r"<pre data-\w+>(.*?)</pre>", response.text)[1]


def test_a_newcomer_is_invited_given_a_role_reset_and_disabled(desk, browse):
    admin, newcomer = browse(Actor.of(AdminFactory())), Client()
    newcomer.post(shown_once(admin.post("/settings/people/", {"form": "person", "person-name": "newcomer"})))
    newcomer.post("/settings/account/", {"form": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert newcomer.get("/repositories/shop/").status_code == 404
    admin.post("/settings/people/", {"form": "role", "account": "newcomer", "repository": "shop", "role": "viewer"})
    assert newcomer.get("/repositories/shop/").status_code == 200

    account = f"/settings/people/{User.objects.get(username='newcomer').pk}/"
    link = shown_once(admin.post(account, {"form": "reset"}))
    assert newcomer.get("/").status_code == 302
    assert Client().post("/sign-in/", {"username": "newcomer", "password": PASSWORD}).status_code == 200
    assert newcomer.post(link, follow=True).request["PATH_INFO"] == "/"
    admin.post(account, {"form": "account"})
    assert newcomer.get("/").status_code == 302


def test_an_administrator_cannot_lock_themselves_out(db, browse):
    user = AdminFactory()
    response = browse(Actor.of(user)).post(f"/settings/people/{user.pk}/", {"form": "account", "active": "on"})
    assert "cannot lock yourself out" in response.text
    assert User.objects.get().is_superuser


def test_a_token_is_shown_once_and_can_be_revoked(desk, browse):
    lead = browse(desk.lead)
    asked = {"form": "bot", "bot-name": "ci", "bot-repository": "shop", "bot-role": "viewer", "bot-days": 7}
    api = Api(shown_once(lead.post("/settings/tokens/", asked)))
    assert api.get("repositories/shop/")["role"] == "viewer"
    listing = lead.get("/settings/tokens/").text
    assert api.secret[:9] in listing and api.secret not in listing
    assert api.secret[:9] not in browse(desk.teammate).get("/settings/tokens/").text
    lead.post(re.search(r'action="([^"]*revoke/)"', listing)[1])
    api.get("me/", 401)


def test_a_webhooks_secret_and_path_are_not_shown_again(db, browse):
    admin = browse(Actor.of(AdminFactory()))
    asked = {"url": "http://127.0.0.1/services/T0/private", "form": "slack", "kinds": "verdict"}
    assert shown_once(admin.post("/settings/webhooks/", asked)).startswith("whsec_")
    listing = admin.get("/settings/webhooks/").text
    assert "127.0.0.1" in listing and "private" not in listing and "whsec_" not in listing


def test_only_those_who_share_a_repository_are_listed(desk, browse):
    assert desk.teammate and desk.outsider
    listed = browse(desk.viewer).get("/settings/people/").text
    assert ("teammate" in listed, "outsider" in listed) == (True, False)
