import pytest
from hypothesis import HealthCheck, settings

from tests.cli import Cli
from tests.repos import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A data folder of the test's own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("REVIEW_LEDGER_HOME", str(folder))
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)  # without credentials, nothing asks GitHub
    monkeypatch.delenv("GITEA_TOKEN", raising=False)
    return folder


@pytest.fixture(autouse=True)
def _no_throttle_from_earlier_tests():
    from reviews import throttle

    throttle.requests.forget()


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")


@pytest.fixture
def desk(db, repo, home):
    """A registered repository on the branch `change`, with people and reviewers to review it."""
    from tests.desk import Desk

    return Desk(repo, home)


@pytest.fixture
def cli(home, tmp_path_factory):
    """The real command, in processes of its own, on a ledger of the test's own."""
    return Cli(home, tmp_path_factory.getbasetemp())


@pytest.fixture(autouse=True)
def _let_django_flush(request):
    """A test with real transactions is cleaned up by deleting its rows, which the guards refuse."""
    marker = request.node.get_closest_marker("django_db")
    flushes = {"transactional_db", "live_server"} & set(request.fixturenames) or (
        marker and marker.kwargs.get("transaction")
    )
    if flushes:
        request.getfixturevalue("transactional_db")
    yield
    if flushes:
        from reviews.models.guards import remove_guards

        remove_guards()


@pytest.fixture
def server(cli):
    """A real `serve`, with its workers, on the ledger of `cli`."""
    from tests.serving import Server

    with Server(cli, "--workers", 2) as server:
        yield server
    assert "Traceback" not in server.log, server.log
