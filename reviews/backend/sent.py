"""A review for a client, whose commits come with its request."""

from dataclasses import replace
from functools import partial

from reviews.access import Access, require
from reviews.actions.forge import forge
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import GivenReport, Request
from reviews.backend.branches import recalled
from reviews.backend.for_clients import SentChange, SentRequest
from reviews.backend.lookup import acting, chosen_repository
from reviews.backend.opening import as_its_pull_request
from reviews.backend.shapes import Document
from reviews.config import load_config
from reviews.models import Repository
from reviews.policies import named_policy
from reviews.queries.rounds.checkouts import sent_path
from reviews.queries.rounds.record import record_document
from reviews.reviewers.dispatch import read_reply
from reviews.rules.vocabulary import ArtifactKind
from reviews.sources import bundles
from reviews.sources.bundles import Bundle, Holdings
from reviews.sources.change import Change, diff_change, document_change
from reviews.sources.checkout import git_change
from reviews.sources.git import Git


def holdings(repo: str | None) -> Holdings:
    return bundles.holdings(sent_path(_repository(repo)), load_config().limits.bundle_bytes)


def receive(repo: str | None, bundle: Bundle) -> None:
    _unpack(_repository(repo), bundle)


def review(repo: str | None, sent: SentChange, asked: SentRequest) -> Document:
    repository, limits = _repository(repo), load_config().limits
    request = Request(
        **asked.model_dump(exclude={"reports", "labels", "author_family"}),
        policy=named_policy(asked.named_policy) if asked.named_policy else None,
        reports=[GivenReport(name, read_reply(raw, limits)) for name, raw in asked.reports],
    )
    if sent.kind is ArtifactKind.PULL_REQUEST:
        return record_document(forge().prepare(acting(), repository, sent.name, request, asked.author_family)())
    change = _change(repository, sent)
    change = replace(change, labels=asked.labels, author_family=asked.author_family or change.author_family)
    ask = as_its_pull_request(acting(), repository, change, request)
    round = (ask or partial(open_round, acting(), repository, change, recalled(repository, change, request)))()
    return record_document(round)


def _repository(repo: str | None) -> Repository:
    repository = chosen_repository(repo)
    require(acting(), repository, Access.REVIEWER)
    return repository


def _unpack(repository: Repository, bundle: Bundle) -> Git:
    return bundles.unpack(sent_path(repository), bundle, load_config().limits.bundle_bytes)


def _change(repository: Repository, sent: SentChange) -> Change:
    """The server works the diff out for itself, from the commits."""
    limits = load_config().limits
    if sent.kind is ArtifactKind.DIFF:
        return diff_change(sent.text, limits)
    if sent.kind is ArtifactKind.DOCUMENT:
        return document_change(sent.name, sent.text, limits)
    assert sent.bundle
    git, head = _unpack(repository, sent.bundle), sent.bundle.commits[0]
    target = sent.bundle.commits[1] if len(sent.bundle.commits) > 1 else git.empty_tree()
    branch = sent.name if sent.kind is ArtifactKind.BRANCH else ""
    if not (branch or sent.base_is_guess) and len(sent.bundle.commits) > 1:
        # A CI job often checks a commit out without its branch's name.
        within = ("for-each-ref", "--format=%(refname:lstrip=2)", "--merged", head, "--no-merged", target, "refs/heads")
        branch = found[0] if len(found := git.text(*within).split()) == 1 else ""
    kind = ArtifactKind.BRANCH if branch else ArtifactKind.COMMIT
    change = git_change(git, limits, target=target, head=head, kind=kind, name=branch or head)
    # The ledger asks git whether a branch is still there, and whether it was merged.
    for name, commit in ((branch, head), (sent.default_branch, target)):
        if name:
            git.attempt("update-ref", f"refs/heads/{name}", commit)
    return replace(change, named_base=sent.named_base, base_is_guess=sent.base_is_guess, warnings=sent.warnings)
