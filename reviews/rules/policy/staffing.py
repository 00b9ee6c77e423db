"""Putting a reviewer in every place that a policy has."""

from collections.abc import Mapping, Sequence
from typing import get_args

from pydantic import ValidationError

from reviews.errors import Refusal
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Builtin, Reviewer
from reviews.rules.text import listed
from reviews.rules.vocabulary import SCANNER, ReviewerKind, Role

CHECK_NAME = "project check"
_BRIEF_WAIT = 120  # seconds


def staff(
    policy: Policy, *, default_model: str | None = None, given: Sequence[Reviewer] = (), paths: Sequence[str] = ()
) -> Policy:
    """The copy that a round on these paths runs under. Listed reviewers replace the lenses, unless it names a model."""
    reviewers = list(policy.reviewers)
    model = (
        {"agent": policy.agent} if policy.agent else {"model": name} if (name := policy.model or default_model) else {}
    )
    has_own_panel = any(not reviewer.trial for reviewer in policy.with_role(Role.REVIEWER))
    fills_lenses = bool(policy.model or policy.agent or not has_own_panel)
    verifies = policy.verification.enabled and fills_lenses
    if fills_lenses:
        lenses = _unfilled_lenses(policy)
        if model:
            regression = policy.later_rounds.regression_lens
            for lens in lenses if regression in [*lenses, *(r.lens for r in reviewers)] else [*lenses, regression]:
                reviewers.append(_model_reviewer(model, free_name(lens, reviewers), lens=lens))
        elif len(given) >= len(lenses) and set(lenses) - set(get_args(Builtin)):
            lens = lenses[0] if len(set(lenses)) == 1 else ""
            given = [reviewer.model_copy(update={"lens": lens}) for reviewer in given]
        else:
            _refuse_without_analyser(policy, lenses)
            for lens in lenses:
                reviewers.append(
                    Reviewer.model_validate({"name": free_name(lens, reviewers), "lens": lens, "builtin": lens})
                )
    for role in [*([Role.VERIFIER] if verifies else []), *policy.assessing_roles]:
        if model and all(reviewer.trial for reviewer in policy.with_role(role)):
            reviewers.append(_model_reviewer(model, free_name(role, reviewers), role=role))
    for reviewer in given:
        reviewers.append(reviewer.model_copy(update={"name": free_name(reviewer.name, reviewers)}))
    for command in _checks(policy, paths):
        name = free_name(CHECK_NAME, reviewers)
        reviewers.append(Reviewer(name=name, role=Role.CHECK, command=command, timeout=policy.check_timeout))
    staffed = policy.model_copy(update={"reviewers": reviewers})
    if policy.gate.enabled and all(gate.trial for gate in staffed.with_role(Role.GATE)):
        raise _unstaffed(f"The policy '{policy.name}' needs a reviewer with the role gate.")
    return staffed


def with_reviewers(policy: Policy, more: Sequence[Reviewer]) -> Policy:
    reviewers = list(policy.reviewers)
    for reviewer in more:
        reviewers.append(reviewer.model_copy(update={"name": free_name(reviewer.name, reviewers)}))
    return policy.model_copy(update={"reviewers": reviewers})


def with_path_briefs(policy: Policy, paths: Sequence[str]) -> Policy:
    due = [one for one in policy.paths if any(matches(path, one.match) for path in paths)]
    said = [f"For {', '.join(one.match)}: {one.brief}" for one in due]
    reviewers = [r.model_copy(update={"brief": "\n\n".join([r.brief, *said]).strip()}) for r in policy.reviewers]
    return policy.model_copy(update={"reviewers": reviewers}) if said else policy


def with_review_bots(policy: Policy, logins: Sequence[str]) -> Policy:
    """Bots that are at work on the head anyway are waited for briefly, as optional reviewers."""
    reviewers = list(policy.reviewers)
    named = {(reviewer.forge or "").lower().removesuffix("[bot]") for reviewer in reviewers}
    for login in (login for login in logins if login.lower().removesuffix("[bot]") not in named):
        reviewers.append(Reviewer(name=free_name(login, reviewers), forge=login, timeout=_BRIEF_WAIT))
    return policy.model_copy(update={"reviewers": reviewers})


def newcomers(before: Policy, now: Policy) -> list[str]:
    """The required reviewers that an earlier round lacked. A report handed in as a file is no reviewer to ask."""
    known = {(reviewer.name, reviewer.kind, reviewer.model) for reviewer in before.reviewers}
    standing_in = now.later_rounds.regression_lens
    return [
        r.name
        for r in now.with_role(Role.REVIEWER)
        if r.required and not r.trial and r.kind is not ReviewerKind.FILE
        if r.lens != standing_in or standing_in in now.lenses
        if (r.name, r.kind, r.model) not in known
    ]


def free_name(wanted: str, taken: Sequence[Reviewer]) -> str:
    names = {SCANNER, *(reviewer.name for reviewer in taken)}
    candidates = (wanted[:90] if number == 1 else f"{wanted[:90]}-{number}" for number in range(1, len(names) + 2))
    return str(next(name for name in candidates if name not in names))


def _checks(policy: Policy, paths: Sequence[str]) -> list[list[str]]:
    """Each group's check if one of its paths changed, and the whole check if any path is in no group."""
    due = [check for check in policy.checks if any(matches(path, check.paths) for path in paths)]
    all_grouped = bool(due) and all(any(matches(path, check.paths) for check in due) for path in paths)
    return [check.command for check in due] + ([policy.check] if policy.check and not all_grouped else [])


def _unfilled_lenses(policy: Policy) -> list[str]:
    lenses = list(policy.lenses)
    if policy.tiers.enabled:
        lenses += [lens for lens in policy.tiers.lenses if lens not in lenses]
    for reviewer in policy.with_role(Role.REVIEWER):
        if reviewer.lens in lenses and not reviewer.trial:
            lenses.remove(reviewer.lens)
    return lenses


def _refuse_without_analyser(policy: Policy, lenses: list[str]) -> None:
    if beyond := [lens for lens in dict.fromkeys(lenses) if lens not in get_args(Builtin)]:
        raise _unstaffed(f"The policy '{policy.name}' has lenses that no builtin analyser can fill: {listed(beyond)}.")


def _unstaffed(cause: str) -> Refusal:
    remedy = "Name a `model` in config.toml, or list [[reviewers]] in a policy that extends this one."
    return Refusal(
        "unstaffed", f"{cause} {remedy}", usage="Or add --model openai:NAME, --model anthropic:NAME or --agent claude."
    )


def _model_reviewer(model: Mapping[str, str], name: str, *, lens: str = "", role: Role = Role.REVIEWER) -> Reviewer:
    try:
        return Reviewer.model_validate({"name": name, "lens": lens, "role": role, **model})
    except ValidationError:
        raise Refusal("bad_model", f"'{model['model']}' is not a model. Write openai:NAME or anthropic:NAME.") from None
