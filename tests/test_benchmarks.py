"""Benchmarks are not run with the suite, so nothing else notices when a change breaks one."""

import importlib
import pkgutil

from tests import benchmarks


def test_every_benchmark_can_be_imported():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "tests.benchmarks.")]
    assert "tests.benchmarks.builtin.noise" in names
    for name in names:
        importlib.import_module(name)
