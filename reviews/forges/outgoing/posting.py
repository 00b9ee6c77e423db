"""One verdict for a round, updated in place, and formal reviews that say no more than the ledger does."""

from typing import NamedTuple

from reviews.forges.conversation import Conversation
from reviews.forges.errors import ForgeError
from reviews.forges.outgoing.outbox import Kind
from reviews.forges.outgoing.review_text import Marker, inline_comments, marker_of, verdict_text
from reviews.forges.outgoing.sending import Overtaken, Sent, public_record
from reviews.forges.queries import pull_rounds, round_page
from reviews.forges.remote import Event, Remote
from reviews.forges.shapes import Remark, Review
from reviews.formats.markdown import verdict_words
from reviews.models import GitHubDelivery, GitHubLink, Round
from reviews.models.tickets import FIRST_OWN_TICKET
from reviews.queries.rounds.record import round_record
from reviews.rules.changes.diff import parse_diff
from reviews.rules.record.record import RoundRecord
from reviews.rules.vocabulary import Outcome, RoundState, Surface

_EVENTS = {"APPROVED": "APPROVE", "CHANGES_REQUESTED": "REQUEST_CHANGES"}
_REFUSED = (403, 404, 410, 422)


class Posted(NamedTuple):
    marker: Marker
    remark: Remark


def send_verdict(remote: Remote, delivery: GitHubDelivery) -> Sent:
    number, root = delivery.pull_request or 0, int(delivery.subject)
    chain = [round for round in pull_rounds(delivery.link, number) if round.root_id == root and round.outcome]
    if not chain or chain[-1].is_live:
        raise Overtaken
    publication = _Publication(remote, delivery, chain[-1])
    sent = publication.send()
    _dismiss_outdated(remote, delivery.link, number, publication.reviews)
    return sent


def send_dismissal(remote: Remote, delivery: GitHubDelivery) -> Sent:
    number = delivery.pull_request or 0
    if not _dismiss_outdated(remote, delivery.link, number, _own(remote, Conversation(remote, number).reviews)):
        raise Overtaken
    return Sent("Dismissed a review that no longer holds.")


class _Publication:
    def __init__(self, remote: Remote, delivery: GitHubDelivery, round: Round) -> None:
        self.remote, self.delivery, self.round = remote, delivery, round
        self.link, self.number, self.record = delivery.link, delivery.pull_request or 0, public_record(round)
        self.marker = Marker("verdict", self.link.mark, round.root_id, self.record.head)
        self.reviews = _own(remote, Conversation(remote, self.number).reviews)
        own_pull = self.record.opening.authors[0].lower() == remote.login.lower()
        in_force = (
            self.record.state is RoundState.CLOSED and not self.record.stale and _newest(self.link, round) == round
        )
        self.event: Event = _event(self.record) if in_force and not own_pull else "COMMENT"
        shown = {key for one in self.reviews for key in one.marker.findings}
        most = remote.settings.inline_comments - sum(len(one.marker.findings) for one in self._mine(self.reviews))
        diffs = parse_diff(round.revision.diff.text) if in_force else []
        self.inline = inline_comments(self.record, diffs, self.marker, shown, most)

    def send(self) -> Sent:
        posted = next(iter(self._mine(self.reviews, "verdict")), None) or self._plain_verdict()
        if posted is None:
            return Sent("Posted the verdict.", self._post()) if not self.record.void else Sent("Nothing to annotate.")
        formal = isinstance(posted.remark, Review)
        body = self._body(posted.marker, formal=formal)
        if body != posted.remark.body:
            self.remote.edit(self.number, posted.remark, body)
        stances = [_EVENTS.get(_state(one), "") for one in self._mine(self.reviews) if _state(one) != "COMMENTED"]
        # A review's state cannot be edited. One that a person dismissed is not put back unless the verdict changed.
        reissued = self.round.retry_of_id or len(self.record.verdicts) > 1
        changed = self.event != "COMMENT" and stances[-1:] != [self.event] and reissued
        if formal and (changed or (self.inline and reissued)):
            words = f"[The verdict]({posted.remark.html_url}) was issued again: {verdict_words(self.record)}."
            self._review("update", words, self.event if changed else "COMMENT")
        return Sent("Updated the verdict.", posted.remark.html_url)

    def _post(self) -> str:
        """As a formal review, else in the pull request's conversation, else on the ticket's issue."""
        refusals = []
        for number in (None, *self._conversations()):
            try:
                if number is None:
                    return self._review("verdict", "", self.event)
                body = self._body(self.marker, formal=False)
                return self.remote.post_remark(number, body).html_url
            except ForgeError as error:
                if error.status not in _REFUSED:
                    raise
                refusals.append(error)
        raise refusals[0]

    def _review(self, kind: str, words: str, event: Event) -> str:
        inline = self.inline
        while True:
            marker = self.marker._replace(kind=kind, findings=tuple(inline))
            body = marker.after(words) if words else self._body(marker, formal=True)
            try:
                made = self.remote.post_review(self.number, self.record.head, event, body, [*inline.values()])
            except ForgeError as error:
                about_event = any(word in error.said.lower() for word in ("approve", "request changes"))
                if error.status != 422 or not (inline or event != "COMMENT"):
                    raise
                # One anchor that the forge does not take fails the whole review.
                event, inline = (
                    ("COMMENT", inline) if event != "COMMENT" and (about_event or not inline) else (event, {})
                )
            else:
                self.reviews.append(Posted(marker, made))
                return made.html_url

    def _plain_verdict(self) -> Posted | None:
        """Only an earlier try can have left one, so a first try saves the requests."""
        tried = self.link.deliveries.filter(kind=Kind.VERDICT, subject=self.delivery.subject, tries__gt=0)
        if self.delivery.tries == 1 and tried.count() == 1:
            return None
        for number in self._conversations():
            try:
                remarks = Conversation(self.remote, number).remarks
            except ForgeError as error:
                if number == self.number or error.status not in _REFUSED:
                    raise
                continue
            if found := self._mine(_own(self.remote, remarks), "verdict"):
                return found[0]
        return None

    def _conversations(self) -> list[int]:
        ticket = self.round.ticket.number
        return list(dict.fromkeys([self.number, *([ticket] if ticket < FIRST_OWN_TICKET else [])]))

    def _body(self, marker: Marker, *, formal: bool) -> str:
        text = verdict_text(self.record, round_page(self.round.pk), formal=formal)
        return marker._replace(head=self.record.head).after(text)

    def _mine(self, posted: list[Posted], kind: str = "") -> list[Posted]:
        mine = [one for one in posted if (one.marker.ledger, one.marker.round) == (self.link.mark, self.round.root_id)]
        return [one for one in mine if kind in ("", one.marker.kind)]


