"""Carrying out the new commands on a pull request. A command and its effect are stored together, so each runs once."""

from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from reviews.actions.journal import journalled
from reviews.errors import Refusal
from reviews.forges.commands.accounts import actor_of, heard
from reviews.forges.commands.syntax import commands_in
from reviews.forges.commands.verbs import Order, prepared, written_before
from reviews.forges.conversation import Conversation, is_ours
from reviews.forges.errors import Unavailable
from reviews.forges.outgoing.outbox import Kind, queue
from reviews.forges.remote import Remote
from reviews.forges.shapes import Pull
from reviews.models import ForgeCommand, GitHubLink
from reviews.rules.text import shorten
from reviews.secrets.masking import mask

_LAG = timedelta(minutes=5)  # of a forge's lists, and of its clock


def obey_comments(link: GitHubLink, remote: Remote, pull: Pull) -> None:
    """Only a linked person with a role gets an answer, so a stranger cannot make the ledger write."""
    if not (accounts := {one.forge_id: one for one in heard(link)}):
        return
    started, row = timezone.now(), link.pulls.filter(number=pull.number)
    # What was passed over once stays so, also after its author has been given a role.
    heard_at = row.values_list("heard_at", flat=True).first()
    since = max(link.created_at, heard_at - _LAG) if heard_at else link.created_at
    done = set(link.commands.filter(pull_request=pull.number).values_list("comment", flat=True))
    for remark in Conversation(remote, pull.number, pull).remarks:
        account = accounts.get(remark.author_id or 0)
        if not account or remark.id in done or remark.by_bot or remark.app or is_ours(remark):
            continue
        is_old = written_before(remark, max(account.linked_at, since))
        if not is_old and (commands := commands_in(remark.body)):
            _obey(Order(actor_of(remark, account), link, remote, pull, remark, commands))
    row.update(heard_at=started)


def _obey(order: Order) -> None:
    try:
        act = prepared(order)
        with transaction.atomic():
            _store(order, act())
    except Unavailable:
        raise
    except Refusal as refusal:
        if refusal.code == "github_credentials":
            raise
        with suppress(IntegrityError):
            _store(order, refusal.message, refusal.code)
    except IntegrityError:
        if not order.link.commands.filter(comment=order.remark.id).exists():
            raise


def _store(order: Order, answer: str, refusal: str = "") -> None:
    link, number = order.link, order.pull.number
    with journalled(link.repository, order.actor, "comment_command") as journal:
        journal.detail |= {"pull_request": number, "comment": order.remark.id}
        command = ForgeCommand(link=link, pull_request=number, comment=order.remark.id, login=order.remark.author)
        command.actor, command.reason = order.actor.name, shorten("\n".join(map(str, order.commands)), 20_000)
        command.answer, command.refusal = mask(answer), refusal
        journal.add(command)
        if link.is_live:
            queue(link, Kind.ANSWER, str(command.pk), None, number)
