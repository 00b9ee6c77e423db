"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path

from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.limits import Limits
from reviews.rules.record.packet import Packet
from reviews.sources.git import Git

IDENTITY = {
    "GIT_AUTHOR_NAME": "author",
    "GIT_AUTHOR_EMAIL": "author@example.invalid",
    "GIT_COMMITTER_NAME": "author",
    "GIT_COMMITTER_EMAIL": "author@example.invalid",
    "GIT_CONFIG_GLOBAL": os.devnull,
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.run("init", "-q", "-b", "main")

    @property
    def git(self):
        return Git(self.path / ".git")

    @property
    def head(self):
        return self.run("rev-parse", "HEAD")

    def run(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, env=os.environ | IDENTITY, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text, bytes, or None to delete."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.run("add", "-A")
        self.run("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    def branch(self, name):
        self.run("checkout", "-q", "-b", name)

    def switch(self, name):
        self.run("checkout", "-q", name)


def packet_for(git, base, head, **fields):
    diff = git.diff(base, head, Limits())
    files = [describe(file, FileTable()) for file in parse_diff(diff)]
    return Packet(base=base, head=head, diff=diff, files=files, commits=git.commits(base, head), **fields)
