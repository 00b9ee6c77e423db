"""Closing a pull request that a lead has abandoned. Its verdict says why."""

from reviews.errors import Conflict
from reviews.forges.github.incoming.endings import note_ended
from reviews.forges.github.outgoing.outbox import Kind, queue
from reviews.forges.github.outgoing.sending import Sent
from reviews.forges.github.queries import link_of, pull_number
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.pulls import get_pull
from reviews.models import GitHubDelivery, Round


def close_pull(round: Round) -> None:
    number = pull_number(round.artifact)
    if number and (link := link_of(round.repository_id)) and link.is_live:
        queue(link, Kind.CLOSING, str(number), round, number)


def send_closing(github: GitHub, delivery: GitHubDelivery) -> Sent:
    pull = get_pull(github, delivery.pull_request or 0)
    if pull.is_open:
        github.write("PATCH", f"pulls/{pull.number}", state="closed")
        pull = get_pull(github, pull.number)
    note_ended(delivery.link, github, pull)
    if pull.merged_at:
        raise Conflict("pull_request_closed", f"#{pull.number} was merged before it could be closed.")
    return Sent(f"Closed #{pull.number}, and kept its branch.", pull.html_url)
