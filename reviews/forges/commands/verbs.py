"""What each command does. It calls the same action as a page would, so the same roles and rules hold."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from reviews.access import Access, Actor, require
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.decisions.triage import Amendment, batch_version, refuse_batch, triage_batch
from reviews.actions.decisions.verdicts import override_verdict
from reviews.actions.opening.request import Request
from reviews.actions.opening.retry import worth_retrying
from reviews.errors import Conflict, Refusal
from reviews.forges.commands.syntax import Command
from reviews.forges.errors import Unavailable
from reviews.forges.fetching import mirror_of
from reviews.forges.incoming.reading import open_prepared, prepare, read_pull, time_for_checks
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.queries import pull_rounds
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull, Remark
from reviews.models import GitHubLink, Round
from reviews.queries.lookup import find_finding
from reviews.rules.text import listed
from reviews.rules.vocabulary import ResolutionKind, RoundState, Route, Surface

_ROUTES = {"drop": Route.DROP, "defer": Route.DEFER, "ticket": Route.TICKET, "fix": Route.FEATURE}
_BARE = ("review", "accept")
_USAGE = (
    "The commands are `/ledger review`, `accept`, `refuse REASON`, `override REASON` and `merge`, "
    "and `drop`, `defer`, `ticket`, `fix` or `addressed` with a finding's id and a reason."
)


@dataclass(frozen=True)
class Order:
    actor: Actor
    link: GitHubLink
    remote: Remote
    pull: Pull
    remark: Remark
    commands: list[Command]


def written_before(remark: Remark, moment: datetime) -> bool:
    """A forge gives whole seconds."""
    return remark.at is None or remark.at + timedelta(seconds=1) <= moment


def prepared(order: Order) -> Callable[[], str]:
    """This may use the network. The result does not: it acts, and gives the answer."""
    verbs, first = {command.verb for command in order.commands}, order.commands[0]
    if order.remark.updated_at != order.remark.at:
        # Whoever may write to a repository can edit other people's comments there.
        raise Refusal("edited_command", "That comment was edited, so it may not be yours. Write a new one.")
    if not verbs <= {*_ROUTES, *_BARE, "addressed", "refuse", "override", "merge"}:
        raise Refusal("bad_command", _USAGE)
    # `/ledger accept but not i1-F2` must not accept all.
    if wordy := next((one for one in order.commands if one.verb in _BARE and one.rest), None):
        raise Refusal("bad_command", f"`/ledger {wordy.verb}` takes no further words. {_USAGE}")
    triages = verbs <= {*_ROUTES, "accept"}
    if len(order.commands) > 1 and not (triages or verbs == {"addressed"}):
        raise Refusal("bad_command", "Those commands cannot share a comment. Write one for each.")
    require(order.actor, order.link.repository, Access.REVIEWER, person=True)
    if not order.pull.is_open:
        raise Conflict("pull_request_closed", f"#{order.pull.number} is not open.")
    round = pull_rounds(order.link, order.pull.number).filter(seat__surface=Surface.REVIEW).last()
    if first.verb == "review":
        return _review(order, round)
    if round is None:
        raise Conflict("no_round", f"#{order.pull.number} has no round yet. Start one with `/ledger review`.")
    if first.verb == "addressed":
        mirror_of(order.link, order.remote).fetch_head(order.pull.number, order.pull.head_sha)
        return partial(_claim, order, round)
    return partial(_decide, order, round) if triages else partial(_judge, order, round, first)


def _review(order: Order, last: Round | None) -> Callable[[], str]:
    on_head = last if last and last.revision.head == order.pull.head_sha else None
    if on_head and on_head.is_live:
        doing = "waits for triage" if on_head.state == RoundState.TRIAGE else "is running"
        return lambda: f"Round {on_head.number} {doing} already."
    request = Request(again=bool(on_head and not worth_retrying(on_head)))
    read = read_pull(order.link, order.remote, order.pull)
    if wait := time_for_checks(read, request):
        raise Unavailable("No check has started yet.", wait=wait, code="awaiting_checks")
    ready = prepare(order.actor, read, request)
    return lambda: f"Round {open_prepared(order.actor, ready).number} has started on {order.pull.head_sha[:10]}."


def _decide(order: Order, round: Round) -> str:
    amendments = _amendments(order.commands)
    if round.state == RoundState.CLOSED and all(command.verb == "drop" for command in order.commands):
        _refuse_unseen(order, round, round.created_at)
        for key, one in amendments.items():
            resolve_finding(order.actor, find_finding(round.seat, key), ResolutionKind.WITHDRAWN, reason=one.reason)
        return f"Withdrew {listed(list(amendments))}. The verdict stands until the next round: `/ledger review`."
    triage_batch(order.actor, round, amendments, version=_seen_version(order, round))
    changed = ", ".join(f"{command.verb} {command.rest.split()[0]}" for command in order.commands if command.rest)
    return f"Round {round.number} is triaged" + (
        f": {changed}, and the rest as proposed." if changed else " as proposed."
    )


def _claim(order: Order, round: Round) -> str:
    claims, head = [_finding_and_reason(command) for command in order.commands], order.pull.head_sha
    for key, note in claims:
        resolve_finding(
            order.actor, find_finding(round.seat, key), ResolutionKind.ADDRESSED, revision=head, reason=note
        )
    return f"The next round checks whether {head[:10]} addresses {listed([key for key, _ in claims])}."


def _judge(order: Order, round: Round, command: Command) -> str:
    if command.verb == "refuse":
        refuse_batch(order.actor, round, command.rest, version=_seen_version(order, round))
        return f"The batch of round {round.number} is refused, which escalates the round."
    verdict = round.verdicts.order_by("id").last()
    _refuse_unseen(order, round, verdict.created_at if verdict else round.created_at)
    if command.verb == "override":
        override_verdict(order.actor, round, command.rest)
        return f"The verdict of round {round.number} is overridden."
    order_merge(order.actor, round, command.rest)
    return f"The merge of {round.revision.head[:10]} is ordered."


def _amendments(commands: list[Command]) -> dict[str, Amendment]:
    amendments: dict[str, Amendment] = {}
    for command in (one for one in commands if one.verb in _ROUTES):
        key, reason = _finding_and_reason(command)
        if key.lower() in map(str.lower, amendments):
            raise Refusal("bad_command", f"That comment decides {key} twice.")
        amendments[key] = Amendment(_ROUTES[command.verb], reason)
    return amendments


def _finding_and_reason(command: Command) -> tuple[str, str]:
    key, _, reason = " ".join(command.rest.split()).partition(" ")
    if not (key := key.strip("`*:,")):
        raise Refusal("bad_command", f"Name the finding, as in `/ledger {command.verb} i1-F2 REASON`.")
    return key, reason


def _seen_version(order: Order, round: Round) -> int:
    version = batch_version(round)
    newest = round.appearances.filter(pk=version, proposal__isnull=False).values_list("proposal__created_at", flat=True)
    _refuse_unseen(order, round, newest.first() or round.created_at)
    return version


def _refuse_unseen(order: Order, round: Round, since: datetime) -> None:
    """A comment can be read late, and must not decide what its author has never seen."""
    if written_before(order.remark, since):
        message = f"That was written before round {round.number} stood as it does now. Look again, and say it anew."
        raise Conflict("stale_command", message)
