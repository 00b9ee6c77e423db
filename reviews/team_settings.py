"""A repository's own `.review-ledger.toml`. It is read from the base, and can name no command and no address."""

from typing import Any

from reviews.config import parse_toml
from reviews.errors import Refusal
from reviews.policies import extended
from reviews.reviewers.commands.linters.tools import tool_named
from reviews.rules.policy.policy import SETTINGS_FILE, Policy
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity
from reviews.sources.git import Git

_ADDED_TO_ANY_POLICY = ("tools", "ignore", "paths")
_OPERATORS_OWN = {"check", "checks", "agent", "command", "env", "base_url", "api_key_env"}


def settings_at(git: Git | None, revision: str, default: str) -> Policy | None:
    """None where there is no such file. `default` is the policy that it extends, unless it names one."""
    data = git.read_files(revision, [SETTINGS_FILE]).get(SETTINGS_FILE) if git and revision else None
    return None if data is None else read_settings(data, default)


def read_settings(data: bytes, default: str) -> Policy:
    table = parse_toml(data, SETTINGS_FILE, "bad_policy")
    reviewers = table["reviewers"] if isinstance(table.get("reviewers"), list) else []
    for key in (key for one in (table, *reviewers) if isinstance(one, dict) for key in one if key in _OPERATORS_OWN):
        raise Refusal(
            "bad_policy",
            f"{SETTINGS_FILE} cannot have '{key}': a repository's file names no command, key or address. "
            "Put it in a policy in the data folder, and extend that.",
        )
    policy = extended(table, SETTINGS_FILE, default)
    return policy.model_copy(update={"tools": [tool_named(name).name for name in policy.tools]})


def with_additions(policy: Policy, settings: Policy) -> Policy:
    """Under a policy that somebody chose by name, the repository keeps its linters, exceptions and briefs."""
    lists: dict[str, list[Any]] = {key: list(getattr(policy, key)) for key in _ADDED_TO_ANY_POLICY}
    for key, entries in lists.items():
        entries += [entry for entry in getattr(settings, key) if entry not in entries]
    return policy.model_copy(update=lists)


def edited_settings(git: Git, head: str, default: str) -> Observation:
    """A change to the file is always shown. One that breaks it blocks, since it would stop every later review."""
    said: dict[str, Any] = {"path": SETTINGS_FILE, "absent_on_base": True}
    try:
        settings_at(git, head, default)
    except Refusal as refusal:
        title = "The review's settings cannot be used"
        return Observation(title=title, detail=refusal.message, severity=Severity.BLOCKER, rule="bad-settings", **said)
    title, detail = "The change edits the review's own settings", "They apply once it is merged, and not to it."
    return Observation(title=title, detail=detail, severity=Severity.NIT, rule="edited-settings", **said)
