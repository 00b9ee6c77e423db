from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from reviews.models import Repository
from reviews.queries.snapshot import snapshot
from reviews.queries.verify import examine_ledger
from tests.factories import RepositoryFactory


def add_elsewhere(name):
    try:
        RepositoryFactory(name=name)
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_a_writer_neither_waits_for_a_reader_nor_changes_what_it_sees():
    RepositoryFactory(name="first")
    with snapshot(), ThreadPoolExecutor() as pool:
        assert Repository.objects.count() == 1
        pool.submit(add_elsewhere, "second").result(timeout=20)
        assert Repository.objects.count() == 1
    result = examine_ledger()
    assert (result.entries, result.problems) == (2, [])
