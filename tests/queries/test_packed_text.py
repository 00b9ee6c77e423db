import pytest
from django.core.exceptions import FieldError
from django.db import connection

from reviews.access import LEDGER
from reviews.actions.decisions.redaction import find_copies, redact
from reviews.actions.journal import on_ticket
from reviews.formats.secret import Secret
from reviews.models import Blob
from reviews.queries.verify import verify_ledger
from tests.factories import ADMIN
from tests.queries.test_verify import tamper

SECRET = "Zq81xLp0Tt"
LONG = "price = fetch('é ÿ 𝄞')\r\n" * 1_000 + SECRET


@pytest.fixture
def store(desk):
    ticket = desk.round(desk.review()).ticket

    def store(text):
        with on_ticket(ticket, LEDGER, "store") as journal:
            return journal.store(ticket.pk, text)

    return store


@pytest.mark.parametrize("text", ["", "ÿ", "ÿ" * 500, LONG, LONG * 10], ids=len)
def test_text_comes_back_as_it_went_in(store, text):
    assert Blob.objects.get(pk=store(text)).text == text
    assert verify_ledger() == []


def test_long_text_takes_little_room(store):
    size = "length" if connection.vendor == "sqlite" else "pg_column_size"
    blob = store(LONG)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {size}(text) FROM reviews_blob WHERE id = {blob}")
        assert cursor.fetchone()[0] < len(LONG) / 10


def test_a_secret_is_found_in_it_and_sql_is_not_trusted_to_search_it(store):
    blob = store(LONG)
    assert find_copies(ADMIN, Secret(SECRET)) == {Blob: [blob]}
    redact(ADMIN, Secret(SECRET), "It leaked")
    assert Blob.objects.get(pk=blob).text == LONG.replace(SECRET, "[redacted]")
    assert verify_ledger() == []
    with pytest.raises(FieldError):
        Blob.objects.filter(text__contains=SECRET)


@pytest.mark.parametrize("damage", ["substr(text, 1, 40)", "substr(text, 1, 9) || substr(text, 11)", "text || ' '"])
def test_verify_names_damaged_text(store, damage):
    blob = store(LONG)
    tamper(f"UPDATE reviews_blob SET text = {damage} WHERE id = {blob}")
    (problem,) = verify_ledger()
    assert problem.code == "row_changed" and problem.message.startswith("Blob ")
