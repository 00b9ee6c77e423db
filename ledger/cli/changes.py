"""From the command line's words to a change, for `review` and `policy explain`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli import backend
from ledger.cli.files import read_text_file
from ledger.cli.terminal.screen import note
from reviews.config import home, load_config, typed_path
from reviews.errors import Refusal
from reviews.rules.policy.agents import RECIPES
from reviews.rules.text import without_colour
from reviews.rules.vocabulary import Surface
from reviews.sources.change import Change, diff_change, document_change
from reviews.sources.checkout import Checkout, branch_at, default_branch, find_checkout, local_change


def add_change_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        default=".",
        metavar="PATH-OR-PR-URL",
        help="a repository, a pull request, a diff, or with --surface a document",
    )
    parser.add_argument(
        "--base", metavar="REF", help="default: the branch's last, else the default branch, or on that the parent"
    )
    parser.add_argument("--branch", default="", metavar="NAME", help="the head's branch, where git cannot tell")
    parser.add_argument("--head", metavar="REF", help="default: HEAD, with no uncommitted changes")
    parser.add_argument(
        "--surface", type=str.lower, choices=list(map(str, Surface)), default="review", help="default: review, the code"
    )
    parser.add_argument(
        "--policy", metavar="NAME-OR-FILE", help="default: the seat's last, else the repository's, else panel"
    )
    staff = parser.add_mutually_exclusive_group()
    staff.add_argument("--model", metavar="M", help="openai:NAME or anthropic:NAME, to fill every lens")
    staff.add_argument("--agent", choices=RECIPES, help="a coding agent that you are signed in to, in a model's place")
    parser.add_argument("--label", action="append", default=[], help="a label of the change, such as review:standard")


def names_pull_request(options: Namespace) -> bool:
    is_address = options.path.strip().lower().startswith(("https://", "http://"))
    if is_address and (options.base or options.head):
        raise Refusal("bad_options", "A pull request has its own base and head. Leave out --base and --head.")
    return is_address


def read_change(options: Namespace) -> tuple[Change, Checkout | None]:
    """A file that is in no repository has no checkout."""
    path, limits = typed_path(options.path), load_config().limits
    if path.is_dir() or not path.exists():
        checkout = find_checkout(path)
        base = options.base or _remembered_base(checkout, options)
        return local_change(checkout, limits, base=base, head=options.head, branch=options.branch), checkout
    if options.base or options.head:
        raise Refusal(
            "bad_options", f"{path} is a file, which is reviewed as it is on disk. Leave out --base and --head."
        )
    text = read_text_file(path)
    around = checkout_around(path)
    if options.surface != Surface.REVIEW:
        inside = around and around.top and path.resolve().is_relative_to(around.top)
        name = path.resolve().relative_to(around.top).as_posix() if inside and around and around.top else path.name
        return document_change(name, text, limits), around
    if text.startswith("\x1b["):  # git with color.ui = always
        text = without_colour(text)
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if "\n+++ " not in text and "diff --git " not in text:
        raise Refusal(
            "bad_diff", f"{path} is not a unified diff. For a document, add --surface specs or --surface plan."
        )
    return diff_change(text, limits), around or checkout_around(Path())


def _remembered_base(checkout: Checkout, options: Namespace) -> str | None:
    """Not one that is gone, nor one for earlier work under the same name."""
    if not (checkout.work.find_commit(options.head or "HEAD") and has_a_ledger()):
        return None
    if not (branch := options.branch or branch_at(checkout, options.head)[1]):
        return None
    repo = options.repo if backend.remote() else str(checkout.work.path)
    try:
        base, head = backend.branches.remembered_base(repo, branch)
    except Refusal:
        if backend.remote():
            raise
        return None  # the ledger does not know the repository yet
    default = default_branch(checkout.work)[1]
    if not base or (default and checkout.work.is_ancestor(head, default)):
        return None
    if any(checkout.work.find_commits(base, f"origin/{base}")):
        return base
    note(f"The last round's base, {base}, is not here, so this one starts from the default branch.")
    return None


def has_a_ledger() -> bool:
    """Looking must not create one."""
    return bool(backend.remote() or os.environ.get("DATABASE_URL")) or (home() / "ledger.sqlite3").exists()


def checkout_around(path: Path) -> Checkout | None:
    try:
        return find_checkout(path)
    except Refusal:
        return None
