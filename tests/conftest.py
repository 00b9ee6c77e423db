import pytest
from hypothesis import HealthCheck, settings

from tests.repos import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A data folder of the test's own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("REVIEW_LEDGER_HOME", str(folder))
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")
