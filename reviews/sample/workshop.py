"""Committing to the sample repository, and reviewing it through the real actions."""

import os
from pathlib import Path

from reviews.access import Actor
from reviews.actions.admin.repositories import register_checkout
from reviews.actions.decisions.triage import triage_batch
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.waking import foreground
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.models import Round
from reviews.rules.vocabulary import RoundState
from reviews.sources.checkout import find_checkout, local_change
from reviews.sources.git import Git
from reviews.workers.runner import run_to_rest

# The user's own git settings could sign commits or run hooks.
_SAMPLE_AUTHOR = {
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "sample author"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "author@example.invalid"),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


class Workshop:
    def __init__(self, actor: Actor, folder: Path) -> None:
        self.actor, self.folder = actor, folder
        folder.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")
        self.checkout = find_checkout(folder)
        self.repository = register_checkout(actor, self.checkout, sample=True)

    def git(self, *args: str) -> None:
        Git(self.folder).run(*args, env=_SAMPLE_AUTHOR)

    def start(self, ticket: int, branch: str, title: str, criteria: list[str], files: dict[str, str]) -> None:
        """Write a ticket, and make its branch with a first commit."""
        save_ticket(self.actor, self.repository, ticket, title=title, criteria=criteria)
        self.git("checkout", "--quiet", "-b", branch, "main")
        self.commit(title, files)

    def commit(self, message: str, files: dict[str, str]) -> str:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)
        return Git(self.folder).text("rev-parse", "HEAD")

    def review(self, ticket: int, *, accept: bool = True) -> Round:
        with foreground():
            change = local_change(self.checkout, load_config().limits)
            round = open_round(self.actor, self.repository, change, Request(ticket=ticket))
            run_to_rest(round)
            if accept and round.state == RoundState.TRIAGE:
                triage_batch(self.actor, round)
        return round
