"""Closing a pull request that a lead has abandoned. Its verdict says why."""

from reviews.errors import Conflict
from reviews.forges.incoming.endings import note_ended
from reviews.forges.outgoing.outbox import Kind, queue
from reviews.forges.outgoing.sending import Sent
from reviews.forges.queries import link_of, pull_number
from reviews.forges.remote import Remote
from reviews.models import GitHubDelivery, Round


def close_pull(round: Round) -> None:
    number = pull_number(round.artifact)
    if number and (link := link_of(round.repository_id)) and link.is_live:
        queue(link, Kind.CLOSING, str(number), round, number)


def send_closing(remote: Remote, delivery: GitHubDelivery) -> Sent:
    pull = remote.pull(delivery.pull_request or 0)
    if pull.is_open:
        remote.close(pull.number)
        pull = remote.pull(pull.number)
    note_ended(delivery.link, remote, pull)
    if pull.merged_at:
        raise Conflict("pull_request_closed", f"#{pull.number} was merged before it could be closed.")
    return Sent(f"Closed #{pull.number}, and kept its branch.", pull.html_url)
