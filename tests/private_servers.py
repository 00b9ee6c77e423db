"""PostgreSQL and Redis servers of a test's own, on loopback, which it may crash and empty."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import redis

from tests.serving import eventually


def _program(name):
    return shutil.which(name) or next(iter(sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))[-1:]), None)


class _PrivateServer:
    program = ""

    @classmethod
    def missing(cls):
        """Why it cannot be started here, or the empty string."""
        return "" if _program(cls.program) else f"{cls.__name__} is not installed: there is no {cls.program}"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="review-ledger-server-"))
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.set_up()
        self.start()
        return self

    def set_up(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = self.spawn(stdout=log, stderr=log, cwd=self.folder, start_new_session=True)
        eventually(lambda: self.process.poll() is not None or self.answers(), what=self.program)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def crash(self):
        self.process.send_signal(self.abrupt_end)
        self.process.wait()

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)


class PostgreSQL(_PrivateServer):
    program, abrupt_end = "initdb", signal.SIGQUIT
    _user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, *, fsync=False):
        """A crash of the server alone loses nothing without fsync, and recovery is far quicker."""
        self._fsync = [] if fsync else ["-F"]

    def set_up(self):
        if self._user:
            shutil.chown(self.folder, self._user)
        options = ["-D", "data", "-U", "ledger", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [_program("initdb"), *options], cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

    def spawn(self, **options):
        postgres = Path(_program("initdb")).resolve().with_name("postgres")
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", *self._fsync]
        return subprocess.Popen(command, user=self._user, **options)

    def answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """The address of an empty one."""
        name = f"ledger_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgres://ledger@127.0.0.1:{self.port}/{name}"


class Redis(_PrivateServer):
    program, abrupt_end = "redis-server", signal.SIGKILL

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def spawn(self, **options):
        return subprocess.Popen(
            [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""], **options
        )

    def answers(self):
        try:
            return redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False

    def empty(self):
        redis.from_url(self.url).flushall()
