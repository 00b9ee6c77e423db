"""A round's record as it would have been with another policy or panel, before anything is decided."""

from dataclasses import dataclass

from reviews.rules.deciding.batch import weigh
from reviews.rules.deciding.roster import choose_roster
from reviews.rules.deciding.tagging import class_of, tag_of
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.opening import Roster
from reviews.rules.record.record import REVIEW_STAGES, AssignmentRecord, FindingRecord, RoundRecord
from reviews.rules.text import listed
from reviews.rules.vocabulary import CiState, ReviewerKind, Role, Stage


@dataclass(frozen=True)
class Variation:
    policy: Policy | None = None
    threshold: int | None = None
    without: tuple[str, ...] = ()
    counting: tuple[str, ...] = ()  # reviewers on trial, as if they were not

    def __bool__(self) -> bool:
        return bool(self.policy or self.threshold or self.without or self.counting)

    def __str__(self) -> str:
        parts = [
            f"under the policy {self.policy.name}" if self.policy else "",
            f"with a threshold of {self.threshold}" if self.threshold else "",
            f"without {listed(list(self.without))}" if self.without else "",
            f"counting {listed(list(self.counting))}" if self.counting else "",
        ]
        return ", ".join(filter(None, parts)) or "as they were"


def varied(record: RoundRecord, variation: Variation) -> tuple[RoundRecord, list[str]]:
    """With the reports that its panel would need, and that nobody made."""
    policy, roster, assignments, lacking = record.policy, record.opening.roster, record.assignments, list[str]()
    if variation.policy:
        policy = variation.policy
        roster, assignments, lacking = _restaffed(record, policy)
    if variation.threshold:
        scoring = policy.scoring.model_copy(update={"enabled": True, "threshold": variation.threshold})
        policy = policy.model_copy(update={"scoring": scoring})
    assignments = [
        a.model_copy(update={"trial": False}) if a.reviewer in variation.counting else a
        for a in assignments
        if a.reviewer not in variation.without
    ]
    gone = {a.reviewer for a in record.assignments} - {a.reviewer for a in assignments}
    on_trial = {a.reviewer: a.trial for a in assignments}
    findings = [kept for one in record.findings if (kept := _raised_by_the_rest(policy, one, gone, on_trial))]
    # What only an absent reviewer had raised earlier would not be there to audit.
    prior = [
        one.model_copy(update={"raised_by": [name for name in one.raised_by if name not in gone]})
        for one in record.opening.profile.prior
        if not one.raised_by or set(one.raised_by) - gone
    ]
    profile = record.opening.profile.model_copy(update={"prior": prior})
    opening = record.opening.model_copy(update={"roster": roster, "profile": profile})
    update = {"policy": policy, "opening": opening, "assignments": assignments, "findings": findings}
    return record.model_copy(update=update), lacking


def _restaffed(record: RoundRecord, policy: Policy) -> tuple[Roster, list[AssignmentRecord], list[str]]:
    panel = _panel(record, policy)
    roster = choose_roster(policy.model_copy(update={"reviewers": panel}), record.opening.profile)
    listed_as = {reviewer.name: reviewer for reviewer in panel}
    called = {*roster.reviewers, *roster.reserve, *roster.simplifiers}
    idle = {Role.SCORER, Role.ADJUDICATOR, Role.GATE} - set(policy.assessing_roles)
    idle |= set() if policy.verification.enabled or policy.with_role(Role.VERIFIER) else {Role.VERIFIER}
    assignments = [
        a.model_copy(update={"required": listed_as[a.reviewer].required, "trial": listed_as[a.reviewer].trial})
        if a.role is Role.REVIEWER and a.reviewer in listed_as
        else a
        for a in record.assignments
        if a.role not in idle and (a.role is not Role.REVIEWER or a.reviewer in called or a.stage is Stage.ADDENDUM)
    ]
    ran = {a.reviewer for a in assignments if a.stage in REVIEW_STAGES}
    unheard = [name for name in roster.reviewers if name not in ran and not listed_as[name].trial]
    lacking = [f"a report from {listed(unheard)}"] if unheard else []
    waits = record.opening.ci not in (CiState.PASSING, CiState.NONE) and record.surface not in policy.ci_exempt
    if waits and (policy.ci == "require" or (policy.ci == "confirm" and not record.opening.ci_confirmation)):
        lacking.append(f"{'passing' if policy.ci == 'require' else 'confirmed'} CI, without which no round opens")
    return roster, assignments, lacking


def _panel(record: RoundRecord, policy: Policy) -> list[Reviewer]:
    """A policy that lists reviewers is matched by their names, and one that has only lenses by those."""
    had = record.policy.with_role(Role.REVIEWER)
    given = [reviewer for reviewer in had if reviewer.kind is ReviewerKind.FILE]
    panel = policy.with_role(Role.REVIEWER)
    lenses = policy.lenses + (policy.tiers.lenses if policy.tiers.enabled else [])
    if not any(not reviewer.trial for reviewer in panel) or policy.model or policy.agent:
        # Only builtins and models fill lenses. A linter or a bot that the round's policy listed would not be there.
        rest = [
            one
            for one in had
            if (one.builtin or one.model or one.agent) and all(one.name != other.name for other in panel)
        ]
        panel += [one for one in rest if one.lens in (policy.later_rounds.regression_lens, *lenses)]
        filled = [reviewer.lens for reviewer in panel + given if not reviewer.trial]
        for lens in lenses:
            if lens in filled:
                filled.remove(lens)
            else:
                panel.append(Reviewer(name=f"the lens {lens}"[:100], lens=lens, remote="nobody"))
    return panel + given


def _raised_by_the_rest(
    policy: Policy, finding: FindingRecord, gone: set[str], on_trial: dict[str, bool]
) -> FindingRecord | None:
    sources = [
        source.model_copy(update={"trial": on_trial.get(source.reviewer, source.trial)})
        for source in finding.sources
        if source.reviewer not in gone
    ]
    if not sources:
        return None
    counting = [source for source in sources if not source.trial] or sources
    weight = weigh(policy, counting, in_scope=finding.in_scope)
    return finding.model_copy(
        update={
            "sources": sources,
            "trial": counting[0].trial,
            "severity": weight.severity,
            "confidence": weight.confidence,
            "alert": any(source.is_security_blocker for source in counting),
            "must_fix": any(source.must_fix for source in counting),
            "tag": tag_of(policy, weight.severity, counting),
            "finding_class": class_of(policy, counting),
        }
    )
