"""Benchmarks are not run with the suite, so nothing else notices when a change breaks one."""

import importlib
import pkgutil
import subprocess
import sys

from tests import benchmarks
from tests.cli import ROOT


def test_every_benchmark_can_be_imported():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "tests.benchmarks.")]
    assert "tests.benchmarks.builtin.noise" in names
    for name in names:
        importlib.import_module(name)


def test_the_generated_history_fits_the_tables(cli):
    subprocess.run([sys.executable, "-m", "tests.benchmarks.history", "100"], env=cli.env, cwd=ROOT, check=True)
    cli("verify")
