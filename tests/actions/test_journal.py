import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction

from reviews.actions.journal import journalled
from reviews.models import Appearance, Blob, Entry, Round, Ticket, Verdict
from reviews.models.guards import remove_guards, unguarded_tables
from tests.desk import report, seen
from tests.factories import ADMIN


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


def test_a_text_is_stored_once_for_each_ticket(desk):
    with journalled(desk.repository, ADMIN, "first") as journal:
        one, other = (journal.add(Ticket(repository=desk.repository, number=number)).pk for number in (1, 2))
        a, b, a_again = journal.store_all(one, ["a", "b", "a"])
        assert (a_again, journal.store(one, "b")) == (a, b)
        assert journal.store(other, "a") not in (a, b)
    with journalled(desk.repository, ADMIN, "second") as journal:
        assert journal.store_all(one, ["b", "c", "a"])[::2] == [b, a]
    assert sorted(Blob.objects.filter(ticket=one).values_list("text", flat=True)) == ["a", "b", "c"]
