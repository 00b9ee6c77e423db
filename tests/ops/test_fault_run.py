import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli import ROOT
from tests.hosts import why_not


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="it looks for leftover processes in /proc")
def test_every_kind_of_fault_once():
    """On the setup with the most parts that this machine can run."""
    setup = next(setup for setup in ("postgresql+redis", "postgresql", "sqlite") if not why_not(setup))
    command = [sys.executable, "-m", "tests.faults", setup, "--rounds=18", "--pause=0.3", "--seed=7"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
