"""Resolving the ledger's own threads, once an audit has accepted their fixes."""

from reviews.forges.conversation import Conversation
from reviews.forges.outgoing.review_text import marker_of
from reviews.forges.outgoing.sending import Overtaken, Sent
from reviews.forges.remote import Remote
from reviews.models import GitHubDelivery
from reviews.queries.rounds.record import round_record, rounds
from reviews.rules.text import listed
from reviews.rules.vocabulary import RoundState


def send_threads(remote: Remote, delivery: GitHubDelivery) -> Sent:
    round = rounds().get(pk=delivery.round_id or 0)
    if round.state != RoundState.CLOSED or not remote.resolves_threads:
        raise Overtaken
    mended = {entry.finding for entry in round_record(round).audit if entry.accepted}
    # Another seat, or another ledger, has findings with the same ids.
    own_rounds = set(round.seat.rounds.values_list("pk", flat=True))
    conversation = Conversation(remote, delivery.pull_request or 0)
    resolved: list[str] = []
    for comment in conversation.inline:
        marker = marker_of(comment.body) if comment.is_by(remote.login) else None
        if not (marker and marker.ledger == delivery.link.mark and marker.round in own_rounds):
            continue
        if mended.intersection(marker.findings) and (thread := conversation.threads.get(comment.id)):
            resolved += marker.findings
            if not thread.resolved:
                remote.resolve(thread)
    if not resolved:
        raise Overtaken
    return Sent(f"Resolved the threads of {listed(resolved)}.")
