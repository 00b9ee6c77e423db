"""Merging a pull request at exactly its reviewed head."""

from reviews.access import Access, Actor, require
from reviews.actions.decisions.verdicts import refuse_overtaken
from reviews.actions.journal import on_round
from reviews.errors import Conflict
from reviews.forges.github.incoming.endings import note_ended
from reviews.forges.github.outgoing.outbox import Kind, State, queue
from reviews.forges.github.outgoing.sending import Sent
from reviews.forges.github.queries import live_link, pull_number
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.errors import GitHubError, Unavailable
from reviews.forges.github.remote.pulls import ci_state, get_pull
from reviews.forges.github.remote.shapes import Pull
from reviews.models import Artifact, GitHubDelivery, GitHubOrder, Round
from reviews.queries.rounds.record import round_record, rounds
from reviews.rules.text import clean
from reviews.rules.vocabulary import CiState, Surface

_TRIES_WHILE_BLOCKED = 3  # GitHub takes a moment to count the status that was just sent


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


def send_merge(github: GitHub, delivery: GitHubDelivery) -> Sent:
    round = rounds().get(pk=delivery.round_id or 0)
    head, order = round.revision.head, round.github_orders.filter(finding=None).order_by("id").last()
    pull = get_pull(github, delivery.pull_request or 0)
    # After a crash or a 502, an earlier try may have merged it.
    if not (pull.merged_at and pull.head_sha == head):
        _refuse_unless_passing(round)
        _refuse_unless_ready(delivery, pull)
        if not order:
            _refuse_unless_current(github, round, pull)
        github.write("PUT", f"pulls/{pull.number}/merge", sha=head, merge_method=github.settings.merge_method)
        pull = get_pull(github, pull.number)
        if not pull.merged_at:
            raise Unavailable("GitHub accepted the merge, and does not show it yet.")
    note_ended(delivery.link, github, pull)
    word = f"on the word of {order.actor}" if order else "automatically"
    return Sent(f"Merged {head[:10]} {word}. {_delete_branch(github, pull)}", pull.html_url)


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
        raise Unavailable("GitHub has not yet worked out whether it can be merged.")
    # An administrator's token would be let through, so the ledger does not ask.
    if pull.mergeable_state in ("blocked", "behind"):
        message = f"Not merged: the protection of {pull.base_branch} forbids it (GitHub says: {pull.mergeable_state})."
        raise Unavailable(message) if delivery.tries < _TRIES_WHILE_BLOCKED else Conflict("branch_protected", message)


def _refuse_unless_current(github: GitHub, round: Round, pull: Pull) -> None:
    if github.get(f"git/ref/heads/{pull.base_branch}")["object"]["sha"] != round.revision.base:
        raise Conflict("behind_base", f"Not merged: the branch is behind {pull.base_branch}. Update it.")
    ci = CiState.PASSING if round.opening.ci_confirmation else ci_state(github, round.revision.head)
    if ci is CiState.PENDING:
        raise Unavailable("The merge waits for CI.", wait=30)
    if ci not in (CiState.PASSING, CiState.NONE):
        raise Conflict("ci_not_passing", f"Not merged: CI is {ci}.")


def _delete_branch(github: GitHub, pull: Pull) -> str:
    if pull.from_fork:
        return "Its branch is a fork's, and was left alone."
    ref = github.find(f"git/ref/heads/{pull.branch}")
    if ref and (pull.branch == pull.default_branch or ref["object"]["sha"] != pull.head_sha):
        return f"{pull.branch} was kept: it is the default branch, or has newer commits."
    if ref and (stacked := github.get("pulls", base=pull.branch, state="open", per_page=1)):
        return f"{pull.branch} was kept: deleting it would close #{stacked[0]['number']}, which is based on it."
    said = ""
    try:
        if ref:
            github.write("DELETE", f"git/refs/heads/{pull.branch}")
    except GitHubError as error:
        said = f" {error.message}"  # GitHub's own deletion of merged branches may have been first
    if ref and github.find(f"git/ref/heads/{pull.branch}"):
        return f"{pull.branch} could not be deleted.{said}"
    return f"{pull.branch} is deleted."
