"""A change and what was asked for it, once both have been worked out."""

from dataclasses import dataclass
from functools import cached_property

from reviews.actions.opening import admission
from reviews.actions.opening.request import Request
from reviews.actions.pipeline import packets
from reviews.config import Config
from reviews.models import Artifact, Generation, Round, TicketText
from reviews.queries.rounds.blobs import stored_packet
from reviews.queries.seats.history import lineage
from reviews.queries.seats.same_work import EarlierWork
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, paths_of
from reviews.rules.policy.policy import SETTINGS_FILE, Policy
from reviews.rules.record.opening import Profile
from reviews.rules.record.packet import Criterion
from reviews.rules.record.record import RULES_VERSION
from reviews.rules.record.report import Report
from reviews.rules.text import canonical, clean, digest
from reviews.rules.vocabulary import RoundState
from reviews.sources.attributes import describe_files
from reviews.sources.change import Change
from reviews.sources.manuscripts import Manuscript, manuscript_of
from reviews.team_settings import edited_settings


@dataclass(frozen=True)
class Examined:
    """What is found out about a change before any lock is taken."""

    diffs: list[FileDiff]
    files: list[ChangedFile]
    scan: Report


def examine(change: Change, config: Config) -> Examined:
    from reviews.reviewers.scan import scan_change  # a command that opens no round starts faster without it

    diffs = admission.changed_files(change, config.limits)
    files = describe_files(diffs, config.files, change.git, change.base)
    scan = scan_change(diffs, files, change.git, change.base, change.head)
    if change.git and SETTINGS_FILE in paths_of(files):
        seen = edited_settings(change.git, change.head, config.policy).model_copy(update={"index": len(scan.findings)})
        scan = scan.model_copy(update={"findings": [*scan.findings, seen]})
    return Examined(diffs, files, scan)


@dataclass(frozen=True)
class Asked:
    change: Change
    examined: Examined
    request: Request
    policy: Policy
    config: Config
    artifact: Artifact
    generation: Generation
    texts: list[TicketText]  # its own ticket's first, then those of the others that it claims
    criteria: list[Criterion]
    size_waiver: str
    earlier: list[EarlierWork]  # the same work, as other artifacts

    @cached_property
    def manuscript(self) -> Manuscript:
        return manuscript_of(self.change, self.examined.files, self.policy.tiers)

    @cached_property
    def profile(self) -> Profile:
        return packets.profile_of(self.policy, self.change, self.examined.files, self.texts, self.manuscript)

    @cached_property
    def owed_elsewhere(self) -> list[str]:
        carried_on = lineage(self.artifact) if self.earlier else []
        return admission.still_owed(self.artifact, [one for one in self.earlier if one.artifact.pk not in carried_on])

    @cached_property
    def criteria_asked(self) -> bool:
        """Leaving the criteria out of the next request does not take the question back."""
        return bool(self.request.criteria or self._round_that_asked)

    @cached_property
    def spec(self) -> str:
        if self.request.criteria or not self._round_that_asked:
            return clean(self.request.spec)
        return stored_packet(self._round_that_asked.packet_blob_id).spec

    @cached_property
    def _round_that_asked(self) -> Round | None:
        last = self.criteria and self.artifact.seat.rounds.exclude(state=RoundState.VOID).order_by("id").last()
        return last if last and last.opening.criteria_asked and last.opening.criteria == self.criteria else None

    @cached_property
    def inputs(self) -> str:
        """Asking again with the same finds the same round. The head is compared apart, since a fixer may move it."""
        change = self.change
        asked: list[object] = [RULES_VERSION, change.base, self.size_waiver, self.owed_elsewhere, change.unread_tickets]
        asked += [[criterion.text for criterion in self.criteria], self.criteria_asked, self.request.handback]
        asked.append(packets.more_than_criteria(self.spec, self.criteria).split())
        if self.policy.tiers.enabled:
            asked.append(self.profile.labels)
        if self.policy.gate.enabled:
            asked.append([comment.id for comment in change.comments if not (comment.resolved or comment.follow_up)])
        return digest(canonical([asked, self.generation.number, self.policy.model_dump(mode="json")]))
