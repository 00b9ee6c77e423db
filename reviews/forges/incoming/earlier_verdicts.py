"""Finding the verdicts that stand on a forge for a seat which the ledger does not know."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reviews.forges.conversation import Conversation
from reviews.forges.incoming.posted_verdicts import PostedVerdict, has_verdict_heading, read_verdict
from reviews.forges.incoming.tickets import Tickets, claims, references
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull, Remark, Review
from reviews.rules.text import counted
from reviews.rules.vocabulary import Outcome

_MOST_PULLS = 500
_REVIEW_OUTCOMES = {"APPROVED": Outcome.APPROVED, "CHANGES_REQUESTED": Outcome.CHANGES_REQUESTED}


class Found(NamedTuple):
    remark: Remark
    verdict: PostedVerdict
    pull: Pull  # where it stands; for one on the ticket's issue, the pull request under review


def earlier_verdicts(here: Conversation, tickets: Tickets, ticket: int, seat: str) -> tuple[list[Found], str]:
    """Those of trusted accounts, oldest first, and why they are not the whole dossier, if they are not."""
    found, unattributed = [], []
    for remark, pull in _written(here, tickets, ticket):
        verdict = read_verdict(remark.body, formal=isinstance(remark, Review))
        if verdict is None:
            if has_verdict_heading(remark.body) and _is_trusted(here.remote, remark):
                unattributed.append(f"the verdict at {remark.html_url} does not say which seat gave it")
        elif verdict.seat == seat and not verdict.void and _is_trusted(here.remote, remark):
            verdict.outcome = verdict.outcome or _REVIEW_OUTCOMES.get(getattr(remark, "state", ""))
            found.append(Found(remark, verdict, pull))
    found.sort(key=lambda one: (str(one.remark.at), one.pull.number))
    return found, _what_is_missing(found) or next(iter(unattributed), "")


def _written(here: Conversation, tickets: Tickets, ticket: int) -> Iterator[tuple[Remark, Pull]]:
    assert here.pull
    remote, issue = here.remote, tickets.issues.get(ticket)
    if issue and issue.comments:
        yield from ((remark, here.pull) for remark in remote.remarks(ticket))
    others = [Conversation(remote, pull.number, pull) for pull in _other_pulls(here, tickets, ticket)]
    for place in [*others, here]:
        assert place.pull
        yield from ((remark, place.pull) for remark in [*place.reviews, *place.remarks])


def _other_pulls(here: Conversation, tickets: Tickets, ticket: int) -> Iterator[Pull]:
    """A forge links only `#12` to its issue, and not `Ticket: 12` or a file, so the descriptions are read."""
    names = {name for name, number in tickets.numbers.items() if number == ticket}
    remote, issue = here.remote, tickets.issues.get(ticket)
    for pull in islice(remote.recent_pulls("all"), _MOST_PULLS) if names else ():
        if issue and issue.created_at and pull.updated_at < issue.created_at:
            break
        its_tickets = claims(pull.body, remote.slug, remote.settings.url) or references(pull)[:1]
        if pull.number != here.number and names.intersection(its_tickets):
            yield pull


def _is_trusted(remote: Remote, remark: Remark) -> bool:
    return remark.author.lower() in {login.lower() for login in (remote.login, *remote.settings.trusted_logins)}


def _what_is_missing(found: list[Found]) -> str:
    known = {key for one in found for key in one.verdict.findings}
    for position, (remark, verdict, _) in enumerate(found, 1):
        if verdict.outcome is None:
            fault = "names no outcome"
        elif verdict.round > position:
            fault = f"is that of round {verdict.round}, and an earlier one is missing"
        elif verdict.left_out:
            fault = f"leaves out {counted(verdict.left_out, 'finding')}"
        elif lost := sorted(verdict.audit.keys() - known):
            fault = f"audits {lost[0]}, which no verdict lists"
        elif verdict.outcome is Outcome.CHANGES_REQUESTED and not (verdict.findings or verdict.audit):
            fault = "requests changes, and has no finding that can be read"
        else:
            continue
        return f"the verdict at {remark.html_url} {fault}"
    return ""
