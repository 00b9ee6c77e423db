import pytest

from reviews.forges.github import client
from reviews.forges.incoming import reading
from reviews.forges.outgoing.outbox import touched_links
from tests.forges.github.stand_in import StandIn
from tests.forges.team import SECRET, Team, configure


@pytest.fixture
def hub(tmp_path, home, monkeypatch):
    """The stand-in, as the only GitHub that the ledger knows."""
    stand_in = StandIn(tmp_path / "hub")
    configure(home, stand_in)
    for name, value in {"GITHUB_TOKEN": stand_in.token, "GITHUB_WEBHOOK_SECRET": SECRET}.items():
        monkeypatch.setenv(name, value)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    monkeypatch.setattr(reading, "CHECKS_START_WITHIN", 0)
    client._identities.clear()
    touched_links.clear()
    yield stand_in
    stand_in.close()
    assert stand_in.misfits == []


@pytest.fixture
def team(desk, hub):
    return Team(desk, hub)
