"""Whole installations, for the fault run and the benchmarks."""

import compileall
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tomli_w

from tests.cli import ROOT, Cli
from tests.private_servers import PostgreSQL, Redis
from tests.repos import IDENTITY

SETUPS = ("sqlite", "postgresql", "postgresql+redis")


class Host(Cli):
    """The command, with a data folder that starts empty."""

    def __init__(self, home, **variables):
        self.home = self.cwd = Path(home)
        self.scratch = self.home / "scratch"
        self.scratch.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("REVIEW_LEDGER_", "DATABASE_URL"))}
        own = {"REVIEW_LEDGER_HOME": str(home), "PYTHONPATH": str(ROOT), "TMPDIR": str(self.scratch)}
        self.env = inherited | IDENTITY | own | variables


def write_policy(host, name, *reviewers, **settings):
    (host.home / "policies").mkdir(exist_ok=True)
    (host.home / "policies" / f"{name}.toml").write_text(tomli_w.dumps({"reviewers": list(reviewers), **settings}))


def why_not(setup):
    return ("postgresql" in setup and PostgreSQL.missing()) or ("redis" in setup and Redis.missing()) or ""


def usable(setups):
    """Says which are left out."""
    for setup in setups:
        assert setup in SETUPS, f"{setup} is not one of {SETUPS}"
        if reason := why_not(setup):
            print(f"not run on {setup}: {reason}")
        else:
            yield setup


class Site:
    """A database, a broker and hosts, all in a temporary folder. On SQLite the hosts share their data folder."""

    def __init__(self, folder, postgresql, redis):
        self.folder, self.postgresql, self.redis = folder, postgresql, redis
        self._shared = {"REVIEW_LEDGER_SECRET_KEY": os.urandom(32).hex()}
        if postgresql:
            self._shared["DATABASE_URL"] = postgresql.new_database()
        if redis:
            self._shared["REVIEW_LEDGER_REDIS_URL"] = redis.url

    def host(self, name="first"):
        return Host(self.folder / (name if self.postgresql else "first"), **self._shared)

    def join(self):
        """Lets this process use the ledger's models. A process can do so once."""
        import django

        for name in ("DATABASE_URL", "REVIEW_LEDGER_REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(self._shared, REVIEW_LEDGER_HOME=str(self.host().home))
        os.environ["DJANGO_SETTINGS_MODULE"] = "ledger.settings"
        django.setup()


@contextmanager
def temporary_site(setup="sqlite", *, fsync=False):
    # As pip does for an installed copy. Under PYTHONDONTWRITEBYTECODE every start would compile again.
    for package in ("ledger", "reviews"):
        compileall.compile_dir(ROOT / package, quiet=1)
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="review-ledger-site-")).resolve()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        postgresql = stack.enter_context(PostgreSQL(fsync=fsync)) if "postgresql" in setup else None
        yield Site(folder, postgresql, stack.enter_context(Redis()) if "redis" in setup else None)
