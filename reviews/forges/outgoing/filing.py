"""Filing a ticket recommendation as an issue: on a person's word, and once."""

from datetime import timedelta

from reviews.access import Access, Actor, require
from reviews.actions.journal import on_round
from reviews.errors import Conflict
from reviews.forges.outgoing.outbox import Kind, State, queue
from reviews.forges.outgoing.review_text import Marker, marker_of
from reviews.forges.outgoing.sending import Sent, public_record
from reviews.forges.queries import live_link, pull_number, round_page
from reviews.forges.remote import Remote
from reviews.formats.markdown_findings import finding_body
from reviews.models import GitHubDelivery, GitHubOrder, Round
from reviews.queries.lookup import find_finding
from reviews.queries.rounds.record import round_record, rounds
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.text import shorten
from reviews.rules.vocabulary import RoundState, Route

_LONGEST_TITLE = 250
_CLOCK_SLACK = timedelta(hours=1)


def file_ticket(actor: Actor, round: Round, key: str) -> GitHubDelivery:
    """Asking again, also from a later round, gives the first delivery unless that failed."""
    require(actor, round.repository, Access.REVIEWER, person=True)
    link = live_link(round.repository)
    with on_round(round, actor, "file_ticket") as journal:
        finding = find_finding(round.seat, key)
        _recommended(round_record(round), finding.key)
        filed = link.deliveries.filter(kind=Kind.ISSUE, subject=str(finding.pk), state__in=[State.PENDING, State.SENT])
        if delivery := filed.first():
            return delivery
        if not GitHubOrder.objects.filter(finding=finding).exists():
            journal.add(GitHubOrder(round=round, finding=finding, actor=actor.name))
        return queue(link, Kind.ISSUE, str(finding.pk), round, pull_number(round.artifact))


def send_issue(remote: Remote, delivery: GitHubDelivery) -> Sent:
    order = GitHubOrder.objects.select_related("finding").get(finding=int(delivery.subject))
    assert order.finding
    marker = Marker("issue", delivery.link.mark, order.round_id, findings=(order.finding.key,))
    own = remote.own_issues(since=order.created_at - _CLOCK_SLACK)
    issue = next((one for one in own if marker_of(one.body) == marker), None)
    if issue is None:
        record = public_record(rounds().get(pk=delivery.round_id or 0))
        finding, page = _recommended(record, order.finding.key), round_page(record.id)
        origin = [
            f"Raised on #{delivery.pull_request}." if delivery.pull_request else "",
            f"[The whole record]({page})" if page else "",
        ]
        body = marker.after(f"{finding_body(finding, record)}\n\n{' '.join(origin).strip()}")
        title = shorten(" ".join(finding.title.replace("@", "@\u200b").split()), _LONGEST_TITLE)
        issue = remote.file_issue(title, body)
    return Sent(f"Filed {order.finding.key} as #{issue.number}.", issue.html_url)


def _recommended(record: RoundRecord, key: str) -> FindingRecord:
    finding = next((one for one in record.findings if one.id == key), None)
    if record.state is not RoundState.CLOSED:
        raise Conflict("no_verdict", f"Round {record.id} is not closed, so none of its findings can be filed.")
    if not finding or finding.disposition is not Route.TICKET:
        raise Conflict("not_a_ticket", f"{key} is not a ticket recommendation of round {record.id}.")
    return finding
