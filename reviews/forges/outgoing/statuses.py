"""The commit status that a branch's protection can require."""

from reviews.forges.outgoing.sending import Overtaken, Sent, public_record, without_secrets
from reviews.forges.outgoing.status_text import Status, description, refusal_status, round_status, worst
from reviews.forges.queries import pull_rounds, round_page
from reviews.forges.remote import Remote
from reviews.models import Artifact, GitHubDelivery, GitHubLink
from reviews.rules.vocabulary import Surface


def send_status(remote: Remote, delivery: GitHubDelivery) -> Sent:
    surface, head = delivery.subject.split(":")
    status = present_status(delivery.link, surface, head)
    # Only a review of the code may satisfy the required check.
    context = remote.settings.status_context + ("" if surface == Surface.REVIEW else f"/{surface}")
    page = round_page(status.round) if status.round else ""
    text = description(without_secrets(status.text))
    note = f"{status.state} on {head[:10]}: {text}"
    if _stands_already(delivery, note):
        raise Overtaken
    remote.set_status(head, context, status.state, text, page)
    return Sent(note)


def _stands_already(delivery: GitHubDelivery, note: str) -> bool:
    """Only if the very last try said the same and got through: one that failed may have been stored."""
    tried = delivery.link.deliveries.filter(kind=delivery.kind, subject=delivery.subject, tries__gt=0)
    last = tried.exclude(pk=delivery.pk).order_by("tried_at").last()
    same = last and (last.state, last.note, last.round_id) == (GitHubDelivery.State.SENT, note, delivery.round_id)
    return bool(same) and delivery.tries == 1


def present_status(link: GitHubLink, surface: str, head: str) -> Status:
    """A status belongs to a commit, which several pull requests may have as their head. It passes only if all do."""
    on_head = pull_rounds(link).filter(revision__head=head, seat__surface=surface)
    newest = list({round.artifact.name: round for round in on_head}.values())
    waiting = [one for one in newest if one.artifact.state == Artifact.State.OPEN and one.artifact.head == head]
    statuses = [round_status(public_record(round)) for round in waiting or newest[-1:]]
    if surface == Surface.REVIEW:
        refusals = link.pulls.filter(head=head).exclude(refusal="")
        statuses = [refusal_status(pull.refusal) for pull in refusals] + statuses
    if not statuses:
        raise Overtaken  # a fixer has moved its round on
    return worst(statuses)
