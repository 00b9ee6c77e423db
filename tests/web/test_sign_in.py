from datetime import timedelta

import pytest
from django.test import Client

from reviews.web import sign_in
from reviews.web.sign_in import one_time_link_path
from tests.factories import NewcomerFactory


@pytest.fixture
def newcomer(db):
    return NewcomerFactory(username="newcomer")


def test_pages_are_behind_sign_in(client, db):
    assert client.get("/").url == "/sign-in/?next=/"
    assert client.get("/", headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"


def test_a_link_signs_in_once_and_invites_a_password(client, newcomer):
    link = one_time_link_path(newcomer)
    preview = Client()
    assert "Sign in as newcomer" in preview.get(link).text and preview.get("/").status_code == 302
    assert "You have no password yet" in client.post(link, follow=True).text
    again = Client().get(link)
    assert again.status_code == 403
    assert "has been used or has expired" in again.text


def test_a_link_ends_with_age_a_new_password_or_an_edit(client, newcomer, monkeypatch):
    link = one_time_link_path(newcomer)
    assert client.get(link[:-3] + "/").status_code == 403
    with monkeypatch.context() as patch:
        patch.setattr(sign_in, "LINK_LIFETIME", timedelta(seconds=-1))
        assert client.get(link).status_code == 403
    newcomer.set_password("a long enough phrase")
    newcomer.save()
    assert client.get(link).status_code == 403


def test_set_a_password_sign_out_and_sign_in(client, newcomer):
    client.post(one_time_link_path(newcomer))
    short = client.post("/settings/account/", {"form": "password", "new_password1": "abc", "new_password2": "abc"})
    assert "too short" in short.text
    phrase = "a long enough phrase"
    client.post("/settings/account/", {"form": "password", "new_password1": phrase, "new_password2": phrase})
    client.post("/sign-out/")
    assert client.get("/").status_code == 302
    client.post("/sign-in/", {"username": "newcomer", "password": phrase})
    assert client.get("/").status_code == 200


def test_an_unknown_address_gets_a_helpful_page(client, db):
    response = client.get("/nowhere/")
    assert response.status_code == 404
    assert "There is no page at this address" in response.text
