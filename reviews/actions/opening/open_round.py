"""Asking for a round: the answer is a new one, a retry, or the one that the same inputs opened before."""

from dataclasses import replace

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, journalled, required_reason
from reviews.actions.opening.asked import Asked, examine
from reviews.actions.opening.claims import key_of_branch, ticket_referred_to, tickets_claimed
from reviews.actions.opening.placement import place
from reviews.actions.opening.request import Request, staffed_policy
from reviews.actions.opening.retry import open_retry, worth_retrying
from reviews.actions.opening.store_round import store_round
from reviews.actions.pipeline import packets
from reviews.actions.pipeline.artifacts import move_head
from reviews.actions.pipeline.cancel import cancel
from reviews.actions.tickets import locked_ticket, revise_ticket
from reviews.config import Config, load_config
from reviews.errors import Conflict, Refusal
from reviews.models import Artifact, Grant, Repository, Round, Ticket, TicketText
from reviews.queries.lookup import active_generation, find_ticket, ticket_text
from reviews.queries.seats.history import counting, newest_round_id
from reviews.queries.seats.same_work import earlier_work
from reviews.rules.changes.interdiff import fingerprint
from reviews.rules.deciding.intake import names_revision
from reviews.rules.vocabulary import ArtifactKind, Outcome, RoundState
from reviews.sources.change import Change
from reviews.sources.checkout import git_change


def open_round(actor: Actor, repository: Repository, change: Change, request: Request) -> Round:
    """A refusal writes nothing."""
    require(actor, repository, Access.REVIEWER)
    config = load_config()
    examined = examine(change, config)
    policy = staffed_policy(repository, request, config, examined.files, change)
    for given in request.reports:
        if given.reply.report and (meant := given.reply.report.revision) and not names_revision(meant, change.head):
            raise Refusal(
                "wrong_revision", f"The report '{given.name}' is for revision {meant}, not for {change.head[:12]}."
            )
    with journalled(repository, actor, "open_round") as journal:
        named = locked_ticket(journal, request.ticket).number if isinstance(request.ticket, str) else request.ticket
        claimed = tickets_claimed(journal, change, named)
        referred = None if claimed else ticket_referred_to(journal, change)
        earlier = earlier_work(repository, request.surface, change, fingerprint(examined.diffs))
        continued = next((one.last.ticket.number for one in reversed(earlier) if one.goes_on_as(change)), None)
        number = named if named is not None else next(iter(claimed), None)
        key = key_of_branch(repository, change.name) if change.kind is ArtifactKind.BRANCH else None
        otherwise = continued or key or referred
        artifact = place(journal, change, request.surface, number, otherwise)
        if whole := _with_earlier_commits(artifact, change, config):
            change, examined = whole, examine(whole, config)
            policy = staffed_policy(repository, request, config, examined.files, change)
        texts = _ticket_texts(journal, artifact.seat.ticket, request, claimed, referred)
        asked = Asked(
            change=change,
            examined=examined,
            request=request,
            policy=policy,
            config=config,
            artifact=artifact,
            generation=active_generation(artifact.seat),
            texts=texts,
            criteria=packets.criteria_of(texts, "" if policy.references_only else change.description),
            size_waiver=_size_waiver(journal, artifact, request),
            earlier=[one for one in earlier if not _is_apart(one.artifact, artifact)],
        )
        return _round_for(journal, asked)


def _is_apart(other: Artifact, artifact: Artifact) -> bool:
    """Two pull requests that are open on one ticket each have their own audit and cap."""
    side_by_side = other.seat_id == artifact.seat_id and other.kind == ArtifactKind.PULL_REQUEST
    return other.pk == artifact.pk or (side_by_side and other.state == Artifact.State.OPEN)


def _with_earlier_commits(artifact: Artifact, change: Change, config: Config) -> Change | None:
    """A fix on the default branch continues its ticket's change: alone, it would hide what it was to mend."""
    earlier = counting(artifact.rounds.all()) if change.base_is_guess else []
    if not (earlier and change.git):
        return None
    last = earlier[-1].revision
    continues = earlier[-1].outcome != Outcome.APPROVED or last.head == change.head
    if not continues or last.base == change.base or not change.git.is_ancestor(last.head, change.head):
        return None
    try:
        whole = git_change(
            change.git, config.limits, target=last.base, head=change.head, kind=change.kind, name=change.name
        )
    except Refusal:
        return None
    return replace(change, base=whole.base, diff=whole.diff, commits=whole.commits, authors=whole.authors)


def _ticket_texts(
    journal: Journal, ticket: Ticket, request: Request, claimed: list[int], referred: int | None
) -> list[TicketText]:
    """A ticket that is only referred to serves where the change's own has no text."""
    own = revise_ticket(journal, ticket, criteria=request.criteria)
    numbers = claimed or ([referred] if referred and not (own.criteria or own.body) else [])
    return [own, *(ticket_text(find_ticket(journal.repository, n)) for n in numbers if n != ticket.number)]


def _size_waiver(journal: Journal, artifact: Artifact, request: Request) -> str:
    actor, waivers = journal.actor, artifact.grants.filter(kind=Grant.Kind.SIZE)
    if request.waive_size:
        require(actor, journal.repository, Access.LEAD, person=True)
        said = {"actor": actor.name, "reason": required_reason(request.waive_size, "Waiving the size limit")}
        if not waivers.filter(**said).exists():
            after = newest_round_id(artifact.seat)
            journal.add(Grant(artifact=artifact, kind=Grant.Kind.SIZE, after_round=after, **said))
    grant = waivers.order_by("id").last()
    return f"{grant.actor} waived the limit on files: {grant.reason}" if grant else ""


def _round_for(journal: Journal, asked: Asked) -> Round:
    artifact, head = asked.artifact, asked.change.head
    move_head(journal, artifact, head)
    newest = artifact.rounds.order_by("id").last()
    if newest and not asked.request.again and (same := _same_round(asked)):
        return open_retry(journal, same) if not newest.is_live and worth_retrying(same) else same
    if newest and newest.state == RoundState.RUNNING:
        raise Conflict(
            "round_running", f"Round {newest.pk} is still running on {artifact.name}. Wait for it, or cancel it."
        )
    if newest and newest.is_live:
        cancel(journal, newest, "A new round overtook its batch, which is carried into that round.")
    return store_round(journal, asked)


def _same_round(asked: Asked) -> Round | None:
    """Only among the rounds since the head last moved, which nothing has overtaken."""
    valid = asked.artifact.rounds.exclude(state__in=[RoundState.VOID, RoundState.CANCELLED])
    objected = False
    for round in valid.select_related("revision").order_by("-id"):
        if round.revision.head != asked.change.head or round.undermined_at:
            return None
        if round.inputs == asked.inputs:
            # An old approval must not come back over what a later round found.
            return None if objected and (round.outcome == Outcome.APPROVED or round.overrides.exists()) else round
        objected = objected or round.outcome != Outcome.APPROVED
    return None
