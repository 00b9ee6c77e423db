"""What somebody asks for when they open a round."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reviews.config import Config
from reviews.errors import Refusal, TooLarge
from reviews.models import Repository
from reviews.policies import named_policy
from reviews.reviewers.job import Reply
from reviews.rules.changes.files import ChangedFile, paths_of
from reviews.rules.deciding.roster import risk_of
from reviews.rules.policy.agents import Agent
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.policy.staffing import staff, with_review_bots
from reviews.rules.text import digest
from reviews.rules.vocabulary import IMPORTED, Role, Surface


@dataclass(frozen=True)
class GivenReport:
    """A finished report that takes part as a reviewer."""

    name: str
    reply: Reply


@dataclass(frozen=True)
class Request:
    ticket: int | None = None
    surface: Surface = Surface.REVIEW
    policy: Policy | None = None  # None for the repository's own
    model: str | None = None
    agent: Agent | None = None
    criteria: list[str] | None = None
    spec: str = ""  # the whole text that the criteria were taken from
    handback: str = ""  # the author's account of the work
    threshold: int | None = None
    reports: list[GivenReport] = field(default_factory=list)
    again: bool = False
    confirm_ci: str = ""  # a person's reason for letting CI pass
    waive_size: str = ""  # a lead's reason for reviewing too many files


def chosen_policy(repository: Repository, request: Request, config: Config) -> Policy:
    policy = request.policy or named_policy(repository.policy or config.policy)
    if own := policy.surfaces.get(request.surface):
        policy = named_policy(own)
    if policy.name == IMPORTED:
        raise Refusal("bad_policy", f"The name '{IMPORTED}' marks imported rounds. Give the policy another.")
    if request.threshold is None:
        return policy
    if not policy.scoring.enabled:
        raise Refusal("no_scoring", f"The policy '{policy.name}' scores no findings, so it has no threshold to set.")
    return policy.model_copy(update={"scoring": policy.scoring.model_copy(update={"threshold": request.threshold})})


def staffed_policy(
    repository: Repository,
    request: Request,
    config: Config,
    files: Sequence[ChangedFile] = (),
    review_bots: Sequence[str] = (),
) -> Policy:
    """The copy that a round on these files runs under. `review_bots` are those that a forge started by itself."""
    policy = chosen_policy(repository, request, config)
    for_risk = policy.tiers.models.get(risk_of(policy.tiers, list(files))[0]) if policy.tiers.enabled else None
    check = policy.check or config.repository(repository.name).check
    agent = request.agent or (None if request.model else policy.agent)
    model = None if agent else request.model or for_risk or policy.model
    policy = policy.model_copy(update={"model": model, "agent": agent, "check": check})
    # The same report twice is one reviewer, or it would agree with itself.
    names = {digest(report.reply.raw): report.name for report in request.reports}
    given = [Reviewer(name=name[:100], file=key) for key, name in sorted(names.items(), key=lambda item: item[::-1])]
    policy = staff(policy, default_model=config.model, given=given, paths=paths_of(list(files)))
    if sum(reviewer.role is not Role.CHECK for reviewer in policy.reviewers) > config.limits.reviewers:
        raise TooLarge("The number of reviewers", "reviewers", config.limits.reviewers)
    return with_review_bots(policy, review_bots) if policy.tiers.enabled else policy
