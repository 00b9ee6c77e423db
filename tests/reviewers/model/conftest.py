import os
import time

import pytest

from reviews.config import Config, ModelSettings
from reviews.reviewers.job import Job
from reviews.reviewers.model import connection, run_model
from reviews.rules.policy.reviewer import Reviewer
from tests.model_servers import ModelServer
from tests.repos import packet_for


@pytest.fixture(autouse=True)
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.001)
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def change(repo):
    """Commits files on top of a base, and gives the packet."""

    def commit(files, base=None, **fields):
        start = repo.commit(base, "Start the shop")
        return packet_for(repo.git, start, repo.commit(files, "Charge the card"), **fields)

    return commit


@pytest.fixture
def review(provider, repo, change):
    def run(packet=None, reviewer=None, settings=None, seconds=60, **job):
        model = f"{provider}:m"
        packet = packet or change({"pay.py": "charge(card)\n"})
        config = Config(models={model: ModelSettings(**settings or {})})
        reviewer = Reviewer(name="bot", model=model, **reviewer or {})
        return run_model(
            Job(reviewer, packet, job.pop("git", repo.git), time.monotonic() + seconds, config=config, **job)
        )

    return run
