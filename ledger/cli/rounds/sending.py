"""`review` against a server: the change goes there, with the commits that it lacks."""

from argparse import Namespace
from typing import Any

from ledger.cli import backend
from ledger.cli.changes import names_pull_request, read_change
from reviews.backend.for_clients import SentChange, SentRequest
from reviews.backend.shapes import Document
from reviews.config import typed_path
from reviews.errors import Refusal
from reviews.rules.vocabulary import ArtifactKind, RoundState
from reviews.sources.bundles import pack
from reviews.sources.checkout import Checkout, default_branch


def review(options: Namespace, asked: dict[str, Any]) -> Document:
    if asked.pop("model") or asked.pop("agent"):
        raise Refusal("bad_options", "A server's policies choose its models. Leave out --model and --agent.")
    reports = [(name, reply.raw) for name, reply in asked["reports"]]
    request = SentRequest(**asked | {"reports": reports}, labels=options.label, author_family=options.author_family)
    record = backend.sent.review(options.repo, _sent(options), request)
    if options.accept and record["state"] == RoundState.TRIAGE:
        return backend.rounds.decide(record["id"], {})
    return record


def _sent(options: Namespace) -> SentChange:
    if names_pull_request(options):
        return SentChange(kind=ArtifactKind.PULL_REQUEST, name=options.path.strip())
    if (server := backend.remote()) and (path := typed_path(options.path)).exists():
        server.folder = path if path.is_dir() else path.parent
    change, _ = read_change(options)
    if not change.git:
        return SentChange(kind=change.kind, name=change.name, text=change.documents.get(change.name, change.diff))
    return SentChange(
        kind=change.kind,
        name=change.name,
        bundle=pack(change.git, [change.head, change.target], backend.sent.holdings(options.repo)),
        default_branch="" if change.named_base else default_branch(change.git)[0],
        named_base=change.named_base,
        base_is_guess=change.base_is_guess,
        warnings=change.warnings,
    )


def send_commit(repo: str | None, checkout: Checkout, named: str) -> str:
    """Gives its id. A name that is not known here is left for the server to find."""
    if not (commit := checkout.work.find_commit(named or "HEAD")):
        return named
    backend.sent.receive(repo, pack(checkout.work, [commit], backend.sent.holdings(repo)))
    return commit
