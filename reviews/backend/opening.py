"""Opening a round and running it, or saying what it would be. A change may be given as a pull request's URL."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from reviews.access import Actor
from reviews.actions.admin.repositories import known_checkout
from reviews.actions.forge import forge
from reviews.actions.opening import admission
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.placement import existing_artifact, remembered_ticket
from reviews.actions.opening.request import GivenReport, Request, staffed_policy
from reviews.actions.opening.retry import worth_retrying
from reviews.actions.pipeline import packets
from reviews.backend import rounds
from reviews.backend.branches import pull_request_of, recalled
from reviews.backend.lookup import chosen_repository, decider, has_tables
from reviews.backend.publishing import pull_opener, read_pull
from reviews.backend.running import run_here
from reviews.backend.shapes import Document
from reviews.config import load_config
from reviews.errors import Conflict, Refusal
from reviews.models import Repository, Round, Seat
from reviews.queries.lookup import ticket_number, ticket_text
from reviews.queries.rounds.record import record_document
from reviews.queries.seats.history import counting
from reviews.queries.seats.reading import continuation
from reviews.rules.policy.policy import Policy
from reviews.rules.record.opening import Profile
from reviews.rules.vocabulary import RoundState
from reviews.sources.attributes import describe_files
from reviews.sources.change import Change
from reviews.sources.checkout import Checkout
from reviews.sources.manuscripts import manuscript_of


def review(
    repo: str | None, change: Change | str, asked: dict[str, Any], labels: list[str], family: str, *, accept: bool
) -> Document:
    """`asked` holds the fields of a `Request`, with each report as a name and a reply."""
    request = replace(Request(**asked), reports=[GivenReport(*report) for report in asked["reports"]])
    if isinstance(change, str):
        pull = read_pull(change, chosen_repository(repo) if repo else None)
        repository, change = pull.link.repository, pull.change
    else:
        repository, pull = chosen_repository(repo), None
    actor = decider(repository)
    change = replace(change, labels=[*change.labels, *labels], author_family=family or change.author_family)
    ask = pull_opener(actor, pull, change, recalled(repository, change, request)) if pull else None
    ask = ask or as_its_pull_request(actor, repository, change, request)
    ask = ask or partial(open_round, actor, repository, change, recalled(repository, change, request))
    resumed = set(repository.rounds.filter(state=RoundState.RUNNING).values_list("pk", flat=True))
    round = run_here(actor, ask)
    # A round that was left running has usually outlived its deadlines, and asking again is then a retry.
    if round.pk in resumed and worth_retrying(round):
        round = run_here(actor, ask)
    return rounds.decide(round.pk, {}) if accept and round.state == RoundState.TRIAGE else record_document(round)


def as_its_pull_request(
    actor: Actor, repository: Repository, change: Change, request: Request
) -> Callable[[], Round] | None:
    """Once a branch has a pull request, a review of the branch is one of that, so there is one series of rounds."""
    if request.ticket or not (pull := pull_request_of(repository, change)):
        return None
    if forge().fetch_newest(pull) != change.head:
        raise Conflict(
            "not_pushed",
            f"{change.name} goes on as the pull request {pull.name}, whose head is not {change.head[:10]}.",
            usage="Push it or pull it first. `review --dirty --base REF` previews what is here.",
        )
    return forge().prepare(actor, repository, pull.rounds.latest("id").opening.url, request, change.author_family)


def explain(
    checkout: Checkout | None, change: Change | str, asked: dict[str, Any], labels: list[str]
) -> tuple[Policy, Profile, str]:
    """What a round's roster would be chosen by, and why the round would be refused, if it would."""
    config, request, unstaffed = load_config(), Request(**asked), ""
    if isinstance(change, str):
        pull = read_pull(change)
        repository, change = pull.link.repository, pull.change
    else:
        known = checkout and has_tables() and known_checkout(checkout)
        repository = known or Repository(name=checkout.name if checkout else "")
    change = replace(change, labels=[*change.labels, *labels])
    request = recalled(repository, change, request) if repository.pk else request
    diffs, seat = admission.changed_files(change, config.limits), None
    files = describe_files(diffs, config.files, change.git, change.base)
    try:
        policy = staffed_policy(repository, request, config, files, change)
    except Refusal as refusal:
        if refusal.code != "unstaffed":
            raise
        policy = staffed_policy(repository, replace(request, model="openai:NAME"), config, files, change)
        unstaffed = refusal.with_usage
    if number := repository.pk and (
        ticket_number(repository, request.ticket or 0) or remembered_ticket(repository, change, request.surface)
    ):
        seat = Seat.objects.filter(
            ticket__repository=repository, ticket__number=number, surface=request.surface
        ).first()
    texts = [ticket_text(seat.ticket)] if seat else []
    profile = packets.profile_of(policy, change, files, texts, manuscript_of(change, files, policy.tiers))
    if artifact := seat and existing_artifact(seat, change):
        earlier = counting(artifact.rounds.filter(state="closed"))
        goes_on = continuation(artifact, earlier, policy, change, diffs, config)
        profile = profile.model_copy(update={"last_round": goes_on.last_round})
    return policy, profile, unstaffed
