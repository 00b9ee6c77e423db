import pytest
from django.contrib.auth.models import User
from django.test import Client

from reviews.actions.waking import foreground


@pytest.fixture
def browse(db):
    """`browse(desk.lead)` is a client that is signed in as them."""

    def signed_in(actor):
        client = Client()
        client.force_login(User.objects.get(pk=actor.user_id))
        return client

    with foreground():
        yield signed_in
