"""Storing a review that took place elsewhere as a closed round. It announces nothing, and never passes a check."""

from dataclasses import dataclass
from datetime import datetime

from reviews.actions.journal import Journal
from reviews.actions.pipeline.assignments import assign
from reviews.actions.pipeline.packets import store_packet
from reviews.actions.pipeline.replies import store_reply
from reviews.actions.pipeline.revisions import store_revision
from reviews.actions.pipeline.seal import seal
from reviews.config import load_config
from reviews.errors import Refusal
from reviews.forges.queries import pull_name
from reviews.forges.shapes import Pull
from reviews.models import Artifact, Round, Verdict
from reviews.models.rounds import between_line_breaks
from reviews.queries.lookup import active_generation
from reviews.queries.seats.history import counting
from reviews.reviewers.job import Reply
from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import describe
from reviews.rules.deciding.next_step import Task
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record import record as shapes
from reviews.rules.record.opening import Opening, Profile, Roster
from reviews.rules.record.packet import Packet
from reviews.rules.text import digest, shorten
from reviews.rules.vocabulary import ID_LETTERS, IMPORTED, ArtifactKind, Integrity, Outcome, RoundState, Stage, Surface
from reviews.sources.change import Change
from reviews.sources.git import Git


@dataclass(frozen=True)
class PastReview:
    change: Change
    at: datetime
    outcome: Outcome
    replies: dict[str, Reply]  # by reviewer
    source: str


def past_change(git: Git, pull: Pull, head: str) -> Change:
    """With no diff where the commits are gone, or beyond the limits."""
    base = (git.find_commit(head) and git.maybe("merge-base", pull.base_sha, head)) or ""
    try:
        diff = git.diff(base, head, load_config().limits) if base else ""
    except Refusal:
        diff = ""
    kind, name = ArtifactKind.PULL_REQUEST, pull_name(pull.number)
    return Change(
        kind,
        name,
        head,
        diff,
        base,
        git=git if base else None,
        authors=[pull.author],
        title=pull.title,
        url=pull.html_url,
    )


def begin_past_round(journal: Journal, artifact: Artifact, past: PastReview) -> Round:
    """With its reports, and as yet no findings. The caller holds the ticket's lock."""
    change, seat, config = past.change, artifact.seat, load_config()
    diffs = parse_diff(change.diff)
    files = [describe(file, config.files) for file in diffs]
    reviewers = [Reviewer(name=name, forge=name, required=True) for name in past.replies]
    opening = Opening(
        title=shorten(change.title, 300),
        url=change.url,
        authors=change.authors,
        notes=[f"Imported from {past.source}"],
        profile=Profile(files=files),
        roster=Roster(reviewers=list(past.replies)),
    )
    number, generation = len(counting(seat.rounds.all())) + 1, active_generation(seat)
    packet = Packet(
        seat=generation.key, round=number, base=change.base, head=change.head, diff=change.diff, files=files
    )
    policy = Policy(name=IMPORTED, description="A review that took place on a forge.", reviewers=reviewers)
    policy_blob, opening_blob = journal.store_all(seat.ticket_id, [policy.model_dump_json(), opening.model_dump_json()])
    round = Round(
        repository=journal.repository,
        ticket=seat.ticket,
        seat=seat,
        generation=generation,
        artifact=artifact,
        revision=store_revision(journal, artifact, change, diffs, files),
        number=number,
        id_prefix=f"{ID_LETTERS[Surface(seat.surface)]}{number}",
        inputs=digest(past.source),
        title=opening.title,
        author=change.authors[0],
        author_names=between_line_breaks(*change.authors),
        opened_by=journal.actor.name,
        policy_name=IMPORTED,
        policy_blob_id=policy_blob,
        opening_blob_id=opening_blob,
        packet_blob_id=store_packet(journal, seat.ticket_id, packet),
        state=RoundState.CLOSED,
        review_closed=True,
        created_at=past.at,
    )
    journal.add(round)
    for assignment in assign(journal, round, [Task(reviewer, Stage.REVIEW) for reviewer in reviewers]):
        store_reply(journal, round, assignment, past.replies[assignment.reviewer])
    return round


def close_past_round(journal: Journal, round: Round, past: PastReview) -> None:
    reason = shapes.Reason(
        rule=IMPORTED, message="This is what was said on the pull request. The ledger did not compute it."
    )
    verdict = shapes.Verdict(outcome=past.outcome, reasons=[reason], integrity=Integrity.COMPLETE)
    journal.add(Verdict(round=round, outcome=past.outcome, body=verdict.model_dump_json(), created_at=past.at))
    journal.change(round, outcome=past.outcome, integrity=Integrity.COMPLETE, closed_at=past.at)
    seal(journal, round)
