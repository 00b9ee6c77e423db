from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from reviews.api.http.connections import SpareConnections
from reviews.models import Repository

pytestmark = pytest.mark.django_db(transaction=True)


def in_a_new_thread(spare, *, give_up=True):
    def request():
        spare.take()
        assert not Repository.objects.exists()
        used = connection.connection
        spare.give_up() if give_up else connection.close()
        assert connection.connection is None
        return used

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(request).result()


@pytest.mark.parametrize(("room", "handed_on"), [(0, False), (1, True)])
def test_a_connection_is_handed_on_where_there_is_room(monkeypatch, room, handed_on):
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 60)
    spare = SpareConnections()
    spare.room = room
    assert (in_a_new_thread(spare) is in_a_new_thread(spare, give_up=False)) is handed_on


def test_one_that_has_grown_old_is_not_used_again(monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    spare = SpareConnections()
    spare.room = 1
    assert in_a_new_thread(spare) is not in_a_new_thread(spare, give_up=False)
