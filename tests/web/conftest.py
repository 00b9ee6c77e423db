import pytest
from django.contrib.auth.models import User
from django.test import Client

from reviews.actions.pipeline.waking import foreground
from tests.desk import report, seen


@pytest.fixture
def browse(db):
    """`browse(desk.lead)` is a client that is signed in as them."""

    def signed_in(actor):
        client = Client()
        client.force_login(User.objects.get(pk=actor.user_id))
        return client

    with foreground():
        yield signed_in


@pytest.fixture
def batch(desk):
    """A waiting batch: a blocker that two reviewers raised, a major, and a minor."""
    desk.use("panel", "a", "b")
    desk.say(
        "a",
        report(
            seen("The call has no timeout", 10, "blocker", detail="It can **hang**."),
            seen("The result is never checked", 30),
            seen("The name is unclear", 50, "minor"),
        ),
    )
    desk.say("b", report(seen("No timeout is set on the call", 10)))
    return desk.review(accept=False)
