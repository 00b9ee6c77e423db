"""What Gitea never sends, such as an unverified address or an unsound token, comes from a stand-in on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import tomli_w
from django.contrib.auth.models import User
from django.test import Client
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.factories import AdminFactory, MemberFactory

KEY, OTHER_KEY = (ECKey.generate_key("P-256", {"kid": "one"}) for _ in range(2))
ADA = {"sub": "7", "preferred_username": "ada", "email": "ada@example.com", "email_verified": True}


class Provider(HTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Answers)
        self.home, self.url = home, f"http://127.0.0.1:{self.server_port}"
        places = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
        described = {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **places}
        self.answers = {
            "/.well-known/openid-configuration": described | {"id_token_signing_alg_values_supported": ["ES256"]},
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/userinfo": {"sub": "7"},
        }
        self.configure()

    def configure(self, **more):
        settings = {"issuer": self.url, "client_id": "ledger", **more}
        (self.home / "config.toml").write_text(tomli_w.dumps({"oidc": settings}))

    def sign_in(self, claims=ADA, *, key=KEY, browser=None, returns_in=None, token=None):
        """Gives the last answer, and the name that is then signed in."""
        browser = browser or Client()
        sent = browser.get("/sso/start/")
        if sent.status_code != 302:
            return sent, None
        asked = dict(parse_qsl(urlsplit(sent.url).query))
        assert asked["code_challenge_method"] == "S256"
        usual = {"iss": self.url, "aud": "ledger", "iat": int(time.time()), "exp": int(time.time()) + 60}
        signed = jwt.encode({"alg": "ES256", "kid": "one"}, usual | {"nonce": asked["nonce"]} | claims, key)
        self.answers["/token"] = token or {"access_token": "a", "token_type": "Bearer", "id_token": signed}
        browser = returns_in or browser
        answer = browser.get("/sso/callback/", {"code": "c", "state": asked["state"]})
        user = User.objects.filter(pk=browser.session.get("_auth_user_id")).first()
        return answer, user and user.username


class _Answers(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200 if self.path in self.server.answers else 404)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answers.get(self.path)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(db, home, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_OIDC_SECRET", "the client's secret")
    with Provider(home) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("verified", [False, None, "false", "true", 1])
def test_an_unverified_address_never_claims_an_account(provider, verified):
    provider.configure(link_by_email=True)
    admin = AdminFactory(email="ada@example.com")
    answer, name = provider.sign_in(ADA | {"email_verified": verified})
    assert (answer.status_code, name, admin.identities.count()) == (403, None, 0)
    assert provider.sign_in()[1] == "admin"


def test_an_unverified_address_is_not_kept_for_its_real_owner_to_walk_into(provider):
    provider.configure(link_by_email=True)
    assert provider.sign_in(ADA | {"email_verified": False})[1] == "ada"
    assert provider.sign_in(ADA | {"sub": "8"})[1] == "ada-2"
    assert dict(User.objects.values_list("username", "email")) == {"ada": "", "ada-2": "ada@example.com"}


@pytest.mark.parametrize("owners", [[{"is_active": False}], [{"account__is_bot": True}], [{}, {}]])
def test_a_verified_address_claims_no_disabled_account_no_bot_and_neither_of_two(provider, owners):
    provider.configure(link_by_email=True)
    for owner in owners:
        MemberFactory(email="ada@example.com", **owner)
    assert (provider.sign_in()[1], User.objects.count()) == (None, len(owners))


def test_an_address_that_passes_to_somebody_else_does_not_take_the_account_along(provider):
    provider.configure(link_by_email=True)
    assert [provider.sign_in(ADA | {"sub": subject})[1] for subject in ("7", "8", "7")] == ["ada", None, "ada"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("ADMIN", "ADMIN-2"),
        ("ledger", "ledger-2"),
        ("codex", "codex-2"),
        ("Zoë <b>\0", "Zoe-b"),
        ("李", "person"),
        (None, "ada"),
        ("x" * 500, "x" * 100),
    ],
)
def test_a_name_claims_nothing_and_is_made_fit(provider, given, name):
    AdminFactory()
    assert provider.sign_in(ADA | {"preferred_username": given})[1] == name
    user = User.objects.get(username=name)
    assert not (user.is_superuser or user.memberships.exists() or user.has_usable_password())


@pytest.mark.parametrize(
    ("claims", "name"),
    [({}, "ada"), ({"email_verified": False}, None), ({"email": "ada@example.com.example.org"}, None)],
)
def test_domains_take_a_verified_address(provider, claims, name):
    provider.configure(domains=["Example.com"])
    assert provider.sign_in(ADA | claims)[1] == name


@pytest.mark.parametrize(
    "how",
    [
        {"key": OTHER_KEY},
        {"returns_in": Client()},
        *({"claims": ADA | {claim: "another"}} for claim in ("aud", "iss", "nonce")),
        {"claims": ADA | {"exp": 1}},
        {"claims": ADA | {"sub": ""}},
        {"token": {"access_token": "a", "token_type": "Bearer", "userinfo": ADA}},
        {"token": {"access_token": "a", "token_type": "Bearer", "id_token": "not a token"}},
        {"token": ["not", "an", "object"]},
    ],
)
def test_an_unsound_answer_signs_nobody_in(provider, how):
    answer, name = provider.sign_in(**how)
    assert (answer.status_code, name, User.objects.count()) == (403, None, 0)


def test_an_address_may_come_from_userinfo_if_that_is_about_the_same_person(provider):
    provider.answers["/userinfo"] = ADA | {"sub": "8"}
    assert provider.sign_in({"sub": "7"})[1] is None
    provider.answers["/userinfo"] = ADA
    assert (provider.sign_in({"sub": "7"})[1], User.objects.get().email) == ("ada", "ada@example.com")


def test_a_provider_that_is_away_or_a_missing_secret_is_named_and_passwords_still_work(provider, monkeypatch):
    del provider.answers["/.well-known/openid-configuration"]
    assert f"{provider.url} did not answer" in provider.sign_in()[0].text
    monkeypatch.delenv("REVIEW_LEDGER_OIDC_SECRET")
    assert "REVIEW_LEDGER_OIDC_SECRET" in provider.sign_in()[0].text
    form = {"username": MemberFactory().username, "password": "a long test password"}
    assert Client().post("/sign-in/", form).status_code == 302


def test_an_account_of_the_provider_cannot_give_itself_a_password(provider, client):
    provider.sign_in(browser=client)
    phrase = "a long enough phrase"
    client.post("/settings/account/", {"form": "password", "new_password1": phrase, "new_password2": phrase})
    assert not User.objects.get().has_usable_password()


def test_an_identity_is_connected_to_one_account_and_only_as_it_was_shown(provider, client):
    provider.sign_in()
    client.force_login(MemberFactory(username="bob"), "django.contrib.auth.backends.ModelBackend")
    assert "out of date" in client.post("/sso/connect/", {"subject": "7"}).text
    assert provider.sign_in(browser=client)[1] == "bob"
    assert "already signs in to the account ada" in client.post("/sso/connect/", {"subject": "7"}).text
