"""Accounting for each commit that reaches the default branch, so that the record has what went round the ledger."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from reviews.access import LEDGER
from reviews.actions.decisions.merges import record_merge
from reviews.errors import Refusal
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.endings import note_ended
from reviews.forges.mirror import Mirror
from reviews.forges.outgoing.merge_queues import queue_statuses
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.models import Artifact, GitHubLink
from reviews.rules.vocabulary import ArtifactKind

# A forge moves the branch before it says that the pull request is merged, and a recorded fact cannot be taken back.
SETTLES_WITHIN = timedelta(seconds=15)
DIRECT_PUSH = "(direct push)"


def start_audit(link: GitHubLink) -> None:
    """From the branch as it is now. If git cannot say, the first poll starts it, or shows the fault."""
    if _is_audited(link) and not link.audited:
        with suppress(Refusal):
            link.audited = mirror_of(link).default_tip()
            GitHubLink.objects.filter(pk=link.pk, audited="").update(audited=link.audited)


def follow_branches(link: GitHubLink, remote: Remote) -> None:
    if not _is_audited(link):
        return
    mirror, row, now = mirror_of(link, remote), GitHubLink.objects.filter(pk=link.pk), timezone.now()
    if not (tip := mirror.fetch_landings()):
        return
    queue_statuses(link, mirror)
    audited, arrived, arrived_at = row.values_list("audited", "arrived", "arrived_at").get()
    if arrived_at and arrived_at + SETTLES_WITHIN <= now:
        _account_for(link, mirror, audited, arrived, arrived_at)
        audited, arrived_at = arrived, None
        row.filter(arrived=arrived).update(audited=arrived, arrived="", arrived_at=None)
    if not audited:
        row.filter(audited="").update(audited=tip)
    elif tip != audited and not arrived_at:
        row.filter(arrived="").update(arrived=tip, arrived_at=now)
        row.filter(poll_at__gt=now + SETTLES_WITHIN).update(poll_at=now + SETTLES_WITHIN)


def _is_audited(link: GitHubLink) -> bool:
    """A repository that was only connected for one review is left alone."""
    return link.watch or link.is_live


def _account_for(link: GitHubLink, mirror: Mirror, old: str, new: str, seen_at: datetime) -> None:
    """Newest first, since the last commit of a change explains those before it. Doing it again records nothing."""
    if not mirror.fetch_commit(new):
        return  # it was pushed over and is gone, and the next tip is compared with `old`
    since = f"^{old}" if mirror.fetch_commit(old) else "--max-count=1"
    explained: set[str] = set()
    for commit in mirror.git.text("rev-list", "--first-parent", new, since).split():
        if commit in explained or link.repository.merges.filter(name=DIRECT_PUSH, commit=commit, round=None).exists():
            continue
        if pull := mirror.remote.pull_merged_as(commit):
            note_ended(link, mirror.remote, pull)
            explained |= _commits_of(mirror, pull, commit)
        else:
            explained |= _note_push(link, mirror, commit, seen_at)


def _commits_of(mirror: Mirror, pull: Pull, merged_as: str) -> set[str]:
    """A fast-forward puts its own commits on the branch, and a rebase puts copies there."""
    if merged_as == pull.head_sha:
        return set(mirror.git.text("rev-list", merged_as, f"^{pull.base_sha}").split())
    if not mirror.fetch_head(pull.number, pull.head_sha):
        return set()
    marked = mirror.git.text("rev-list", "--cherry-mark", "--right-only", f"{pull.head_sha}...{merged_as}").split()
    return {one[1:] for one in marked if one.startswith("=")}


def _note_push(link: GitHubLink, mirror: Mirror, commit: str, seen_at: datetime) -> set[str]:
    """It may have been reviewed in a checkout. Gives the commits that such a round covered."""
    fields = mirror.git.run("log", "-1", "-z", "--format=%P%x00%an%x00%cn%x00%s", commit).decode(errors="replace")
    listed, author, committer, title = fields.split("\0")[:4]
    parents = listed.split()
    reviewed = Artifact.objects.filter(seat__ticket__repository=link.repository_id)
    merges_it = len(parents) == 2 and reviewed.filter(head=parents[1]).exists()
    head = parents[1] if merges_it and mirror.is_clean_merge(commit, *parents) else commit
    merge = record_merge(
        LEDGER,
        link.repository,
        kind=ArtifactKind.COMMIT,
        name=DIRECT_PUSH,
        head=head,
        commit=commit,
        merged_by=f"{committer} (as committer)",  # git does not know who pushed
        merged_at=seen_at,
        title=title,
        author=author,
        url=f"{mirror.remote.settings.url}/{link.slug}/commit/{commit}",
    )
    base = merge.round.revision.base if merge.round and not merge.stale else ""
    return set(mirror.git.text("rev-list", head, f"^{base}").split()) if base and mirror.holds(base) else set()
