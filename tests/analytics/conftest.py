import pytest
from django.db import transaction

from reviews.sample.clock import clock_at
from tests.repos import Repo


@pytest.fixture(scope="package")
def _history(django_db_setup, django_db_blocker, tmp_path_factory):
    """Made once, in a transaction that outlasts this folder's tests."""
    from tests.analytics.history import make_history
    from tests.desk import Desk

    home = tmp_path_factory.mktemp("home")
    with django_db_blocker.unblock(), transaction.atomic():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("REVIEW_LEDGER_HOME", str(home))
            desk = Desk(Repo(tmp_path_factory.mktemp("history") / "shop"), home)
            make_history(desk)
            assert desk.viewer and desk.outsider
        yield desk
        transaction.set_rollback(True)


@pytest.fixture
def history(_history, db):
    from tests.analytics.history import TODAY

    with clock_at(TODAY):
        yield _history
