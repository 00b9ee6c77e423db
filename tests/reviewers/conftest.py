import os
import tempfile

import pytest

from tests.shell_jobs import eventually


@pytest.fixture
def two_commits(repo, tmp_path, monkeypatch):
    """A repository of two commits. The test fails if a scratch folder is left."""
    scratch = tmp_path / "scratch dir"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    repo.commit({"app.py": "a = 1\n"}, "First")
    repo.commit({"app.py": "a = 2\n"}, "Second")
    yield repo
    assert eventually(lambda: not os.listdir(scratch))
