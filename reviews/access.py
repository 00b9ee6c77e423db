"""Who is acting, and what they may see and do."""

from dataclasses import dataclass
from enum import StrEnum

from django.contrib.auth.models import User
from django.db.models import QuerySet

from reviews.errors import Forbidden, NotFound
from reviews.models import Account, Membership, Repository
from reviews.rules.vocabulary import ActorKind


class Access(StrEnum):
    """A role in a repository. Each includes the ones before it."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    LEAD = "lead"

    def includes(self, other: "Access") -> bool:
        order = list(Access)
        return order.index(self) >= order.index(other)


@dataclass(frozen=True)
class Actor:
    name: str
    user_id: int | None = None
    kind: ActorKind = ActorKind.BOT
    is_admin: bool = False
    aliases: tuple[str, ...] = ()
    # A token narrows what its account may do.
    at_most: Access = Access.LEAD
    only_repository: int | None = None
    may_accept: bool = False  # whether a bot may accept a batch's proposals

    @classmethod
    def of(cls, user: User) -> "Actor":
        account = getattr(user, "account", None) or Account()
        aliases = tuple(alias for alias in (user.email, *account.aliases) if alias)
        kind = ActorKind.BOT if account.is_bot else ActorKind.PERSON
        return cls(user.username, user.pk, kind, user.is_superuser, aliases)

    @property
    def is_bot(self) -> bool:
        return not self.kind.decides


LEDGER = Actor("ledger", kind=ActorKind.LEDGER, is_admin=True)


def visible_repositories(actor: Actor) -> QuerySet[Repository]:
    repositories = Repository.objects.all()
    if actor.only_repository is not None:
        repositories = repositories.filter(pk=actor.only_repository)
    if actor.is_admin:
        return repositories
    memberships = Membership.objects.filter(user=actor.user_id, role__in=list(Access))
    return repositories.filter(pk__in=memberships.values("repository"))


def access_to(actor: Actor, repository: Repository) -> Access | None:
    return roles_in(actor, [repository.pk]).get(repository.pk)


def roles_in(actor: Actor, repository_ids: list[int]) -> dict[int, Access]:
    """Those where the actor has no role are left out."""
    ids = [pk for pk in repository_ids if actor.only_repository in (None, pk)]
    memberships = Membership.objects.filter(repository__in=ids, user=actor.user_id, role__in=list(Access))
    held = dict.fromkeys(ids, "lead") if actor.is_admin else dict(memberships.values_list("repository", "role"))
    return {pk: Access(role) if actor.at_most.includes(Access(role)) else actor.at_most for pk, role in held.items()}


def require(actor: Actor, repository: Repository, needed: Access, *, person: bool = False) -> None:
    """`person` refuses bots. A person's own script passes, and the record names it as a script."""
    access = access_to(actor, repository)
    if access is None:
        raise NotFound("not_found", "That does not exist, or you have no role in its repository.")
    if not access.includes(needed):
        raise Forbidden(
            "role_required", f"That takes the role {needed} in {repository.name}; {actor.name} is a {access}."
        )
    if person and actor.is_bot:
        raise Forbidden("person_required", f"Only a person may do that, and {actor.name} is a bot.")


def require_admin(actor: Actor) -> None:
    if not actor.is_admin or actor.only_repository is not None or actor.at_most is not Access.LEAD:
        raise Forbidden("admin_required", "Only an administrator may do that.")
