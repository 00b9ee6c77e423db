"""Recording that a pull request was closed or merged."""

from reviews.access import LEDGER
from reviews.actions.artifacts import end_artifact
from reviews.actions.merges import record_merge
from reviews.models import Artifact, GitHubLink
from reviews.queries.github import pull_artifacts, pull_name
from reviews.sources.github.shapes import Pull


def note_ended(link: GitHubLink, pull: Pull, ordered_by: str = "") -> None:
    """GitHub names the ledger's account as the merger, where it merged on a lead's word."""
    if not pull.merged_at:
        for artifact in pull_artifacts(link, pull.number).filter(state=Artifact.State.OPEN):
            end_artifact(LEDGER, artifact, Artifact.State.CLOSED)
        return
    record_merge(
        LEDGER,
        link.repository,
        name=pull_name(pull.number),
        head=pull.head_sha,
        commit=pull.merge_commit_sha or "",
        merged_by=ordered_by or pull.merger,
        merged_at=pull.merged_at,
        title=pull.title,
        author=pull.author,
        url=pull.html_url,
    )
