"""A central ledger that has never seen the repository, and clients that keep nothing."""

import copy
import subprocess

import pytest

from tests.cli import Cli
from tests.repos import Repo
from tests.serving import Server


@pytest.fixture(scope="module")
def central(tmp_path_factory):
    admin = Cli(tmp_path_factory.mktemp("central"), tmp_path_factory.getbasetemp())
    with Server(admin, "--workers", 2) as server:
        server.admin = admin
        yield server
    assert "Traceback" not in server.log, server.log


@pytest.fixture
def origin(tmp_path):
    """Named after its test, since the tests of a file share one server."""
    repo = Repo(tmp_path / "remote" / tmp_path.name)
    repo.commit({"README.md": "A shop.\n"})
    repo.commit({".review-ledger.toml": 'extends = "team"\n'})
    return repo


@pytest.fixture
def clone(origin, tmp_path):
    def make(name, *options):
        subprocess.run(["git", "clone", "-q", *options, f"file://{origin.path}", tmp_path / name], check=True)
        return Repo(tmp_path / name)

    return make


@pytest.fixture
def client(central, origin, tmp_path):
    """The command with a reviewer's token, and a data folder that it must never create."""
    central.admin("repo", "add", "--name", origin.path.name)
    token = central.admin("token", "create", f"ci-{origin.path.name}", "--repo", origin.path.name).stdout.strip()
    client, home = copy.copy(central.admin), tmp_path / "no-ledger"
    client.env = client.env | {"REVIEW_LEDGER_HOME": str(home), "REVIEW_LEDGER_URL": central.url}
    client.env["REVIEW_LEDGER_TOKEN"] = token
    yield client
    assert not home.exists()
