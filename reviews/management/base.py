"""What the commands share. `ledger.cli` prepares the database and turns refusals into exit codes."""

import json
import signal
import sys
from argparse import ArgumentParser, _ActionsContainer
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from reviews.access import Actor
from reviews.actions.admin.local_user import local_actor
from reviews.actions.admin.repositories import known_checkout
from reviews.actions.pipeline.cancel import cancel_round
from reviews.actions.pipeline.waking import foreground
from reviews.config import typed_path
from reviews.errors import Conflict, NotFound, Refusal, TooLarge
from reviews.management.next_round import next_round_command
from reviews.management.parsing import PlainCommand
from reviews.models import Repository, Round
from reviews.queries.lookup import find_repository, find_round
from reviews.queries.rounds.record import record_document, round_record
from reviews.queries.seats.cap import rounds_left
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import clean, decode, listed
from reviews.rules.vocabulary import Outcome, RoundState
from reviews.sources.checkout import find_checkout
from reviews.terminal.next_steps import print_next_steps
from reviews.terminal.progress import live_progress
from reviews.terminal.round import print_round
from reviews.workers.runner import run_to_rest


class LedgerCommand(PlainCommand):
    def needs_database(self, options: dict[str, Any]) -> bool:
        return True


class RoundCommand(LedgerCommand):
    """Does something to one round, runs whatever that makes due, and prints the round as it then stands."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("round", type=int, metavar="ROUND-ID")
        parser.add_argument("--json", action="store_true", help="print the round record and nothing else")

    def act(self, actor: Actor, round: Round, options: dict[str, Any]) -> Round | None:
        """Gives another round, where that is the one to go on with."""
        raise NotImplementedError

    def handle(self, *args: str, **options: Any) -> None:
        round = find_round(local_actor(), options["round"])
        actor = local_actor(Path(round.repository.git_dir) if round.repository.git_dir else None)
        show(run_here(actor, lambda: self.act(actor, round, options) or round), as_json=options["json"])


def run_here(actor: Actor, action: Callable[[], Round]) -> Round:
    """Take an action and run its round in this process. Ctrl-C cancels the round."""
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        signal.signal(number, signal.default_int_handler)
    with foreground():
        round = action()
        try:
            with live_progress() as progress:
                run_to_rest(round, progress)
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            try:
                cancel_round(actor, round, "It was interrupted on the command line.")
                print(f"Round {round.pk} is cancelled.", file=sys.stderr)
            except Conflict:
                pass  # it had just finished
            raise
    return round


def show(round: Round, *, as_json: bool) -> RoundRecord:
    if not as_json:
        record = round_record(round)
        print_round(record)
        at_cap = rounds_left(round.artifact, record.policy.max_rounds) <= 0
        print_next_steps(record, next_round_command(round, record), at_cap=at_cap)
        return record
    document = record_document(round)
    print(json.dumps(document, indent=2))
    return RoundRecord.model_validate(document)


def exit_with_outcome(record: RoundRecord) -> NoReturn:
    sys.stdout.flush()
    requested = record.state is RoundState.CLOSED and record.outcome is Outcome.CHANGES_REQUESTED
    sys.exit(0 if record.passes else 1 if requested else 3)


def add_repository_option(parser: _ActionsContainer, default: str = "the current checkout") -> None:
    parser.add_argument("--repo", metavar="R", help=f"a repository's name or path (default: {default})")


def add_reason_option(parser: ArgumentParser, help: str = "why, for the record", *, required: bool = False) -> None:
    parser.add_argument("--reason", required=required, default="", metavar="TEXT", help=help)


def chosen_repository(actor: Actor, named: str | None) -> Repository:
    """What `--repo` means: a name, else a path, else the current checkout."""
    if named and (Repository.objects.filter(name=clean(named)).exists() or not typed_path(named).exists()):
        return find_repository(actor, named)
    try:
        checkout = find_checkout(typed_path(named or "."))
    except Refusal as refusal:
        names = list(Repository.objects.order_by("name").values_list("name", flat=True))
        if not named and len(names) == 1:
            return find_repository(actor, names[0])
        raise Refusal(
            refusal.code, f"{refusal} Name a repository with --repo" + (f": {listed(names)}." if names else ".")
        ) from None
    if repository := known_checkout(checkout):
        return repository
    raise NotFound("unknown_repository", f"{checkout.name} is not in the ledger yet. `review-ledger repo add` adds it.")


def read_text_file(path: Path, limit: int, setting: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refusal("unreadable_file", f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise TooLarge(f"The size of {path} in bytes", setting, limit)
    return decode(data)
