"""Which rounds and merges a report or an export is about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviews.access import LEDGER, Actor, visible_repositories
from reviews.errors import Refusal
from reviews.models import Account, Appearance, Assignment, Merge, Repository, Round, Source
from reviews.queries.following.people import names_of, written_by
from reviews.queries.lookup import find_repository
from reviews.queries.words import containing
from reviews.rules.text import clean, listed, shorten
from reviews.rules.vocabulary import IMPORTED, RoundState

FILTERS = ("repository", "since", "until", "author", "reviewer", "policy")
USUAL_DAYS = 90
_DATE = re.compile(r"(19[7-9]\d|2\d{3})-\d\d-\d\d")


@dataclass(frozen=True)
class Selection:
    """Both dates are included, as days in `zone`. A round belongs to the day on which it opened."""

    repositories: list[Repository]
    zone: tzinfo
    repository: str = ""
    since: date | None = None
    until: date | None = None
    author: str = ""
    reviewer: str = ""
    policy: str = ""
    author_names: tuple[str, ...] = ()  # with the others of the same account
    actor: Actor = LEDGER

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def filters(self) -> dict[str, str]:
        """As `select` takes them, and so as they stand in a URL."""
        return {name: str(value) for name in FILTERS if (value := getattr(self, name))}

    def filters_with_zone(self) -> dict[str, str]:
        """For a document that is kept, since the same dates are other hours in another zone."""
        return self.filters() | {"time_zone": str(self.zone)}

    def in_words(self) -> str:
        span = f"{self.since or 'The beginning'} to {self.until or 'today'} ({self.zone})"
        named = [f"{name} {value}" for name in ("author", "reviewer", "policy") if (value := getattr(self, name))]
        return ", ".join([span, self.repository or "all repositories", *named])

    def with_void(self) -> QuerySet[Round]:
        rounds = Round.objects.filter(**self._shared("created_at"))
        if self.author:
            rounds = rounds.filter(written_by(self.author_names))
        if self.reviewer:
            rounds = rounds.filter(Exists(Assignment.objects.filter(round=OuterRef("pk"), reviewer=self.reviewer)))
        return rounds.filter(policy_name=self.policy) if self.policy else rounds

    def rounds(self) -> QuerySet[Round]:
        return self.with_void().exclude(state=RoundState.VOID)

    def reviewed(self) -> QuerySet[Round]:
        """Until its review stage closes, nobody may learn what a round's reviewers said."""
        return self.rounds().filter(review_closed=True)

    def appearances(self) -> QuerySet[Appearance]:
        found = Appearance.objects.current().filter(round__in=self.reviewed())
        raised = Source.objects.filter(appearance=OuterRef("pk"), assignment__reviewer=self.reviewer)
        return found.filter(Exists(raised)) if self.reviewer else found

    def merges(self) -> QuerySet[Merge]:
        merges = Merge.objects.filter(**self._shared("merged_at"))
        if self.author:
            named = (containing(name, "author", whole=True) for name in self.author_names)
            merges = merges.filter(Q(*named, written_by(self.author_names, "round__"), _connector=Q.OR))
        if self.reviewer:
            merges = merges.filter(Exists(Assignment.objects.filter(round=OuterRef("round"), reviewer=self.reviewer)))
        return merges.filter(round__policy_name=self.policy) if self.policy else merges

    def notes(self, imported: str) -> list[str]:
        """What a reader has to know about the rounds behind any report."""
        is_void = Q(state=RoundState.VOID)
        counts = self.with_void().aggregate(
            void=Count("pk", filter=is_void), imported=Count("pk", filter=Q(policy_name=IMPORTED) & ~is_void)
        )
        notes = [f"Void rounds are left out: {counts['void']:,} here."]
        if number := counts["imported"]:
            notes.append(f"Rounds imported from a forge are {imported}: {number:,} here.")
        if samples := [repository.name for repository in self.repositories if repository.sample]:
            notes.append(f"It includes sample data, from {listed(samples)}.")
        return notes

    def _shared(self, dated_by: str) -> dict[str, Any]:
        return {"repository__in": [repository.pk for repository in self.repositories], **self.dated(dated_by)}

    def dated(self, dated_by: str) -> dict[str, datetime]:
        """The lookups that keep a column within the dates."""
        lookups = {}
        if self.since:
            lookups[f"{dated_by}__gte"] = datetime.combine(self.since, time(), self.zone)
        if self.until:
            lookups[f"{dated_by}__lt"] = datetime.combine(self.until + timedelta(days=1), time(), self.zone)
        return lookups


def select(actor: Actor, asked: Mapping[str, Any], *, zone: tzinfo | None = None, recent: bool = False) -> Selection:
    """`asked` holds FILTERS as people write them. With `recent`, no `since` means the last 90 days."""
    given = {name: clean(str(asked.get(name) or "")).strip() for name in FILTERS}
    zone = zone or zone_of(actor, asked.get("time_zone"))
    since, until = _date("since", given["since"]), _date("until", given["until"])
    if since and until and since > until:
        raise Refusal("bad_filter", f"The dates are the wrong way round: since {since} is after until {until}.")
    if recent and not since:
        since = (until or timezone.localdate(timezone=zone)) - timedelta(days=USUAL_DAYS - 1)
    named = given["repository"]
    repositories = [find_repository(actor, named)] if named else list(visible_repositories(actor).order_by("name"))
    author, reviewer, policy = given["author"], given["reviewer"], given["policy"]
    authors = names_of(author) if author else ()
    return Selection(repositories, zone, named, since, until, author, reviewer, policy, authors, actor)


def zone_of(actor: Actor, named: str | None = None, otherwise: tzinfo | None = None) -> tzinfo:
    own = Account.objects.filter(user=actor.user_id).values_list("time_zone", flat=True)
    if not (name := named or own.first()):
        return otherwise or ZoneInfo("UTC")
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal("bad_filter", f"'{shorten(name, 60)}' is not a time zone, such as Europe/Paris.") from None


def _date(name: str, text: str) -> date | None:
    try:
        if not text or _DATE.fullmatch(text):
            return date.fromisoformat(text) if text else None
    except ValueError:
        pass
    raise Refusal("bad_filter", f"{name}: '{shorten(text, 40)}' is not a date from 1970 on. Write it as 2025-03-31.")
