"""The command that asks for a round's successor."""

import shlex

from reviews.config import load_config
from reviews.models import Round
from reviews.policies import policy_files
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import IMPORTED, ArtifactKind, ReviewerKind, Surface


def next_round_command(round: Round, record: RoundRecord) -> str:
    """With the options that `review` does not remember: without them, other reviewers would face the audit."""
    words, policy = ["review"], record.policy
    if record.opening.url:
        words.append(record.opening.url)
    elif round.artifact.kind == ArtifactKind.DOCUMENT:
        words.append(round.artifact.name)
    elif round.artifact.kind == ArtifactKind.DIFF:
        words.append("FILE.diff")
    if record.surface is not Surface.REVIEW:
        words += ["--surface", record.surface]
    if round.artifact.kind in (ArtifactKind.DIFF, ArtifactKind.COMMIT):
        words += ["--ticket", str(record.ticket)]
    if policy.name not in (round.repository.policy or load_config().policy, IMPORTED):
        words += ["--policy", policy.name if policy.name in policy_files() else "FILE"]
    if policy.model:
        words += ["--model", policy.model]
    if any(reviewer.kind is ReviewerKind.FILE for reviewer in policy.reviewers):
        words += ["--report", "FILE"]
    return shlex.join(words)
