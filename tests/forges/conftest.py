from datetime import timedelta

import pytest
import tomli_w

from reviews.forges.github import client
from reviews.forges.incoming import landings, reading
from reviews.forges.outgoing.outbox import touched_links
from tests.forges.gitea.host import GiteaHost
from tests.forges.gitea.server import gitea_server  # noqa: F401
from tests.forges.github.host import GitHubHost
from tests.forges.github.stand_in import StandIn
from tests.forges.project import Project
from tests.forges.team import SECRET, Team, configure


def _on_loopback(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    monkeypatch.setattr(reading, "CHECKS_START_WITHIN", 0)
    monkeypatch.setattr(landings, "SETTLES_WITHIN", timedelta(0))
    touched_links.clear()


@pytest.fixture
def hub(tmp_path, home, monkeypatch):
    """The stand-in, as the only GitHub that the ledger knows."""
    stand_in = StandIn(tmp_path / "hub")
    configure(home, stand_in)
    for name, value in {"GITHUB_TOKEN": stand_in.token, "GITHUB_WEBHOOK_SECRET": SECRET}.items():
        monkeypatch.setenv(name, value)
    _on_loopback(monkeypatch)
    client._identities.clear()
    yield stand_in
    stand_in.close()
    assert stand_in.misfits == []


@pytest.fixture
def team(desk, hub):
    return Team(desk, hub)


@pytest.fixture
def gitea(gitea_server, home, monkeypatch):  # noqa: F811
    """A repository on a real Gitea, as the only one that the ledger knows."""
    host = GiteaHost(gitea_server)
    (home / "config.toml").write_text(tomli_w.dumps({"gitea": host.settings}))
    monkeypatch.setenv("GITEA_TOKEN", host.token)
    monkeypatch.setenv("GITEA_WEBHOOK_SECRET", SECRET)
    _on_loopback(monkeypatch)
    return host


@pytest.fixture(params=["github", "gitea"])
def host(request):
    """Each forge in turn."""
    return request.getfixturevalue("gitea") if request.param == "gitea" else GitHubHost(request.getfixturevalue("hub"))


@pytest.fixture
def project(desk, host):
    return Project(desk, host)
