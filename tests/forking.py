"""Imports the product once, and forks a process for each command that `tests.cli` asks for.

Most of a short command's time goes on imports. Each still has its own environment, streams, signals and exit code.
"""

import gc
import json
import os
import pkgutil
import signal
import sys
import tempfile
from importlib import import_module

import django

from ledger.cli import main
from ledger.cli.catalogue import COMMANDS
from ledger.home import DATABASE, secret_key
from reviews.config import home

_IMPORTED_LATE = ["reviews.workers.runner", "reviews.reviewers.builtin", "ledger.backups.files", "rich.console"]


def warm_up():
    os.environ.update(DJANGO_SETTINGS_MODULE="ledger.settings", REVIEW_LEDGER_SECRET_KEY="replaced in each command")
    django.setup()
    parts = [f"reviews.backend.{one.name}" for one in pkgutil.iter_modules(import_module("reviews.backend").__path__)]
    for name in (*COMMANDS.values(), *parts, *_IMPORTED_LATE):
        import_module(name)
    gc.freeze()


def become_command(args, cwd, env, streams):
    from django.conf import settings
    from django_q.conf import Conf

    for number, path in enumerate(streams):
        file = os.open(path, os.O_NOCTTY | (os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY))
        os.dup2(file, number)
        os.close(file)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, tempfile.tempdir = ["review-ledger", *args], None
    settings.DATABASES["default"]["NAME"] = home() / DATABASE
    settings.SECRET_KEY = Conf.SECRET_KEY = secret_key()
    signal.alarm(300)
    main()


if __name__ == "__main__":
    warm_up()
    for line in open(os.dup(0)):  # noqa: SIM115
        if (child := os.fork()) == 0:
            become_command(*json.loads(line))
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
