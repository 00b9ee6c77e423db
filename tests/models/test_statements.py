"""Each statement is held to what the ORM does with the same rows."""

from datetime import UTC, datetime

import pytest
from django.db import IntegrityError, transaction

from reviews.models import Repository, Round, Ticket, TicketText
from reviews.models.statements import compiled, insert, update

TITLES = ["plain", "100% %s", "it's", "Größe", ""]


@pytest.fixture
def shop(db):
    return Repository.objects.create(name="shop")


@pytest.fixture
def texts(shop):
    ticket = Ticket.objects.create(repository=shop, number=1)
    return [TicketText.objects.create(ticket=ticket, title=title, criteria=[title, None]) for title in TITLES]


def columns(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


@pytest.mark.parametrize(
    ("build", "calls"),
    [
        (lambda title: TicketText.objects.filter(title=title), [(title,) for title in [*TITLES, "none such"]]),
        (lambda titles: TicketText.objects.filter(title__in=titles), [([],), (TITLES[:1],), (TITLES[1:],)]),
        (lambda title: TicketText.objects.filter(title__contains="%").exclude(title=title), [("",), (TITLES[1],)]),
        (lambda a, b: TicketText.objects.filter(title=b, ticket__number=a), [(1, "plain"), (2, "plain")]),
        (lambda number: TicketText.objects.filter(ticket__number=number).order_by("-id")[:2], [(1,), (None,)]),
    ],
)
def test_a_compiled_query_gives_what_its_queryset_gives(texts, build, calls):
    query = compiled(build)
    found = [[columns(row) for row in query(*arguments)] for arguments in calls]
    assert found == [[columns(row) for row in build(*arguments)] for arguments in calls]
    assert any(found)


def test_it_is_built_once_and_converts_its_columns(texts):
    builds = []

    @compiled
    def query(pk):
        builds.append(pk)
        return TicketText.objects.filter(pk=pk).values_list("criteria", "ticket__repository__sample", "created_at")

    assert [query(text.pk) for text in texts] == [[(text.criteria, False, text.created_at)] for text in texts]
    assert len(builds) == 1


def test_related_rows_come_in_the_same_query(texts, django_assert_num_queries):
    query = compiled(lambda pk: TicketText.objects.select_related("ticket__repository").filter(pk=pk))
    with django_assert_num_queries(1):
        (text,) = query(texts[0].pk)
        assert (text.ticket.number, text.ticket.repository.name) == (1, "shop")


def test_inserted_rows_get_their_own_ids_in_any_number_of_batches(shop):
    tickets = [Ticket(repository=shop, number=number) for number in range(15_000, 0, -1)]
    insert(tickets)
    assert dict(Ticket.objects.values_list("pk", "number")) == {ticket.pk: ticket.number for ticket in tickets}


def test_an_inserted_row_reads_back_as_it_was(shop):
    ticket = Ticket(repository=shop, number=1)
    texts = [TicketText(ticket=ticket, title=title, criteria=[title]) for title in TITLES]
    with pytest.raises(ValueError, match="unsaved related object 'ticket'"):
        insert(texts)
    insert([ticket])
    insert(texts)
    assert [columns(row) for row in ticket.texts.order_by("id")] == [columns(text) for text in texts]
    with pytest.raises(IntegrityError), transaction.atomic():
        insert([Ticket(repository=shop, number=1)])


def test_an_update_reaches_only_its_rows(shop):
    others = [Repository.objects.create(name=name) for name in ("a", "b")]
    assert (update(others, {"policy": "gate"}), update([], {"policy": "solo"}), update(others, {})) == (2, 0, 0)
    assert dict(Repository.objects.values_list("name", "policy")) == {"shop": "", "a": "gate", "b": "gate"}


def test_a_conditional_update_compares_nulls_and_times(desk):
    round = Round.objects.get(pk=desk.review().id)
    first, second = (datetime(2030, 1, 1, microsecond=microsecond, tzinfo=UTC) for microsecond in (1, 2))
    assert update([round], {"lease_until": first}, lease_until=None, claim="") == 1
    assert update([round], {"lease_until": second}, lease_until=None) == 0
    assert update([round], {"lease_until": None}, lease_until=second) == 0
    assert update([round], {"lease_until": None}, lease_until=first, claim="another") == 0
    assert update([round], {"lease_until": second}, lease_until=first) == 1
    assert Round.objects.get(pk=round.pk).lease_until == second
