import pytest

from tests.cli import run_in_process


@pytest.fixture
def run(capsys):
    """The command, on the ledger of `desk`. Gives its exit status and what it printed."""

    def run(*args):
        capsys.readouterr()
        return run_in_process(*args) or 0, capsys.readouterr().out

    return run
