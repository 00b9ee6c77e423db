"""A retry: a linked round that reuses the finished reports and runs only the rest."""

from reviews.access import Access, Actor, require
from reviews.actions.journal import Journal, on_round
from reviews.actions.pipeline.advance import set_off
from reviews.actions.pipeline.cancel import cancel
from reviews.errors import Conflict, NotFound
from reviews.models import Assignment, Round
from reviews.queries.lookup import active_generation
from reviews.queries.rounds.checkouts import is_stale
from reviews.queries.rounds.record import build_record
from reviews.rules.deciding.coverage import failed_check, over_budget
from reviews.rules.record.record import AssignmentRecord, RoundRecord
from reviews.rules.vocabulary import AssignmentState, ReviewerKind, RoundState, Stage

_COPIED = (
    "reviewer",
    "role",
    "kind",
    "lens",
    "account",
    "person",
    "stage",
    "attempt",
    "required",
    "trial",
    "subjects",
    "packet_blob_id",
)
_REUSED = ("state", "cause", "report_id", "started_at", "deadline", "ended_at")
_ROSTER_STAGES = (Stage.CHECK, Stage.REVIEW, Stage.SIMPLIFY)
# Their outcome rests on commits that a retry does not take over.
_NEVER_REUSED = (Stage.FIX, Stage.POLISH, Stage.CONFIRM)


def retry_round(actor: Actor, round: Round, reviewer: str = "") -> Round:
    """With a name, only that one runs again."""
    require(actor, round.repository, Access.REVIEWER)
    with on_round(round, actor, "retry_round") as journal:
        round.artifact.refresh_from_db()
        newest = round.artifact.rounds.exclude(state=RoundState.VOID).order_by("id").last()
        if round.state not in (RoundState.CLOSED, RoundState.TRIAGE) or newest != round:
            raise Conflict(
                "not_retryable",
                f"Round {round.pk} cannot be retried: only the newest round can, once its reviewers are done.",
            )
        if not round.opening.scanned:
            raise Conflict("stale", f"Round {round.pk} was opened by an earlier release. Start a new round.")
        if is_stale(round) or _head_was_fixed(round) or round.generation != active_generation(round.seat):
            raise Conflict(
                "stale", f"Round {round.pk} has been overtaken by a new head or generation. Start a new round."
            )
        due = _due(build_record(round))
        if not due:
            raise Conflict(
                "nothing_to_retry", f"Every reviewer of round {round.pk} that can be asked again has reported."
            )
        if reviewer and all(assignment.reviewer != reviewer for assignment in due):
            names = ", ".join(dict.fromkeys(assignment.reviewer for assignment in due))
            raise NotFound("unknown_reviewer", f"'{reviewer}' is not among those that did not report: {names}.")
        if round.is_live:
            cancel(journal, round, "A retry takes its place.")
        return open_retry(journal, round, reviewer)


def worth_retrying(round: Round) -> bool:
    """Whether asking again starts a retry: something that is required is missing, and nobody has decided without it."""
    if round.state != RoundState.CLOSED or round.overrides.exists() or _head_was_fixed(round):
        return False
    record = build_record(round)
    return any(a.required for a in _due(record)) or bool(over_budget(record.policy, record))


def open_retry(journal: Journal, before: Round, only: str = "") -> Round:
    record = build_record(before)
    due = {a.id for a in _due(record) if only in ("", a.reviewer) or not a.started_at}
    inherited = {field.attname: getattr(before, field.attname) for field in Round._meta.concrete_fields}
    for name in ("id", "created_at", *Round.lifecycle, *Round.volatile):
        inherited.pop(name, None)
    own = {"retry_of_id": before.root_id, "opened_by": journal.actor.name, "author_names": before.author_names}
    round = journal.add(Round(**inherited | own))
    panel_changes = any(a.id in due and a.stage is not Stage.CHECK and a.role == "reviewer" for a in record.assignments)
    rows = []
    for old in before.assignments.order_by("id"):
        if old.stage in _NEVER_REUSED or (old.attempt > 1 and old.stage in (Stage.CHECK, Stage.GATE)):
            continue
        fields = {name: getattr(old, name) for name in _COPIED}
        if old.pk in due and old.stage in _ROSTER_STAGES:
            rows.append(Assignment(round=round, **fields))
        elif old.pk not in due and not (panel_changes and old.stage == Stage.GATE):
            rows.append(
                Assignment(round=round, reused=True, **fields, **{name: getattr(old, name) for name in _REUSED})
            )
    journal.add_all(rows)
    return set_off(journal, round)


def _due(record: RoundRecord) -> list[AssignmentRecord]:
    check_stopped_it = record.policy.admission.check_first and failed_check(record, 1)
    return [
        a
        for a in record.assignments
        if a.kind is not ReviewerKind.FILE
        if a.state is not AssignmentState.REPORTED or (check_stopped_it and a.stage is Stage.CHECK)
    ]


def _head_was_fixed(round: Round) -> bool:
    return round.fixes.exists() and any(fix.applied for fix in build_record(round).fixes)
