"""Who held which role and token in a repository, and which settings it had, as stretches of time."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from reviews.models import AccessChange, Repository, Token

UNKNOWN = "not recorded"
ADMINISTRATOR = "administrator"
SETTINGS = ("policy", "forbid_self_override", "authors_may_clear", "commands_on_forks", "due_days")


class _Change(NamedTuple):
    at: datetime
    by: str
    value: Any


@dataclass(frozen=True)
class Stretch:
    subject: str  # an account or a setting
    value: Any  # a role, a token, or what the setting was
    start: datetime
    started_by: str
    end: datetime | None = None
    ended_by: str = ""


class History:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        # An entry is canonical JSON, and begins with its action.
        actions = ("add_repository", "set_role", "configure_repository")
        wanted = Q(*(Q(text__startswith=f'{{"action":"{one}"') for one in actions), _connector=Q.OR)
        self.entries = [
            json.loads(text)
            for text in repository.entries.filter(wanted).order_by("sequence").values_list("text", flat=True)
        ]
        self.changes: dict[tuple[str, str], list[AccessChange]] = defaultdict(list)
        for change in repository.access_changes.order_by("id"):
            self.changes[change.kind, change.account].append(change)
        self.users = {user.username: user for user in User.objects.select_related("account")}

    def roles(self) -> Iterator[Stretch]:
        """While its account is disabled, a role is not held."""
        given: dict[str, list[_Change]] = defaultdict(list)
        for change in self._done("set_role"):
            given[change.value["user"]].append(change._replace(value=change.value["role"]))
        held = [one for name, changes in given.items() for one in _stretches(name, changes)]
        for name, user in self.users.items():
            led = self._switch(AccessChange.Kind.ADMIN, user, user.is_superuser)
            held += [replace(one, value=ADMINISTRATOR) for one in _stretches(name, led) if one.value]
        return self._while_active(one for one in held if one.value)

    def tokens(self) -> Iterator[Stretch]:
        """Those for this repository, and those for any whose account ever had a role here."""
        members = {one.subject for one in self.roles()}
        rows = Token.objects.filter(Q(repository=self.repository) | Q(repository=None)).select_related("user")
        held = []
        for token in (one for one in rows.order_by("id") if one.repository_id or one.user.username in members):
            name = token.user.username
            one = Stretch(name, token, token.created_at, token.created_by)
            if token.revoked_at and token.revoked_at < token.expires_at:
                own = (
                    c.actor for c in self.changes[AccessChange.Kind.TOKEN, name] if c.token == token.pk and not c.holds
                )
                one = replace(one, end=token.revoked_at, ended_by=next(own, UNKNOWN))
            elif token.expires_at <= timezone.now():
                one = replace(one, end=token.expires_at, ended_by="(it expired)")
            held.append(one)
        return self._while_active(held)

    def settings(self) -> Iterator[Stretch]:
        """Release 1.0.0 recorded which settings were changed, but not to what. Those values are UNKNOWN."""
        added = next(self._done("add_repository"), _Change(self.repository.created_at, UNKNOWN, None))
        for name in SETTINGS:
            own = [one for one in self._done("configure_repository") if name in one.value["changed"]]
            # Each value is the one that the next change found, and the last is the present one.
            values = [*(one.value.get("from", {}).get(name, UNKNOWN) for one in own), getattr(self.repository, name)]
            changes = [one._replace(value=value or None) for one, value in zip([added, *own], values, strict=True)]
            yield from _stretches(name, changes)

    def _done(self, action: str) -> Iterator[_Change]:
        for entry in self.entries:
            if entry["action"] == action:
                yield _Change(datetime.fromisoformat(entry["at"]), entry["actor"], entry["detail"])

    def _switch(self, kind: str, user: User, now: bool) -> list[_Change]:
        changes = [_Change(one.created_at, one.actor, one.holds) for one in self.changes[kind, user.username]]
        start = max(user.date_joined, self.repository.created_at)
        return [_Change(start, UNKNOWN, not changes[0].value if changes else now), *changes]

    def _while_active(self, held: Iterable[Stretch]) -> Iterator[Stretch]:
        for one in held:
            user = self.users.get(one.subject)
            if user is None or not (changes := self.changes[AccessChange.Kind.ACTIVE, one.subject]):
                disabled = user and not user.is_active and not one.end
                yield replace(one, ended_by=f"(its account is disabled: when is {UNKNOWN})") if disabled else one
                continue
            first = _Change(min(one.start, changes[0].created_at), UNKNOWN, not changes[0].holds)
            for active in _stretches(one.subject, [first, *(_Change(c.created_at, c.actor, c.holds) for c in changes)]):
                part = (
                    replace(one, start=active.start, started_by=active.started_by) if active.start > one.start else one
                )
                if active.end and not (one.end and one.end <= active.end):
                    part = replace(part, end=active.end, ended_by=f"{active.ended_by}, who disabled the account")
                if active.value and not (part.end and part.end <= part.start):
                    yield part


def _stretches(subject: str, changes: list[_Change]) -> list[Stretch]:
    """Setting a value again starts no new one."""
    found: list[Stretch] = []
    for at, by, value in changes:
        if found and found[-1].value == value != UNKNOWN:
            continue
        if found:
            found[-1] = replace(found[-1], end=at, ended_by=by)
        found.append(Stretch(subject, value, at, by))
    return found
