"""The whole exchange, in a real browser, with a real provider."""

import uuid

import pytest
import tomli_w
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviews.access import Access
from reviews.actions.admin.people import change_account, forget_password
from reviews.actions.admin.repositories import set_role
from tests.factories import ADMIN, MemberFactory, RepositoryFactory
from tests.forges.gitea.server import PASSWORD


class Company:
    """A ledger that signs in through Gitea, and a person who has an account there."""

    def __init__(self, gitea, page, url, home, monkeypatch):
        self.page, self.url, self._home, self.name = page, url, home, f"ada{uuid.uuid4().hex[:6]}"
        self.email = f"{self.name}@example.com"
        gitea.ask(
            "POST", "admin/users", username=self.name, email=self.email, password=PASSWORD, must_change_password=False
        )
        asked = {"name": self.name, "redirect_uris": [f"{url}/sso/callback/"], "confidential_client": True}
        client = gitea.ask("POST", "user/applications/oauth2", **asked)
        monkeypatch.setenv("REVIEW_LEDGER_OIDC_SECRET", client["client_secret"])
        self._settings = {"issuer": gitea.url, "client_id": client["client_id"], "label": "Gitea"}
        self.configure()

    def configure(self, **more):
        (self._home / "config.toml").write_text(tomli_w.dumps({"oidc": self._settings | more}))

    def at_gitea(self):
        self.page.fill("[name=user_name]", self.name)
        self.page.fill("[name=password]", PASSWORD)
        self.page.press("[name=password]", "Enter")
        self.page.click("#authorize-app")
        self.page.wait_for_url(f"{self.url}/**")

    def sign_in(self, path="/", *, first=False):
        self.page.goto(self.url + path)
        self.page.get_by_role("link", name="Sign in with Gitea").click()
        if first:
            self.at_gitea()

    def sign_out(self):
        self.page.get_by_role("button", name="Sign out").click()
        self.page.wait_for_url("**/sign-in/")

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)


@pytest.fixture
def company(gitea_server, browser, live_server, home, monkeypatch):
    with browser.new_context() as context:
        yield Company(gitea_server, context.new_page(), live_server.url, home, monkeypatch)


def test_a_newcomer_has_no_role_until_one_is_given_and_none_once_disabled(company, gitea_server):
    shop, page = RepositoryFactory(name="shop"), company.page
    company.sign_in(first=True)
    company.sees("You have no role in any repository")
    assert "no password yet" not in page.content()
    assert page.goto(f"{company.url}/repositories/shop/").status == 404
    user = User.objects.get()
    assert (user.username, user.email, user.is_superuser) == (company.name, company.email, False)
    page.goto(f"{company.url}/settings/account/")
    company.sees("have no password here")

    set_role(ADMIN, shop, user, Access.VIEWER)
    company.sign_out()
    gitea_server.ask("POST", f"admin/users/{company.name}/rename", new_username=f"{company.name}-married")
    company.sign_in("/repositories/shop/")
    page.wait_for_url("**/repositories/shop/")
    assert list(User.objects.all()) == [user]

    change_account(ADMIN, user, active=False)
    company.sign_in()
    company.sees("is disabled")


def test_an_address_claims_an_account_only_where_the_operator_says_so(company):
    MemberFactory(username="ada", email=company.email.upper())
    company.sign_in(first=True)
    company.sees("that alone does not show that it is yours")
    company.configure(link_by_email=True)
    company.sign_in()
    expect(company.page.locator(".who a")).to_have_text("ada")


def test_somebody_with_a_password_connects_their_account_and_a_reset_undoes_it(company):
    user, page = MemberFactory(username="ada"), company.page
    page.goto(f"{company.url}/settings/account/")
    page.fill("[name=username]", "ada")
    page.fill("[name=password]", "a long test password")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Connect Gitea").click()
    company.at_gitea()
    company.sees(f"There you are {company.name}")
    assert not user.identities.exists()
    page.get_by_role("button", name="That is me").click()
    company.sees("You can now sign in with Gitea")
    company.sign_out()
    company.sign_in()
    expect(page.locator(".who a")).to_have_text("ada")
    forget_password(ADMIN, user)
    company.sign_in()
    expect(page.locator(".who a")).to_have_text(company.name)


def test_what_was_typed_outlives_the_session_and_no_link_leads_away(company):
    page = company.page
    company.sign_in("/sign-in/?next=//127.0.0.1:1/", first=True)
    assert page.url == f"{company.url}/"
    page.goto(f"{company.url}/settings/account/")
    page.select_option("[name=time_zone]", "Europe/Paris")
    Session.objects.all().delete()
    page.get_by_role("button", name="Save the time zone").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in with Gitea").click()
    opened.value.wait_for_url(f"{company.url}/")
    page.reload()
    page.locator("main form button").click()
    company.sees("Times are now shown in Europe/Paris")


def test_a_wrong_secret_and_a_used_answer_sign_nobody_in(company, monkeypatch):
    monkeypatch.setenv("REVIEW_LEDGER_OIDC_SECRET", "not the secret")
    company.sign_in(first=True)
    company.sees("invalid client secret")
    company.page.reload()
    company.sees("was used, is too old, or began elsewhere")
    assert not User.objects.exists()
