import pytest

from reviews.forges.github.outgoing.outbox import touched_links
from reviews.forges.github.remote import client
from tests.forges.github.stand_in import StandIn
from tests.forges.github.team import SECRET, Team, configure


@pytest.fixture
def hub(tmp_path, home, monkeypatch):
    """The stand-in, as the only GitHub that the ledger knows."""
    stand_in = StandIn(tmp_path / "hub")
    configure(home, stand_in)
    for name, value in {"GITHUB_TOKEN": stand_in.token, "GITHUB_WEBHOOK_SECRET": SECRET}.items():
        monkeypatch.setenv(name, value)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    client._identities.clear()
    touched_links.clear()
    yield stand_in
    stand_in.close()
    assert stand_in.misfits == []


@pytest.fixture
def team(desk, hub):
    return Team(desk, hub)
