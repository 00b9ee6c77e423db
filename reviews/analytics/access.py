"""Who could do what, and under which settings."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Count, Max, Min

from reviews.access import Access, Actor, roles_in
from reviews.analytics.figures import Column, Figure, Headline, Summary, Table, count, texts
from reviews.analytics.selection import Selection
from reviews.models import Repository, Token
from reviews.queries.following.rights import ADMINISTRATOR, UNKNOWN, History, Stretch
from reviews.rules.text import listed

_SPAN = texts("From", "Given by", "Until", "Ended by")
_MAY = {
    ADMINISTRATOR: "dismiss, override, accept risks, give roles, manage accounts",
    Access.LEAD: "dismiss, override, accept risks, give roles",
    Access.REVIEWER: "dismiss",
    Access.VIEWER: "read",
}


def access(selection: Selection) -> Summary:
    roles = roles_in(selection.actor, [repository.pk for repository in selection.repositories])
    led = [repository for repository in selection.repositories if roles.get(repository.pk) is Access.LEAD]
    rights: list[list[Figure]] = []
    settings: list[list[Figure]] = []
    groups: dict[str, list[int]] = {"dismiss": [], "override": [], "tokens": []}
    for repository in led:
        history, name = History(repository), repository.name
        for one in _in_force([*history.roles(), *history.tokens()], selection):
            is_bot = one.subject in history.users and Actor.of(history.users[one.subject]).is_bot
            holds, may = _right(one.value, is_bot)
            rights.append([*map(Figure, (one.subject, name, holds, may)), *_span(one, selection)])
            for key in ["tokens"] if isinstance(one.value, Token) else (key for key in groups if key in may):
                groups[key].append(len(rights))
        for one in _in_force(history.settings(), selection):
            settings.append([*map(Figure, (name, one.subject, _setting(one))), *_span(one, selection)])
    labels = {"dismiss": "Roles that could dismiss", "override": "Roles that could override", "tokens": "Tokens"}
    held = Table(
        "rights",
        "Roles and tokens",
        [*texts("Account", "Repository", "Held", "Could"), *_SPAN],
        rights,
        "A token never allows more than its account's role. Whoever can run the command on the server is an "
        "administrator too, and is listed from their first command.",
        naming=5,
        lists="rights",
        ids=range(1, len(rights) + 1),
    )
    columns = [*texts("Repository", "Setting", "Value", "From"), Column("set_by", "Set by", "text"), *_SPAN[2:]]
    notes = ["All that was in force at some time in these dates. For one day, give it as both dates."]
    if others := [repository.name for repository in selection.repositories if repository not in led]:
        notes.append(f"Only a lead sees this, so it leaves out {listed(others)}.")
    return Summary(
        [Headline(Column(key, labels[key]), count("rights", ids)) for key, ids in groups.items()],
        [held, Table("settings", "Settings", columns, settings, naming=4), _policies(selection, led)],
        notes,
    )


def _in_force(stretches: Iterable[Stretch], selection: Selection) -> list[Stretch]:
    start, end = (selection.dated("at").get(lookup) for lookup in ("at__gte", "at__lt"))
    within = [one for one in stretches if not ((end and one.start >= end) or (start and one.end and one.end <= start))]
    return sorted(within, key=lambda one: (one.subject, one.start))


def _right(held: str | Token, is_bot: bool) -> tuple[str, str]:
    """Its name, and what it allows."""
    role = held.role if isinstance(held, Token) else held
    may = "report, claim fixes" if is_bot and role != Access.VIEWER else _MAY[role]
    if not isinstance(held, Token):
        return f"{role} (a bot)" if is_bot else role, may
    accepts = held.may_accept and is_bot and role != Access.VIEWER
    return f"token {held.hint}… as {role}", f"{may}, accept proposals" if accepts else may


def _setting(one: Stretch) -> str:
    if one.value == UNKNOWN:
        return UNKNOWN
    if one.subject == "policy":
        return str(one.value or "the ledger's default")
    if one.subject == "due_days":
        return ", ".join(f"{severity} {days}" for severity, days in sorted((one.value or {}).items())) or "none"
    return "on" if one.value else "off"


def _span(one: Stretch, selection: Selection) -> list[Figure]:
    return list(map(Figure, (_time(one.start, selection), one.started_by, _time(one.end, selection), one.ended_by)))


def _time(moment: datetime | None, selection: Selection) -> str:
    return f"{moment.astimezone(selection.zone):%Y-%m-%d %H:%M}" if moment else ""


def _policies(selection: Selection, led: list[Repository]) -> Table:
    versions = selection.rounds().filter(repository__in=led)
    used = versions.values("repository__name", "policy_name", "policy_blob__digest").annotate(
        first=Min("created_at"), last=Max("created_at"), rounds=Count("id"), round_id=Min("id")
    )
    rows = [
        [
            *map(Figure, (one["repository__name"], one["policy_name"])),
            Figure(one["policy_blob__digest"][:10], round_id=one["round_id"]),
            *map(Figure, (_time(one["first"], selection), _time(one["last"], selection), one["rounds"])),
        ]
        for one in used.order_by("repository__name", "first")
    ]
    note = "A policy is a file, so the ledger knows what each round ran under, and not who edited it."
    columns = [*texts("Repository", "Policy", "Version", "First used", "Last used"), Column("rounds", "Rounds")]
    return Table("policies", "Policies that rounds ran under", columns, rows, note, naming=3)
