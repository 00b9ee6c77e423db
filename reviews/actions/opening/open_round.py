"""Asking for a round: the answer is a new one, a retry, or the one that the same inputs opened before."""

from dataclasses import replace

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, journalled, required_reason
from reviews.actions.opening import admission
from reviews.actions.opening.placement import place, tickets_claimed
from reviews.actions.opening.request import Request, staffed_policy
from reviews.actions.opening.retry import open_retry, worth_retrying
from reviews.actions.opening.store_round import Asked, store_round
from reviews.actions.pipeline import packets
from reviews.actions.pipeline.artifacts import move_head
from reviews.actions.pipeline.cancel import cancel
from reviews.actions.tickets import revise_ticket
from reviews.config import Config, load_config
from reviews.errors import Conflict, Refusal
from reviews.models import Artifact, Grant, Repository, Round, Ticket, TicketText
from reviews.queries.lookup import active_generation, find_ticket, ticket_text
from reviews.queries.seats.history import counting, newest_round_id
from reviews.rules.changes.files import describe
from reviews.rules.deciding.intake import names_revision
from reviews.rules.vocabulary import Outcome, RoundState
from reviews.sources.change import Change
from reviews.sources.checkout import git_change


def open_round(actor: Actor, repository: Repository, change: Change, request: Request) -> Round:
    """A refusal writes nothing."""
    require(actor, repository, Access.REVIEWER)
    config = load_config()
    policy = staffed_policy(repository, request, config)
    diffs = admission.changed_files(change, config.limits)
    claimed = tickets_claimed(repository, change, request.ticket)
    for given in request.reports:
        if given.reply.report and (named := given.reply.report.revision) and not names_revision(named, change.head):
            raise Refusal(
                "wrong_revision", f"The report '{given.name}' is for revision {named}, not for {change.head[:12]}."
            )
    with journalled(repository, actor, "open_round") as journal:
        artifact = place(journal, change, request, claimed)
        if whole := _with_earlier_commits(artifact, change, config):
            change, diffs = whole, admission.changed_files(whole, config.limits)
        texts = _ticket_texts(journal, artifact.seat.ticket, request, claimed)
        asked = Asked(
            change=change,
            diffs=diffs,
            files=[describe(file, config.files) for file in diffs],
            request=request,
            policy=policy,
            config=config,
            artifact=artifact,
            generation=active_generation(artifact.seat),
            texts=texts,
            criteria=packets.criteria_of(texts, change),
            size_waiver=_size_waiver(journal, artifact, request),
        )
        return _round_for(journal, asked)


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


def _ticket_texts(journal: Journal, ticket: Ticket, request: Request, claimed: list[int]) -> list[TicketText]:
    others = [find_ticket(journal.repository, number) for number in claimed if number != ticket.number]
    return [revise_ticket(journal, ticket, criteria=request.criteria), *map(ticket_text, others)]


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
        if round.revision.head != asked.change.head:
            return None
        if round.inputs == asked.inputs:
            # An old approval must not come back over what a later round found.
            return None if objected and (round.outcome == Outcome.APPROVED or round.overrides.exists()) else round
        objected = objected or round.outcome != Outcome.APPROVED
    return None
