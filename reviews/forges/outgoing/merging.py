"""Merging a pull request at exactly its reviewed head."""

from reviews.access import Access, Actor, require
from reviews.actions.decisions.verdicts import refuse_overtaken
from reviews.actions.journal import on_round
from reviews.errors import Conflict
from reviews.forges.errors import ForgeError, Unavailable
from reviews.forges.incoming.endings import note_ended
from reviews.forges.outgoing.outbox import Kind, State, queue
from reviews.forges.outgoing.sending import Sent
from reviews.forges.queries import live_link, pull_number
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.models import Artifact, GitHubDelivery, GitHubOrder, Round
from reviews.queries.rounds.record import round_record, rounds
from reviews.rules.text import clean
from reviews.rules.vocabulary import CiState, Surface

_TRIES_WHILE_BLOCKED = 3  # the forge takes a moment to count the status that was just sent


def order_merge(actor: Actor, round: Round, reason: str = "") -> GitHubDelivery:
    require(actor, round.repository, Access.LEAD, person=True)
    if not (number := pull_number(round.artifact)):
        raise Conflict("not_a_pull_request", f"Round {round.pk} is not on a pull request.")
    link = live_link(round.repository)
    with on_round(round, actor, "order_merge") as journal:
        round.artifact.refresh_from_db(fields=["state"])
        if round.artifact.state != Artifact.State.OPEN:
            raise Conflict("pull_request_closed", f"{round.artifact.name} is {round.artifact.state} already.")
        _refuse_unless_passing(round)
        journal.add(GitHubOrder(round=round, actor=actor.name, reason=clean(reason.strip())))
        return queue(link, Kind.MERGE, str(round.pk), round, number)


def send_merge(remote: Remote, delivery: GitHubDelivery) -> Sent:
    round = rounds().get(pk=delivery.round_id or 0)
    head, order = round.revision.head, round.github_orders.filter(finding=None).order_by("id").last()
    pull = remote.pull(delivery.pull_request or 0)
    # After a crash or a 502, an earlier try may have merged it.
    if not (pull.merged_at and pull.head_sha == head):
        _refuse_unless_passing(round)
        _refuse_unless_ready(delivery, pull)
        if not order:
            _refuse_unless_current(remote, round, pull)
        remote.merge(pull.number, head)
        pull = remote.pull(pull.number)
        if not pull.merged_at:
            raise Unavailable(f"{remote.name} accepted the merge, and does not show it yet.")
    note_ended(delivery.link, remote, pull)
    word = f"on the word of {order.actor}" if order else "automatically"
    return Sent(f"Merged {head[:10]} {word}. {_delete_branch(remote, pull)}", pull.html_url)


def _refuse_unless_passing(round: Round) -> None:
    refuse_overtaken(round, "be merged")
    record = round_record(round)
    if record.surface is not Surface.REVIEW:
        raise Conflict("not_approved", f"Round {round.pk} reviewed the {record.surface}, not the code.")
    if not record.passes:
        raise Conflict("not_approved", f"Round {round.pk} is {record.outcome}. Only an approval or an override merges.")


def _refuse_unless_ready(delivery: GitHubDelivery, pull: Pull) -> None:
    reviewed_against = delivery.link.pulls.filter(number=pull.number).values_list("base_branch", flat=True).first()
    if reviewed_against != pull.base_branch:
        raise Conflict("stale", f"Not merged: its base is now {pull.base_branch}, which it was not reviewed against.")
    earlier = delivery.link.deliveries.filter(round=delivery.round_id, kind__in=[Kind.STATUS, Kind.VERDICT])
    if earlier.filter(state=State.PENDING).exists():
        raise Unavailable("The merge waits for the verdict and its status to be published.")
    if pull.is_open and pull.mergeable_state == "unknown":
        raise Unavailable(f"{delivery.link.forge} has not yet worked out whether it can be merged.")
    # An administrator's token would be let through, so the ledger does not ask.
    if pull.mergeable_state in ("blocked", "behind"):
        message = f"Not merged: the protection of {pull.base_branch} forbids it (its state is {pull.mergeable_state})."
        raise Unavailable(message) if delivery.tries < _TRIES_WHILE_BLOCKED else Conflict("branch_protected", message)


def _refuse_unless_current(remote: Remote, round: Round, pull: Pull) -> None:
    if remote.branch_tip(pull.base_branch) != round.revision.base:
        raise Conflict("behind_base", f"Not merged: the branch is behind {pull.base_branch}. Update it.")
    ci = CiState.PASSING if round.opening.ci_confirmation else remote.ci_state(round.revision.head)
    if ci is CiState.PENDING:
        raise Unavailable("The merge waits for CI.", wait=30)
    if ci not in (CiState.PASSING, CiState.NONE):
        raise Conflict("ci_not_passing", f"Not merged: CI is {ci}.")


def _delete_branch(remote: Remote, pull: Pull) -> str:
    if pull.from_fork:
        return "Its branch is a fork's, and was left alone."
    tip = remote.branch_tip(pull.branch)
    if tip and (pull.branch == pull.default_branch or tip != pull.head_sha):
        return f"{pull.branch} was kept: it is the default branch, or has newer commits."
    if tip and (stacked := remote.pull_based_on(pull.branch)):
        return f"{pull.branch} was kept: deleting it would close #{stacked}, which is based on it."
    said = ""
    try:
        if tip:
            remote.delete_branch(pull.branch)
    except ForgeError as error:
        said = f" {error.message}"  # the forge's own deletion of merged branches may have been first
    if tip and remote.branch_tip(pull.branch):
        return f"{pull.branch} could not be deleted.{said}"
    return f"{pull.branch} is deleted."
