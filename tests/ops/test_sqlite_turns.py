import fcntl
import threading
from contextlib import closing

import pytest
from django.db import OperationalError

from ledger.sqlite.base import DatabaseWrapper


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    def connect(timeout=30):
        options = {"transaction_mode": "IMMEDIATE", "timeout": timeout}
        unset = {"TIME_ZONE": None, "CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": False, "AUTOCOMMIT": True}
        return closing(DatabaseWrapper({"NAME": tmp_path / "db", "OPTIONS": options, **unset}))

    with django_db_blocker.unblock():
        with connect() as database:
            database.cursor().execute("CREATE TABLE notes (text UNIQUE)")
        yield connect


def is_free(tmp_path):
    with (tmp_path / "db-turn").open() as turn:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_transaction_has_the_turn_until_it_ends(connect, tmp_path, ending):
    with connect() as database:
        database.cursor().execute("BEGIN IMMEDIATE")
        database.cursor().execute("INSERT INTO notes VALUES ('a')")
        assert not is_free(tmp_path)
        getattr(database, ending)()
        assert is_free(tmp_path)


def test_a_reader_takes_no_turn(connect, tmp_path):
    with connect() as database:
        database.cursor().execute("INSERT INTO notes VALUES ('a')")
        database.cursor().execute("BEGIN DEFERRED")
        assert is_free(tmp_path)


def test_a_lone_write_passes_the_turn_on_even_if_it_fails(connect, tmp_path):
    with connect() as database:
        with pytest.raises(OperationalError, match="no such table"):
            database.cursor().execute("INSERT INTO absent VALUES ('a')")
        assert is_free(tmp_path)


def test_a_writer_that_gave_up_leaves_no_lock_behind(connect):
    def write(text):
        with connect() as other:
            other.cursor().execute("INSERT INTO notes VALUES (%s)", [text])

    with connect() as holder, connect(timeout=0.05) as impatient:
        holder.cursor().execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="database is locked"):
            impatient.cursor().execute("INSERT INTO notes VALUES ('impatient')")
        patient = threading.Thread(target=write, args=["patient"])
        patient.start()
        holder.commit()
        patient.join()
        assert impatient.cursor().execute("SELECT text FROM notes").fetchall() == [("patient",)]


def test_a_writer_that_gave_up_on_another_process_leaves_no_lock_behind(connect, tmp_path):
    with connect(timeout=0.05) as impatient, (tmp_path / "db-turn").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(OperationalError, match="database is locked"):
            impatient.cursor().execute("INSERT INTO notes VALUES ('impatient')")
    with connect() as database:
        assert database.cursor().execute("INSERT INTO notes VALUES ('a')").rowcount == 1


def test_writing_goes_on_where_the_turn_cannot_be_taken(connect, tmp_path):
    (tmp_path / "db-turn").mkdir()
    with connect() as database:
        assert database.cursor().execute("INSERT INTO notes VALUES ('a')").rowcount == 1