def _own(remote: Remote, remarks: list[Remark] | list[Review]) -> list[Posted]:
    """A marker that somebody else copied counts for nothing."""
    marked = [Posted(marker, one) for one in remarks if (marker := marker_of(one.body))]
    return [one for one in marked if one.remark.author.lower() == remote.login.lower()]


def _state(posted: Posted) -> str:
    return posted.remark.state if isinstance(posted.remark, Review) else ""


def _event(record: RoundRecord) -> Event:
    """An override passes the status, and is nobody's approval."""
    if record.surface is not Surface.REVIEW or record.override:
        return "COMMENT"
    return (
        "APPROVE" if record.passes else "REQUEST_CHANGES" if record.outcome is Outcome.CHANGES_REQUESTED else "COMMENT"
    )


def _newest(link: GitHubLink, round: Round) -> Round | None:
    return pull_rounds(link).filter(artifact=round.artifact_id).last()


def _dismiss_outdated(remote: Remote, link: GitHubLink, number: int, reviews: list[Posted]) -> bool:
    """A forge counts an account's last approval or request for changes, until it is dismissed."""
    standing = [one for one in reviews if _state(one) != "COMMENTED"][-1:]
    on_code = list(pull_rounds(link, number).filter(seat__surface=Surface.REVIEW))
    if not (standing and on_code and (state := _state(standing[0])) in _EVENTS):
        return False
    marker = standing[0].marker
    its_own = [round for round in on_code if (link.mark, round.root_id) == (marker.ledger, marker.round)]
    if state == "APPROVED":
        refused = link.pulls.filter(number=number).exclude(refusal="").exists()
        holds = on_code[-1] in its_own and not refused and _event(round_record(on_code[-1])) == "APPROVE"
        cause = "" if holds else "This approval no longer holds."
    elif its_own and its_own[-1].state == RoundState.VOID:
        cause = "Its round is void."
    else:
        closed = [round for round in on_code if round.state == RoundState.CLOSED][-1:]
        cleared = closed and (
            closed[0].outcome in (Outcome.APPROVED, Outcome.COMMENTED) or closed[0].overrides.exists()
        )
        cause = f"Round {closed[0].number} no longer requests changes, or was overridden." if cleared else ""
    if cause:
        remote.dismiss(number, standing[0].remark, cause)
    return bool(cause)
