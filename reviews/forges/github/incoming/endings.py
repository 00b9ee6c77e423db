"""Recording that a pull request was closed or merged."""

from reviews.access import LEDGER
from reviews.actions.decisions.merges import record_merge
from reviews.actions.pipeline.artifacts import end_artifact
from reviews.forges.github.queries import pull_artifacts, pull_name, pull_rounds
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.shapes import Pull
from reviews.models import Artifact, GitHubLink, GitHubOrder


def note_ended(link: GitHubLink, github: GitHub, pull: Pull) -> None:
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
        merged_by=_merger(link, github, pull),
        merged_at=pull.merged_at,
        title=pull.title,
        author=pull.author,
        url=pull.html_url,
    )


def _merger(link: GitHubLink, github: GitHub, pull: Pull) -> str:
    """GitHub names the ledger's account where it merged on a lead's word."""
    on_head = pull_rounds(link, pull.number).filter(revision__head=pull.head_sha)
    order = GitHubOrder.objects.filter(round__in=on_head, finding=None).order_by("id").last()
    return order.actor if order and pull.merger == github.login else pull.merger
