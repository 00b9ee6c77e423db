"""A merge queue waits for the status on a commit of its own. That passes if all that it adds to its base has passed."""

import re

from reviews.forges.fetching import mirror_of
from reviews.forges.mirror import QUEUES, Mirror
from reviews.forges.outgoing.outbox import Kind, queue
from reviews.forges.outgoing.sending import Overtaken, Sent, without_secrets
from reviews.forges.outgoing.status_text import Status, description, worst
from reviews.forges.outgoing.statuses import present_status
from reviews.forges.queries import round_page
from reviews.forges.remote import Remote
from reviews.models import GitHubDelivery, GitHubLink
from reviews.rules.vocabulary import Surface

_ENTRY = re.compile(rf"^(\w+) {QUEUES}/.+/pr-([1-9][0-9]{{0,8}})-\w+$", re.MULTILINE)


def queue_statuses(link: GitHubLink, mirror: Mirror) -> None:
    """For each entry that is new, or older than a change of some pull request's status."""
    for commit, number in _entries(mirror).items() if link.is_live else ():
        last = link.deliveries.filter(kind=Kind.QUEUE, subject=commit).order_by("id").last()
        if not last or link.deliveries.filter(kind=Kind.STATUS, pk__gt=last.pk).exists():
            queue(link, Kind.QUEUE, commit, None, number)


def send_queue_status(remote: Remote, delivery: GitHubDelivery) -> Sent:
    mirror, commit = mirror_of(delivery.link, remote), delivery.subject
    mirror.fetch_landings()
    if commit not in (entries := _entries(mirror)):
        raise Overtaken
    status = _entry_status(delivery.link, mirror, entries, commit)
    text, page = description(without_secrets(status.text)), round_page(status.round) if status.round else ""
    remote.set_status(commit, remote.settings.status_context, status.state, text, page)
    return Sent(f"{status.state} on {commit[:10]} in the merge queue: {text}")


def _entries(mirror: Mirror) -> dict[str, int]:
    """The pull request of each commit that is in a queue."""
    refs = mirror.git.text("for-each-ref", "--format=%(objectname) %(refname)", QUEUES)
    return {commit: int(number) for commit, number in _ENTRY.findall(refs)}


def _entry_status(link: GitHubLink, mirror: Mirror, entries: dict[str, int], commit: str) -> Status:
    """A branch's name proves nothing, so the commit has to be what merging the reviewed head would give."""
    pull, git = mirror.remote.pull(entries[commit]), mirror.git
    added = git.text("rev-list", "--first-parent", commit, f"^{mirror.fetch_pull(pull)}").split()
    if not added:
        raise Overtaken  # it is merged
    ahead = next((one for one in added[1:] if one in entries), None)
    if not mirror.is_clean_merge(commit, ahead or f"{added[-1]}^", pull.head_sha):
        return Status("failure", f"This is not the head of #{pull.number} merged onto its base, so nobody reviewed it.")
    try:
        own = present_status(link, Surface.REVIEW, pull.head_sha)
    except Overtaken:
        own = Status("pending", "It has no round.")
    own = own._replace(text=f"#{pull.number}: {own.text}")
    return worst([own, _entry_status(link, mirror, entries, ahead)]) if ahead else own
