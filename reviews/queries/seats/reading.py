"""How much of an artifact a later round reads, and what the round before leaves it to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviews.config import Config
from reviews.models import Artifact, Round, Triage
from reviews.queries.lookup import active_generation
from reviews.queries.rounds.record import build_record
from reviews.rules.changes.diff import FileDiff, parse_diff, render_diff
from reviews.rules.changes.files import ChangedFile, describe, paths_of
from reviews.rules.changes.interdiff import change_since
from reviews.rules.deciding.assessment import dissents
from reviews.rules.deciding.coverage import must_be_read, unread_files
from reviews.rules.deciding.roster import size_of
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.staffing import newcomers
from reviews.rules.record.opening import LastRound, Prior, Reading
from reviews.rules.record.packet import Bound
from reviews.rules.record.record import REVIEW_STAGES, RoundRecord
from reviews.rules.text import listed
from reviews.rules.vocabulary import IMPORTED, Integrity, Outcome, Role, Route, Status
from reviews.sources.change import Change


@dataclass(frozen=True)
class Continuation:
    reading: Reading
    bound: Bound | None = None
    last_round: LastRound | None = None


def continuation(
    artifact: Artifact,
    earlier: list[Round],
    policy: Policy,
    change: Change,
    diffs: list[FileDiff],
    config: Config,
    prior: Sequence[Prior] = (),
) -> Continuation:
    """`earlier` holds the rounds of the artifact that count."""
    vacancy = artifact.seat.vacancies.order_by("id").last()
    if vacancy and not (earlier and earlier[-1].pk > vacancy.after_round):
        return Continuation(Reading(whole_because=f"the seat is vacant: {vacancy.reason}"))
    if not earlier:
        replaced = [row.old.name for row in artifact.replaces.select_related("old")]
        return Continuation(Reading(whole_because=f"it replaces {listed(replaced)}" if replaced else ""))
    refused = set(Triage.objects.filter(round__artifact=artifact, decision="refused").values_list("round", flat=True))
    examined = [round for round in earlier if round.integrity == Integrity.COMPLETE and round.pk not in refused]
    last = (examined or earlier)[-1]
    record = build_record(last)
    since = _since(last, change, diffs, config)
    files = [describe(file, config.files) for file in since]
    cause = _why_whole(last, record, policy, change) if examined else "no earlier round examined it completely"
    if vacancy and last.pk <= vacancy.after_round:
        cause = f"the seat is vacant: {vacancy.reason}"
    before = record.opening.profile.files
    last_round = LastRound(
        cleared=[] if cause else _cleared(record),
        paths=[file.path for file in before],
        lines=size_of(before)[0],
        lines_since=sum(max(file.added, file.deleted) for file in files),
    )
    idle = last.revision.head != change.head and _is_idle(files, prior)
    if cause or not policy.later_rounds.bounded:
        return Continuation(Reading(whole_because=cause, idle=idle), None, last_round)
    # After an approval, what follows is new work and not a remedy.
    remediation = last.outcome != Outcome.APPROVED and not record.override
    reading = Reading(since=last.revision.head, remediation=remediation, idle=idle)
    return Continuation(reading, Bound(since=last.revision.head, diff=render_diff(since), files=files), last_round)


def _is_idle(pushed: list[ChangedFile], prior: Sequence[Prior]) -> bool:
    """Any code may be meant to mend a finding that has no file."""
    owed = {one.path for one in prior if one.disposition is Route.FEATURE and one.status is not Status.SETTLED}
    may_mend = owed.intersection(paths_of(pushed)) or (None in owed and any(file.changes_code for file in pushed))
    return bool(owed) and not may_mend


def _why_whole(last: Round, record: RoundRecord, policy: Policy, change: Change) -> str:
    if replacement := last.artifact.replaces.filter(after_round__gte=last.pk).first():
        return f"it replaces {replacement.old.name}"
    if last.policy_name == IMPORTED:
        return "the last round was imported"
    if last.generation_id != active_generation(last.seat).pk:
        return "the seat has a new generation"
    if change.git and not change.git.find_commit(last.revision.head):
        return f"the revision last examined, {last.revision.head[:10]}, is gone"
    if new := newcomers(record.policy, policy):
        return f"it is new to {listed(new)}"
    if (last.revision.head, last.revision.base) == (change.head, change.base):
        return "the same revision was asked for again"
    if any(must_be_read(file, record.surface) for file in unread_files(record)):
        return "the last round left files unread"
    return ""


def _since(last: Round, change: Change, diffs: list[FileDiff], config: Config) -> list[FileDiff]:
    then, git = last.revision, change.git
    if git and git.find_commit(then.head):
        if then.base == change.base:
            return parse_diff(git.diff(then.head, change.head, config.limits))
        is_rebase = git.maybe("merge-base", then.head, change.base) == then.base
        if (
            is_rebase
            and (since := git.diff_past_rebase(then.head, change.base, change.head, config.limits)) is not None
        ):
            return parse_diff(since)
    return change_since(parse_diff(then.diff.text), diffs)


def _cleared(record: RoundRecord) -> list[str]:
    objectors = {name for finding in record.findings if finding.route is Route.FEATURE for name in finding.reviewers}
    objectors |= {name for entry in record.audit if entry.status == "refused" for name in entry.answered_by}
    reports = record.reports(*REVIEW_STAGES)
    objectors |= {a.reviewer for a, report in reports if dissents(report)}
    objectors |= {a.reviewer for a in record.assignments if a.is_gap}
    # One that the round did not call has no objection either.
    return [one.name for one in record.policy.with_role(Role.REVIEWER) if one.name not in objectors]
