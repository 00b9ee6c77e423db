"""The names that one person goes by, and the changes and findings that are theirs."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from reviews.access import Actor
from reviews.models import Account, Finding, FollowUp
from reviews.models.rounds import between_line_breaks
from reviews.queries.words import containing


def account_named(name: str) -> User | None:
    """By its name, else its email address, else an alias."""
    for column in ("username", "email"):
        if user := User.objects.filter(containing(name, column, whole=True)).order_by("id").first():
            return user
    accounts = Account.objects.select_related("user").order_by("id")
    return next((one.user for one in accounts if name.casefold() in map(str.casefold, one.aliases)), None)


def names_of(name: str) -> tuple[str, ...]:
    """With all the others of the account that it belongs to."""
    own = Actor.of(user) if (user := account_named(name)) else None
    return tuple(dict.fromkeys([name, *([own.name, *own.aliases] if own else [])]))


def written_by(names: Collection[str], through: str = "") -> Q:
    """Of rounds, or `through` a relation to them."""
    return Q(*(containing(between_line_breaks(name), f"{through}author_names") for name in names), _connector=Q.OR)


def owned_by(name: str) -> QuerySet[Finding]:
    """The findings whose issue, on whichever ticket, was last given to them."""
    owners = FollowUp.objects.filter(kind=FollowUp.Kind.OWNER).annotate(first=Coalesce("finding__same_as", "finding"))
    later = owners.filter(first=OuterRef("first"), pk__gt=OuterRef("pk"))
    firsts = owners.filter(containing(name, "value", whole=True)).exclude(Exists(later)).values("first")
    return Finding.objects.filter(Q(pk__in=firsts) | Q(same_as__in=firsts))
