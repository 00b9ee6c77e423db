"""What somebody asks for when they open a round."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from reviews.config import Config
from reviews.errors import Refusal, TooLarge
from reviews.policies import named_policy
from reviews.reviewers.commands.linters.tools import tool_reviewers
from reviews.reviewers.job import Reply
from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import ChangedFile, paths_of
from reviews.rules.deciding.roster import risk_of
from reviews.rules.policy.agents import Agent
from reviews.rules.policy.policy import SETTINGS_FILE, Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.policy.staffing import staff, with_path_briefs, with_review_bots, with_reviewers
from reviews.rules.text import digest
from reviews.rules.vocabulary import IMPORTED, Role, Surface
from reviews.sources.change import Change
from reviews.team_settings import settings_at, with_additions


class Repository(Protocol):
    """A preview has no database, and so no row."""

    @property
    def name(self) -> str: ...

    @property
    def policy(self) -> str: ...


@dataclass(frozen=True)
class GivenReport:
    """A finished report that takes part as a reviewer."""

    name: str
    reply: Reply


@dataclass(frozen=True)
class Request:
    ticket: int | str | None = None  # its number, or its key in a tracker
    surface: Surface = Surface.REVIEW
    policy: Policy | None = None  # None for the repository's own
    named_policy: str = ""  # its name or file as the command line gave it, for the seat to remember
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


def chosen_policy(repository: Repository, request: Request, config: Config, change: Change | None = None) -> Policy:
    chosen = request.policy or (named_policy(repository.policy) if repository.policy else None)
    settings = _team_settings(change, config) if change else None
    policy = chosen or settings or named_policy(config.policy)
    if own := policy.surfaces.get(request.surface):
        policy = named_policy(own)
    policy = with_additions(policy, settings) if settings else policy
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
    change: Change | None = None,
) -> Policy:
    """The copy that a round on these files runs under."""
    policy = chosen_policy(repository, request, config, change)
    for_risk = policy.tiers.models.get(risk_of(policy.tiers, list(files))[0]) if policy.tiers.enabled else None
    check = policy.check or config.repository(repository.name).check
    agent = request.agent or (None if request.model else policy.agent)
    model = None if agent else request.model or for_risk or policy.model
    in_force = [entry for entry in policy.ignore if not entry.until or date.today() <= entry.until]
    policy = policy.model_copy(update={"model": model, "agent": agent, "check": check, "ignore": in_force})
    # The same report twice is one reviewer, or it would agree with itself.
    names = {digest(report.reply.raw): report.name for report in request.reports}
    given = [Reviewer(name=name[:100], file=key) for key, name in sorted(names.items(), key=lambda item: item[::-1])]
    policy = staff(policy, default_model=config.model, given=given, paths=paths_of(list(files)))
    tools = tool_reviewers(policy.tools, files) if not change or change.git else []
    policy = with_path_briefs(with_reviewers(policy, tools), paths_of(list(files)))
    if sum(reviewer.role is not Role.CHECK for reviewer in policy.reviewers) > config.limits.reviewers:
        raise TooLarge("The number of reviewers", "reviewers", config.limits.reviewers)
    return with_review_bots(policy, change.review_bots) if change and policy.tiers.enabled else policy


def _team_settings(change: Change, config: Config) -> Policy | None:
    """From the tip of the branch that is merged into, so that an old branch is not held to old settings."""
    try:
        return settings_at(change.git, change.target or change.base, config.policy)
    except Refusal as refusal:
        # The change that mends the file has to be reviewed somehow.
        if f"b/{SETTINGS_FILE}\n" in change.diff and len(parse_diff(change.diff)) == 1:
            return None
        fault = refusal.message if refusal.message.endswith((".", "?")) else f"{refusal.message}."
        raise Refusal(refusal.code, f"On the base, {fault} Mend it in a change of its own.") from None
