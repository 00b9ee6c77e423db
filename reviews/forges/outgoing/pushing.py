"""Pushing a fixer's commits. The round queues the push under its lock, and makes it once the lock is let go."""

from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from reviews.errors import Conflict, Refusal
from reviews.forges.clients import client
from reviews.forges.fetching import mirror_of
from reviews.forges.outgoing.outbox import Kind, State, queue, reschedule
from reviews.forges.queries import live_link, pending_pushes, pull_number
from reviews.models import GitHubDelivery, Round
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.rounds.jobs import fix_ref
from reviews.rules.vocabulary import RoundState
from reviews.sources.git import Git

# The round stays open for this long. Then it closes without the commits, which stay in the mirror.
_PATIENCE = timedelta(minutes=20)


def push_objection(round: Round, git: Git, head: str) -> str | None:
    """Empty once the commits are on the branch, None while the push is still to be made."""
    number = pull_number(round.artifact)
    if git.find_commit(f"refs/pull/{number}/head") == head:
        return ""  # a bot pushed them itself
    try:
        link = live_link(round.repository)
    except Conflict:
        return "the repository is in shadow mode, which pushes nothing."
    push = round.github_deliveries.filter(kind=Kind.PUSH, subject=head).first()
    push = push or queue(link, Kind.PUSH, head, round, number)
    return None if push.state == State.PENDING else "" if push.state == State.SENT else push.note


def next_push(round: Round) -> datetime | None:
    return pending_pushes(round).aggregate(due=Max("due_at"))["due"] if pull_number(round.artifact) else None


def push_due(round: Round) -> bool:
    """Whether a push was tried. The lease makes it harmless for two workers to do this at once."""
    push = pull_number(round.artifact) and pending_pushes(round).filter(due_at__lte=timezone.now()).first()
    if not push:
        return False
    git = round_git(round)
    if round.state != RoundState.RUNNING:
        push.state = State.SUPERSEDED
    elif git and git.find_commit(push.subject):
        _try(round, push)
    else:
        return False
    push.save()
    return True


def _try(round: Round, push: GitHubDelivery) -> None:
    push.tries, push.tried_at = push.tries + 1, timezone.now()
    try:
        push.state, push.note = State.SENT, _push(round, push)
    except Refusal as refusal:
        reschedule(push, refusal)
        if push.due_at > push.created_at + _PATIENCE:
            push.state = State.FAILED
        if push.state == State.FAILED:
            push.note += f" They are kept in the ledger's mirror, as {fix_ref(round)}."


def _push(round: Round, push: GitHubDelivery) -> str:
    link = live_link(round.repository)
    remote = client(link)
    pull = remote.pull(push.pull_request or 0)
    if pull.from_fork:
        raise Conflict("fork_branch", "the branch is in a fork, where the ledger does not push.")
    if not pull.is_open or pull.branch == pull.default_branch:
        raise Conflict("not_pushable", f"{pull.branch} is the default branch, or its pull request is closed.")
    mirror_of(link, remote).push(pull.branch, round.revision.head, push.subject)
    return f"Pushed {push.subject[:10]} to {pull.branch}."
