import pytest


@pytest.fixture
def shop(cli, repo):
    repo.commit({"app.py": "def total(prices):\n    return sum(prices)\n"})
    repo.branch("topic")
    repo.commit({"app.py": "def total(prices):\n    return sum(prices) + shipping\n"})
    cli.cwd = repo.path
    return repo
