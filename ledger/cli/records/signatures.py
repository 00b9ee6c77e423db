"""The part of `verify` that checks what the ledger signed. It opens no database."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ledger.cli.files import read_named
from ledger.cli.options import whole_number
from reviews.errors import Refusal
from reviews.formats.signed.archives import check_archive, is_archive
from reviews.formats.signed.envelopes import read_envelopes
from reviews.formats.signed.keys import read_public_keys
from reviews.formats.signed.statements import Demand, SignedCheckpoint, SignedVerdict, in_utc, read_statement
from reviews.rules.record.sealing import Problem
from reviews.rules.text import decode
from reviews.rules.vocabulary import Outcome


def add_signature_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a signed FILE")
    group.add_argument("--key", action="append", metavar="PEM", help="what `key` printed, as a file or as text")
    group.add_argument("--approved", type=_commit, metavar="COMMIT", help="fail unless it approves this commit")
    group.add_argument("--allow-override", action="store_true", help="a lead's override counts as approval")
    group.add_argument("--policy", metavar="NAME", help="fail unless the round ran under this policy")
    group.add_argument(
        "--max-age", type=whole_number(1, 10**8), metavar="MINUTES", help="fail if it was signed earlier"
    )


def asks_for_signature(options: Namespace) -> bool:
    """No demand is ever passed over, since a deploy job would take the silence for a yes."""
    narrowed = options.allow_override or options.policy is not None or options.max_age is not None
    if options.approved is None and (narrowed or (options.key and options.repo is not None)):
        raise Refusal("bad_options", "With --key, --allow-override, --policy, --max-age and --repo need --approved.")
    if options.approved is None and not options.key:
        return False
    if options.file is None or not options.key or options.checkpoint:
        raise Refusal("bad_options", "A signature is checked by `verify FILE --key PEM`, without --checkpoint.")
    return True


def check_signed(options: Namespace) -> tuple[list[Problem], list[str]]:
    keys = [key for given in options.key for key in _keys(given)]
    try:
        data = sys.stdin.buffer.read() if options.file == "-" else Path(options.file).read_bytes()
        if is_archive(data) and options.approved is not None:
            raise Refusal("not_approved", "An audit pack approves no commit. Give a round's signed verdict.")
        if is_archive(data):
            problems, signer, title = check_archive(data, keys)
            return problems, [f"The audit pack verifies, signed by the key {signer[:16]}.", title]
        opened = [envelope.opened(keys) for envelope in read_envelopes(decode(data))]
        said = [(read_statement(statement), signer) for statement, signer in opened]
    except OSError as error:
        return [Problem("unreadable_file", f"{options.file} cannot be read: {error.strerror}.")], []
    except Refusal as refusal:
        return [Problem(refusal.code, f"{options.file}: {refusal}")], []
    lines = [line for one, signer in said for line in _in_words(one, signer)]
    verdicts = [one for one, _ in said if isinstance(one, SignedVerdict)]
    if options.approved is None:
        hint = "Only the signature was checked. To demand an approval, add --approved COMMIT."
        return [], [*lines, hint] if verdicts else lines
    if len(verdicts) != 1:
        return [Problem("not_approved", f"{options.file} must hold one verdict, and holds {len(verdicts)}.")], []
    age = options.max_age and timedelta(minutes=options.max_age)
    demand = Demand(options.approved, options.allow_override, options.repo, options.policy, age)
    return list(demand.unmet_by(verdicts[0], datetime.now(UTC))), lines


def _in_words(said: SignedVerdict | SignedCheckpoint, signer: str) -> list[str]:
    signed = f"at {in_utc(said.signed_at)} by the key {signer[:16]}"
    if isinstance(said, SignedCheckpoint):
        return [f"Checkpoint {said.mark}, signed {signed}."]
    outcome = "Approved" if said.outcome == Outcome.APPROVED else f"NO APPROVAL ({said.outcome.replace('_', ' ')})"
    what = f"commit {said.head}" if said.is_commit else f"the diff or document {said.head}"
    base = f", against {said.base[:12]}" if said.is_commit and said.base else ""
    return [
        f"{outcome}: {what} of {said.repository}{base}. {said.why}",
        f"Round {said.round}, under the policy {said.policy}, signed {signed}.",
    ]


def _keys(given: str) -> list[Ed25519PublicKey]:
    is_text = "-----BEGIN " in given or not given
    try:
        return read_public_keys(given if is_text else read_named(given))
    except Refusal as refusal:
        raise Refusal(refusal.code, f"--key{'' if is_text else f' {given}'}: {refusal}") from None


def _commit(text: str) -> str:
    """A whole id, since a commit can be made to begin like another."""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text.strip().lower()):
        raise ArgumentTypeError(f"'{text}' is not a whole commit id, as `git rev-parse HEAD` prints")
    return text.strip().lower()
