"""Whether the review happened: who reported, what was read, and what was checked."""

from collections.abc import Iterator

from reviews.rules.changes.files import paths_of
from reviews.rules.deciding.coverage import (
    failed_check,
    integrity,
    lacks_other_family,
    must_be_read,
    over_budget,
    unread_files,
)
from reviews.rules.deciding.grounds import Force, Ground
from reviews.rules.deciding.roster import size_of
from reviews.rules.deciding.tagging import untagged
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Policy
from reviews.rules.record.record import REVIEW_STAGES, RoundRecord
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import (
    CiState,
    Integrity,
    Stage,
    Surface,
)

CHECK_FAILED = "check_failed"


def not_admitted(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    if record.opening.roster.unreviewable:
        files, limit = size_of(record.opening.profile.files)[1], policy.tiers.unreviewable_files
        message = f"{files} files are un-reviewable (the limit is {limit - 1}), so no reviewer ran."
        yield Ground(Force.ESCALATE, "unreviewable", f"{message} Split the change, or a lead can waive the limit.")
    elif policy.admission.check_first and (cause := failed_check(record, 1)):
        yield Ground(Force.ESCALATE, CHECK_FAILED, f"The project's check must pass before a review. {cause}")


def reports(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    panel = [a for a in record.in_stage(Stage.REVIEW) if not a.trial]
    if any(a.required and not a.reported for a in panel) or integrity(record) is Integrity.NOT_RUN:
        reported = sum(a.reported for a in panel)
        yield Ground(Force.ESCALATE, "incomplete_panel", f"{reported} of {counted(len(panel), 'reviewer')} reported.")
    for a in record.assignments:
        if not a.reported:
            force, rule = (Force.ESCALATE, "required") if a.required and not a.trial else (Force.WARN, "optional")
            yield Ground(force, f"{rule}_{a.role}_{a.state}", f"{a.reviewer} did not report ({a.state}): {a.cause}")
    for a, _ in record.reports(*REVIEW_STAGES):
        if missing := untagged(policy, a):
            what = "a class" if policy.tagging.classes else "a tag"
            yield Ground(
                Force.ESCALATE, "untagged", f"{a.reviewer} left {counted(len(missing), 'finding')} without {what}."
            )
    if blind := [a.reviewer for a, report in record.reports(*Stage) if report.tools == "unavailable"]:
        yield Ground(Force.WARN, "without_tools", f"{listed(blind)} could not use tools, and saw only the packet.")
    if lacks_other_family(record):
        family = record.opening.profile.author_family
        yield Ground(
            Force.WITHHOLD, "same_family", f"High risk needs a reviewer from a model family other than {family}."
        )
    if cause := over_budget(policy, record):
        yield Ground(Force.ESCALATE, "budget", cause)
    elif cause := over_budget(policy, record, warn=True):
        yield Ground(Force.WARN, "budget", cause)


def votes(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    panel = [a for a in record.in_stage(Stage.REVIEW) if not a.trial]
    votes, quorum = sum(a.reported for a in panel), policy.adjudication.quorum
    if policy.takes_votes and votes < quorum:
        force = Force.WITHHOLD if votes < len(panel) else Force.WARN
        yield Ground(force, "quorum", f"{counted(votes, 'reviewer')} voted, where the policy asks for {quorum}.")


def reading(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    unread = [file.path for file in unread_files(record) if must_be_read(file, record.surface)]
    if unread and integrity(record) is not Integrity.NOT_RUN:
        force = Force.WITHHOLD if record.surface is Surface.REVIEW else Force.ESCALATE
        remedy = (
            "Name a model (--model, or `model` in config.toml), or add a linter to the policy"
            " as a command reviewer that `reads` such files."
        )
        reports = record.reports(Stage.REVIEW)
        if unsure := [a.reviewer for a, report in reports if a.required and set(report.perhaps_read) & set(unread)]:
            remedy = f"The ledger cannot tell what {listed(unsure)} can read: say so with `reads` in the policy."
        yield Ground(force, "unread", f"No required reviewer read {listed(unread)}. {remedy}")


def circumstances(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    opening = record.opening
    paths = paths_of(opening.profile.files)
    if sensitive := [path for path in paths if matches(path, policy.verdict.sensitive_paths)]:
        yield Ground(Force.WITHHOLD, "sensitive_paths", f"A person has to approve a change to {listed(sensitive)}.")
    if not (policy.admission.check_first or policy.gate.enabled) and (cause := failed_check(record, 1)):
        asked_for = policy.ci != "inform" and record.surface not in policy.ci_exempt and not opening.ci_confirmation
        force = Force.WITHHOLD if asked_for or record.rules_version > 1 else Force.WARN
        yield Ground(force, "check", f"The project's check did not pass. {cause} Mend that, and review again.")
    if opening.owed_elsewhere:
        yield Ground(Force.WITHHOLD, "owed_elsewhere", " ".join(opening.owed_elsewhere))
    if opening.ci not in (CiState.PASSING, CiState.NONE):
        yield Ground(Force.WARN, "ci", f"CI is {opening.ci}. {opening.ci_confirmation}".strip())
    yield from (Ground(Force.WARN, "change", warning) for warning in opening.warnings)
    if opening.behind:
        yield Ground(Force.WARN, "behind_base", f"The branch is {counted(opening.behind, 'commit')} behind its base.")
    if opening.profile.size_waiver:
        yield Ground(Force.WARN, "size_waived", opening.profile.size_waiver)


def criteria(policy: Policy, record: RoundRecord) -> Iterator[Ground]:
    opening, judged = record.opening, {criterion.number for criterion in record.criteria}
    if opening.unread_tickets:
        force = Force.ESCALATE if policy.gate.enabled else Force.WARN
        yield Ground(force, "ticket_unread", f"{' '.join(opening.unread_tickets)} Mend that, and review again.")
    unjudged = [str(criterion.number) for criterion in opening.criteria if criterion.number not in judged]
    message = f"No reviewer judged acceptance {'criterion' if len(unjudged) == 1 else 'criteria'} {listed(unjudged)}."
    if unjudged and opening.criteria_asked:
        remedy = "Analysers cannot: name a model (--model), or add a reviewer that answers for `criteria`."
        yield Ground(Force.WITHHOLD, "criteria_unjudged", f"{message} {remedy}")
    elif unjudged:
        yield Ground(Force.WARN, "criteria_unjudged", message)
