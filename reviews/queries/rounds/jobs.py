"""What an assignment's reviewer is handed."""

import time
from collections.abc import Callable

from django.utils import timezone

from reviews.config import load_config
from reviews.models import Assignment, Round
from reviews.queries.rounds.blobs import stored_files, stored_packet
from reviews.queries.rounds.checkouts import round_git, round_origin
from reviews.reviewers.job import Job, Once, Reply
from reviews.rules.changes.diff import parse_diff
from reviews.rules.deciding.locating import Files
from reviews.rules.record.packet import Packet
from reviews.rules.vocabulary import ArtifactKind, Role, Stage
from reviews.sources.change import files_at


def jobs_for(round: Round, assignments: list[Assignment], on_forge: Callable[[Job], Reply] | None = None) -> list[Job]:
    packets: dict[int, Packet] = {}
    policy, git, config = round.policy, round_git(round), load_config()
    documents = {}
    if round.artifact.kind == ArtifactKind.DOCUMENT:
        paths = [file.path for file in round.opening.profile.files]
        documents = {path: text for (_, path), text in stored_files([round.revision_id], paths).items()}
    jobs, once, is_foreign = [], Once(), round_origin(round).is_foreign
    for assignment in assignments:
        if assignment.packet_blob_id not in packets:
            packets[assignment.packet_blob_id] = stored_packet(assignment.packet_blob_id)
        seconds = (assignment.deadline - timezone.now()).total_seconds() if assignment.deadline else 0
        jobs.append(
            Job(
                reviewer=policy.reviewer(assignment.reviewer),
                packet=packets[assignment.packet_blob_id],
                git=git,
                deadline=time.monotonic() + seconds,
                stage=Stage(assignment.stage),
                config=config,
                documents=documents,
                references_only=policy.references_only and assignment.role == Role.REVIEWER,
                votes=policy.takes_votes and assignment.role == Role.REVIEWER,
                test_command=policy.check if round.opening.trusted else None,
                trusted=round.opening.trusted,
                brought=is_foreign,
                fix_ref=fix_ref(round),
                on_forge=on_forge,
                once=once,
            )
        )
    return jobs


def files_at_head(round: Round, packet: Packet) -> Files:
    """Without git, only the files that the diff adds are known whole."""
    if git := round_git(round):
        return files_at(git, packet.head)

    def lines(path: str) -> list[str] | None:
        whole = [file for file in parse_diff(packet.diff) if file.path == path and file.status == "added"]
        return list(whole[0].shown_lines().values()) if whole else None

    return Files(list, lines, round.artifact.kind == ArtifactKind.DOCUMENT)


def fix_ref(round: Round) -> str:
    return f"refs/review-ledger/fixes/{round.pk}"
