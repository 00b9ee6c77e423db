"""Bringing in past pull requests with their review comments, so that reports are of use on the first day."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reviews.access import LEDGER, Access, Actor, require
from reviews.actions.journal import Journal, journalled
from reviews.actions.opening.placement import place
from reviews.actions.pipeline.artifacts import end
from reviews.actions.pipeline.batch import current_appearances, write_proposals
from reviews.actions.pipeline.joining import join_reports
from reviews.actions.tickets import revise_ticket
from reviews.config import load_config
from reviews.forges.clients import client
from reviews.forges.conversation import Conversation
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.endings import note_ended
from reviews.forges.incoming.past_rounds import PastReview, begin_past_round, close_past_round, past_change
from reviews.forges.queries import pull_artifacts, pull_name, required_link
from reviews.forges.remote import Remote
from reviews.forges.reviewing.reports import placed, reply_of, said_by
from reviews.forges.shapes import InlineComment, Pull, Review
from reviews.models import Artifact, Audit, Disposition, GitHubLink, Repository, Round
from reviews.queries.rounds.record import build_record
from reviews.rules.vocabulary import Outcome, Surface, Vote


class Imported(NamedTuple):
    pull: Pull
    rounds: int


def import_pull_requests(actor: Actor, repository: Repository, most: int) -> Iterator[Imported]:
    """The most recent closed ones that the ledger does not have. Each is stored by itself, so it can be run again."""
    require(actor, repository, Access.LEAD, person=True)
    link = required_link(repository)
    remote = client(link)
    for listed in list(islice(remote.recent_pulls("closed"), most)):
        number = listed.number
        if not (pull_artifacts(link, number).exists() or repository.merges.filter(name=pull_name(number)).exists()):
            pull = remote.pull(number)
            yield Imported(pull, _import(actor, link, remote, pull))


def _import(actor: Actor, link: GitHubLink, remote: Remote, pull: Pull) -> int:
    conversation = Conversation(remote, pull.number, pull)
    reviews = list(_reviews(link, conversation, pull))
    resolved = {
        (one.author, seen.path, seen.title)
        for one in conversation.inline
        if not one.in_reply_to_id and (seen := placed(one)) and conversation.is_resolved(one)
    }
    with journalled(link.repository, actor, "import_pull_request") as journal:
        artifact = None
        for past in reviews:
            # On a ticket of its own number: a real ticket's later rounds would have to audit what was said here.
            artifact = place(journal, past.change, Surface.REVIEW, pull.number)
            if past is reviews[0] and artifact.rounds.exists():
                return 0  # another import was quicker
            revise_ticket(journal, artifact.seat.ticket, title=pull.title)
            round = begin_past_round(journal, artifact, past)
            _join(journal, round, resolved)
            close_past_round(journal, round, past)
        if artifact:
            journal.change(artifact, head=pull.head_sha)
            end(journal, artifact, Artifact.State.MERGED if pull.merged_at else Artifact.State.CLOSED)
        note_ended(link, remote, pull)
    return len(reviews)


def _reviews(link: GitHubLink, conversation: Conversation, pull: Pull) -> Iterator[PastReview]:
    """One for each head that somebody other than the author reviewed."""
    written: list[Review | InlineComment] = [*conversation.reviews, *conversation.inline]
    written = sorted((one for one in written if one.author != pull.author and one.commit), key=lambda one: str(one.at))
    mirror, stances = mirror_of(link, conversation.remote), dict[str, Vote]()
    for head in dict.fromkeys(one.commit for one in written):
        on_head = [one for one in written if one.commit == head]
        logins = list(dict.fromkeys(one.author for one in on_head))[: load_config().limits.reviewers]
        replies = {name: r for name in logins if (r := reply_of(said_by(conversation, name, head))) and r.report}
        if not replies:
            continue
        stances |= {name: reply.report.vote for name, reply in replies.items() if reply.report and reply.report.vote}
        approves = any(stances.get(name) is Vote.MERGE for name in replies)
        outcome = Outcome.APPROVED if approves else Outcome.COMMENTED
        outcome = Outcome.CHANGES_REQUESTED if Vote.REVISE in stances.values() else outcome
        mirror.fetch_commit(pull.base_sha)
        mirror.fetch_commit(head)
        yield PastReview(
            past_change(mirror.git, pull, head), on_head[0].at or pull.created_at, outcome, replies, pull.html_url
        )


def _join(journal: Journal, round: Round, resolved: set[tuple[str, str | None, str]]) -> None:
    """Nobody triaged these, so they take the usual proposals. A finding whose threads are resolved is not left open."""
    join_reports(journal, round, build_record(round))
    write_proposals(journal, round, build_record(round))
    appearances, pks = current_appearances(round), dict(round.seat.findings.values_list("key", "pk"))
    for finding in build_record(round).findings:
        route = finding.proposed or ""
        journal.add(Disposition(appearance_id=appearances[finding.id], route=route, by_person=False, actor=LEDGER.name))
        if all((source.reviewer, source.path, source.title) in resolved for source in finding.sources):
            note = "Its thread was resolved on the pull request."
            journal.add(Audit(round=round, finding_id=pks[finding.id], accepted=True, status="accepted", note=note))
