import pytest

from tests.private_servers import PostgreSQL, Redis


def _private(server):
    if reason := server.missing():
        pytest.skip(reason)
    return server()


@pytest.fixture(scope="session")
def postgresql():
    with _private(PostgreSQL) as server:
        yield server


@pytest.fixture
def redis():
    with _private(Redis) as server:
        yield server
