"""Recording that a pull request was closed or merged."""

from reviews.access import LEDGER
from reviews.actions.decisions.merges import record_merge
from reviews.actions.pipeline.artifacts import end_artifact
from reviews.forges.queries import pull_artifacts, pull_name, pull_rounds
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.models import Artifact, GitHubLink, GitHubOrder


def note_ended(link: GitHubLink, remote: Remote, pull: Pull) -> None:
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
        merged_by=_merger(link, remote, pull),
        merged_at=pull.merged_at,
        title=pull.title,
        author=pull.author,
        url=pull.html_url,
    )


def _merger(link: GitHubLink, remote: Remote, pull: Pull) -> str:
    """The forge names the ledger's account where it merged on a lead's word."""
    on_head = pull_rounds(link, pull.number).filter(revision__head=pull.head_sha)
    order = GitHubOrder.objects.filter(round__in=on_head, finding=None).order_by("id").last()
    return order.actor if order and pull.merger == remote.login else pull.merger
