"""Whether a configured reviewer could do its job now, and if not, how to mend it."""

import os
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from reviews.config import Config
from reviews.errors import Refusal
from reviews.reviewers.builtin import run_builtin
from reviews.reviewers.commands.confinement import why_unconfined
from reviews.reviewers.commands.folders import search_path
from reviews.reviewers.commands.scratch import PLAIN_GIT
from reviews.reviewers.job import Job
from reviews.reviewers.model.connection import Connection
from reviews.reviewers.model.conversation import Conversation, NoReport, Tool, ToolsRejected
from reviews.reviewers.model.endpoint import find_endpoint
from reviews.reviewers.model.usage import add_up
from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.limits import Limits
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.text import listed
from reviews.rules.vocabulary import Role
from reviews.sources.git import Git

_SECONDS = 60
_REPLY_TOKENS = 1_000  # a model may think before it calls a tool
_TEST, _SAY_OK = "This is a connection test.", "Reply with the word OK."
_SAMPLES = {"sample.py": "def one():\n    return 1\n", "test_sample.py": "def test_one():\n    assert True\n"}


@dataclass(frozen=True)
class Health:
    ok: bool
    message: str
    remedy: str = ""  # beside `ok`, advice


def check_reviewer(reviewer: Reviewer, config: Config) -> Health:
    if reviewer.model:
        return _check_model(reviewer, config)
    if reviewer.command:
        return _check_command(reviewer.command[0], reviewer.env)
    if reviewer.builtin:
        return _check_builtin(reviewer)
    return Health(True, f"Not checked: the ledger does not run a {reviewer.kind} reviewer itself.")


def check_confinement(config: Config) -> Health:
    if reason := why_unconfined(config):
        message = f"They are not confined, because {reason}. They can read the ledger, and run on no pull request."
        return Health(True, message, "On Linux, install bubblewrap and allow it user namespaces.")
    database = urlsplit(os.environ.get("DATABASE_URL", ""))
    over_network = database.scheme != "sqlite" and database.hostname and not database.hostname.startswith("%")
    advice = "DATABASE_URL has no password. Commands have the network, so see that PostgreSQL asks for one."
    return Health(True, "They are confined by bubblewrap.", advice if over_network and not database.password else "")


def _check_model(reviewer: Reviewer, config: Config) -> Health:
    """One small request, which proves the address, the key, the model's name and its tools together."""
    started = time.monotonic()
    needs_tools = reviewer.role.rules if reviewer.tools is None else reviewer.tools
    tools = [] if reviewer.tools is False or reviewer.role is Role.SCORER else [Tool("ping", "Answers pong.", str)]
    without_tools = ""
    try:
        endpoint = find_endpoint(reviewer, config)
        # A small limit is refused beside a thinking budget, so an operator's own fields keep theirs.
        if not endpoint.settings.request:
            endpoint = replace(
                endpoint, settings=endpoint.settings.model_copy(update={"max_output_tokens": _REPLY_TOKENS})
            )
        with Connection(endpoint, started + min(_SECONDS, reviewer.seconds), threading.Event()) as connection:
            try:
                turn = connection.send(Conversation(_TEST, "Call the tool `ping`." if tools else _SAY_OK, tools=tools))
                without_tools = "It did not call the tool that it was asked to." * bool(tools and not turn.calls)
            except ToolsRejected as rejection:
                if needs_tools:
                    raise
                connection.send(Conversation(_TEST, _SAY_OK))
                without_tools = f"It cannot use tools, so it will see only the packet. {rejection.cause}"
    except NoReport as failure:
        return Health(False, failure.cause, failure.remedy)
    settings = endpoint.settings
    usage = add_up(connection.turns, settings, time.monotonic() - started)
    advice = []
    if not endpoint.official and not settings.context_tokens:
        advice.append(f"Set context_tokens to this server's context size ({endpoint.context_tokens:,} is assumed).")
    if not endpoint.local and None in (settings.input_price, settings.output_price):
        advice.append("Set input_price and output_price to record what it costs.")
    message = f"{usage.model or 'A model'} answered at {endpoint.address} in {usage.seconds:.1f} s."
    if without_tools:
        advice.append("A model and a server that can call tools review better.")
    return Health(True, f"{message} {without_tools or 'It uses tools.' * bool(tools)}".strip(), " ".join(advice))


def _check_command(program: str, variables: list[str]) -> Health:
    """It is looked for and not run: without a change to review, it might do anything."""
    if os.sep in program and not os.path.isabs(program):
        return Health(True, f"Not checked: {program!r} is looked for in the repository under review.")
    if not (found := shutil.which(program, path=search_path())):
        if os.path.isabs(program) and os.path.isfile(program):
            return Health(False, f"{program} is not executable.", "Give it the permission with chmod +x.")
        if " " in program:
            return Health(False, f"{program!r} was not found.", "Give the program and each argument as separate items.")
        return Health(False, f"{program!r} was not found.", "Install it on the ledger's PATH, or give its full path.")
    if unset := [name for name in variables if name not in os.environ]:
        advice = "Set them where the ledger runs, or take them out of env."
        return Health(True, f"{found} is there, but these of its variables are not set: {listed(unset)}.", advice)
    return Health(True, f"{found} is there.")


def _check_builtin(reviewer: Reviewer) -> Health:
    """A real review of a small sample, which needs git and the analyser's libraries."""
    remedy = "Check that git is installed and the temporary folder is writable, then install review-ledger again."
    try:
        with tempfile.TemporaryDirectory(prefix="review-ledger-") as folder:
            git = Git(Path(folder))
            reply = run_builtin(Job(reviewer, _sample_change(git), git, time.monotonic() + _SECONDS))
    except (Refusal, ImportError, OSError) as error:
        return Health(False, f"It cannot run: {error}", remedy)
    if not reply.report or not reply.read:
        return Health(False, reply.cause or "It read nothing of a sample change.", remedy)
    return Health(True, "It reviewed a sample change.")


def _sample_change(git: Git) -> Packet:
    """Two trees serve as the base and the head, and need no author."""
    git.run("init", "--quiet", "--template=", env=PLAIN_GIT)
    for name, text in _SAMPLES.items():
        (git.path / name).write_text(text, encoding="utf-8")
    git.run("add", "--force", *_SAMPLES, env=PLAIN_GIT)
    base, head = git.empty_tree(), git.text("write-tree")
    diff = git.diff(base, head, Limits())
    return Packet(base=base, head=head, diff=diff, files=[describe(file, FileTable()) for file in parse_diff(diff)])
