"""What people need in order to stay on the pull request: the batch that waits for them, and answers to commands."""

from reviews.actions.decisions.triage import batch_version
from reviews.forges.conversation import Conversation
from reviews.forges.outgoing.review_text import BODY_LIMIT, Marker, marker_of
from reviews.forges.outgoing.sending import Overtaken, Sent, public_record, without_secrets
from reviews.forges.queries import round_page
from reviews.forges.remote import Remote
from reviews.forges.shapes import Remark
from reviews.formats import markup
from reviews.formats.markdown_findings import finding_line
from reviews.models import ForgeCommand, GitHubDelivery
from reviews.queries.rounds.record import rounds
from reviews.rules import labels
from reviews.rules.record import phrases
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import counted
from reviews.rules.vocabulary import RoundState, Route

_HOW = (
    "Comment `/ledger accept` to take these proposals. To change some and take the rest, write a line for each in one "
    "comment: `/ledger drop ID REASON`, or `defer`, `ticket` or `fix` in place of `drop`."
)


def send_batch(remote: Remote, delivery: GitHubDelivery) -> Sent:
    round = rounds().get(pk=delivery.subject)
    if round.state != RoundState.TRIAGE:
        raise Overtaken
    marker = Marker("batch", delivery.link.mark, round.pk, str(batch_version(round)))
    text = _batch_text(public_record(round), round_page(round.pk))
    return Sent("Posted the batch for triage.", say_once(remote, delivery.pull_request or 0, marker, text).html_url)


def send_answer(remote: Remote, delivery: GitHubDelivery) -> Sent:
    command = ForgeCommand.objects.get(pk=delivery.subject)
    answer = markup.text(without_secrets(command.answer))
    text = f"@{command.login} " + (f"Nothing was done. {answer}" if command.refusal else answer)
    posted = say_once(remote, command.pull_request, Marker("answer", delivery.link.mark, command.pk), text)
    return Sent(f"Answered a command of {command.actor}.", posted.html_url)


def say_once(remote: Remote, number: int, marker: Marker, text: str) -> Remark:
    """A marker that somebody else copied counts for nothing."""
    marked = [one for one in Conversation(remote, number).remarks if marker_of(one.body) == marker]
    posted = next((one for one in marked if one.is_by(remote.login)), None)
    return posted or remote.post_remark(number, marker.after(text))


def _batch_text(record: RoundRecord, page: str) -> str:
    """The instructions come first, and the weightiest findings next, since a long text loses its end."""
    waiting = [finding for finding in record.findings if finding.disposition is None]
    parts = [
        f"## Round {record.round} waits for triage",
        f"{counted(len(waiting), 'finding')} on `{record.head[:10]}`.",
    ]
    parts += [_HOW, f"[The whole batch]({page})"] if page else [_HOW]
    room = BODY_LIMIT // 2 // max(1, len(waiting))
    for route in Route:
        proposed = [finding for finding in waiting if finding.proposed is route]
        parts += [f"### Proposed: {labels.ROUTES[route]}"] if proposed else []
        for finding in proposed:
            detail = markup.text(finding.detail, min(room, 500)) if room > 50 else ""
            parts.append(finding_line(finding, phrases.panel_size(record)) + (f"\n  > {detail}" if detail else ""))
    return "\n\n".join(parts)
