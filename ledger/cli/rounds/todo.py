"""Say what stands between this branch and approval."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.changes import has_a_ledger
from ledger.cli.options import add_repository_option
from ledger.cli.terminal.next_steps import print_next_steps
from ledger.cli.terminal.screen import Screen, print_json
from reviews.errors import NotFound
from reviews.rules.record.record import RoundRecord
from reviews.rules.record.todo import Todo, todo_of
from reviews.rules.text import shorten
from reviews.sources.checkout import branch_at, default_branch, find_checkout

_MOST_COMMITS = 250


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it as JSON")
    add_repository_option(parser)


def run(options: Namespace) -> None:
    record, head = _newest_round(options.repo)
    todo = todo_of(record, head)
    if options.json:
        print_json(todo.model_dump(mode="json"))
        return
    _print(todo)
    if record and record.head == head:
        print_next_steps(record, bool(record.revision_request) and backend.rounds.rounds_left(record.id) <= 0)
    else:
        print("Run `review-ledger review`.")


def _newest_round(repo: str | None) -> tuple[RoundRecord | None, str]:
    """Of the work that is checked out, and its head."""
    checkout = find_checkout(Path(backend.repositories.folder_of(repo) if repo and not backend.remote() else "."))
    (head, branch), default = branch_at(checkout), default_branch(checkout.work)[1]
    own = checkout.work.text("rev-list", f"-{_MOST_COMMITS}", head, *([f"^{default}"] if default else [])).split()
    try:
        document = backend.branches.newest_round(repo, branch, [head, *own]) if has_a_ledger() else None
    except NotFound:  # the local ledger has never seen this checkout
        document = None
    return RoundRecord.model_validate(document) if document else None, head


def _print(todo: Todo) -> None:
    with Screen() as screen:
        if todo.passes:
            screen.line(
                (f"Nothing: {'it is approved' if todo.outcome == 'approved' else 'a lead let it pass'}.", "green")
            )
        for item in todo.items:
            where = ":".join(str(part) for part in (item.path, item.line) if part)
            screen.line((f"{item.id} ", "bold"), (f"{item.severity} ", "red"), f"{where} ".lstrip(), item.title)
            screen.paragraph(shorten(f"Fix: {item.fix}" if item.fix else item.detail, 300), style="dim")
        for reason in todo.reasons:
            screen.paragraph(reason, indent=0)
