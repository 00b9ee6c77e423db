import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction

from reviews.models import Appearance, Entry, Round, Verdict
from reviews.models.guards import remove_guards, unguarded_tables
from tests.desk import report, seen


@pytest.mark.parametrize(
    "edit",
    [
        lambda: Appearance.objects.update(severity="nit"),
        lambda: Verdict.objects.update(outcome="approved"),
        lambda: Verdict.objects.all().delete(),
        lambda: Round.objects.update(number=9),
        lambda: Entry.objects.update(text="{}"),
        lambda: Entry.objects.all().delete(),
    ],
)
def test_the_database_refuses_to_change_or_delete_a_fact(desk, edit):
    desk.review(reports={"lint": report(seen())})
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        edit()


def test_the_guards_are_back_after_every_migration(transactional_db):
    remove_guards()
    assert "reviews_verdict" in unguarded_tables()
    call_command("migrate", verbosity=0)
    assert unguarded_tables() == []
