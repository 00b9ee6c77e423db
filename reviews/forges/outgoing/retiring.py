"""Saying on a ticket's issue that its seat was retired."""

from reviews.errors import Conflict
from reviews.forges.outgoing.answering import say_once
from reviews.forges.outgoing.outbox import Kind, queue
from reviews.forges.outgoing.review_text import Marker
from reviews.forges.outgoing.sending import Sent, without_secrets
from reviews.forges.queries import link_of, pull_number, pull_rounds
from reviews.forges.remote import Remote
from reviews.formats import markup
from reviews.models import GitHubDelivery, Retirement, Ticket
from reviews.models.tickets import FIRST_OWN_TICKET
from reviews.queries.lookup import ticket_text


def publish_retirement(retirement: Retirement) -> None:
    seat = retirement.generation.seat
    if (link := link_of(seat.ticket.repository_id)) and link.is_live:
        last = pull_rounds(link).filter(seat=seat).last()
        if last or seat.ticket.number < FIRST_OWN_TICKET:
            queue(link, Kind.RETIREMENT, str(retirement.pk), last, pull_number(last.artifact) if last else None)


def send_retirement(remote: Remote, delivery: GitHubDelivery) -> Sent:
    retirement = Retirement.objects.get(pk=delivery.subject)
    retired = retirement.generation
    number = _issue_of(remote, retired.seat.ticket) or delivery.pull_request
    if not number:
        raise Conflict("no_issue", f"{retired.seat.key} has no issue or pull request to post its retirement on.")
    marker = Marker("retirement", delivery.link.mark, retirement.pk)
    successor = markup.code(f"{retired.seat.key}#{retired.number + 1}")
    text = (
        f"## Seat retired\n\n{markup.text(retirement.actor)} retired {markup.code(retired.key)}. "
        f"Its successor {successor} inherits the dossier, and reads everything again.\n\n"
        f"{markup.quoted(without_secrets(retirement.reason), 'Cause')}"
    )
    url = say_once(remote, number, marker, text).html_url
    return Sent(f"Posted the retirement of {retired.key} on #{number}.", url)


def _issue_of(remote: Remote, ticket: Ticket) -> int | None:
    """A ticket that is a file, or was written in the ledger, may share its number with an unrelated issue."""
    issue = remote.issue(ticket.number) if ticket.number < FIRST_OWN_TICKET else None
    return issue.number if issue and ticket_text(ticket).title in ("", issue.title) else None
