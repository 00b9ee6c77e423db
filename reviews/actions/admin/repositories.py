import re
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError

from reviews.access import Access, Actor, require, require_admin
from reviews.actions.journal import journalled, lock
from reviews.errors import Conflict, Refusal
from reviews.models import Chain, Membership, Repository
from reviews.policies import named_policy
from reviews.queries.rounds.checkouts import this_host
from reviews.queries.words import containing
from reviews.rules.vocabulary import Severity
from reviews.sources.checkout import Checkout

_UNFIT_IN_NAME = re.compile(r"[^\w.+-]+")
_MOST_DUE_DAYS = 3_650


def add_repository(actor: Actor, name: str, **columns: Any) -> Repository:
    require_admin(actor)
    if not 0 < len(name) <= 100 or _UNFIT_IN_NAME.search(name) or not name.strip("."):
        raise Refusal("bad_name", "A repository's name has up to 100 letters, digits, dots, dashes and underscores.")
    if twin := Repository.objects.filter(containing(name, "name", whole=True)).first():
        raise Conflict("name_taken", f"There is a repository named '{twin.name}' already.")
    repository = Repository(name=name, **columns)
    try:
        with journalled(repository, actor, "add_repository") as journal:
            journal.add(repository)
            Chain.objects.create(repository=repository)
    except IntegrityError:
        raise Conflict("name_taken", f"There is a repository named '{name}' already.") from None
    return repository


def known_checkout(checkout: Checkout) -> Repository | None:
    """This host's own first. A machine's name can change, so the same folder under another name counts too."""
    same_folder = Repository.objects.filter(git_dir=str(checkout.git_dir)).order_by("id")
    return same_folder.filter(host=this_host()).first() or same_folder.first()


def register_checkout(actor: Actor, checkout: Checkout, *, sample: bool = False) -> Repository:
    """Under its folder's name, with a suffix if another repository has that."""
    stem = fit_name(checkout.name)
    number = 1
    while (repository := known_checkout(checkout)) is None:
        try:
            name = stem if number == 1 else f"{stem}-{number}"
            return add_repository(actor, name, git_dir=str(checkout.git_dir), host=this_host(), sample=sample)
        except Conflict:
            number += 1
    return repository


def fit_name(folder: str) -> str:
    return _UNFIT_IN_NAME.sub("-", folder).strip(".")[:90] or "repository"


def configure_repository(actor: Actor, repository: Repository, **settings: Any) -> None:
    """Any of the repository's lifecycle columns. Where it is on disk is for an administrator to say."""
    require(actor, repository, Access.LEAD, person=True)
    if settings.keys() & {"git_dir", "host"}:
        require_admin(actor)
    if settings.get("policy"):
        named_policy(settings["policy"])
    if "due_days" in settings:
        settings["due_days"] = _due_days(settings["due_days"])
    with journalled(repository, actor, "configure_repository") as journal:
        lock(repository)
        repository.refresh_from_db()
        journal.detail["changed"] = sorted(settings)
        # A row keeps only its present values. Folders stay out, since an entry can never be redacted.
        kept = {name: value for name, value in settings.items() if name not in ("git_dir", "host")}
        journal.detail |= {"from": {name: getattr(repository, name) for name in kept}, "to": kept}
        journal.change(repository, **settings)


def _due_days(given: dict[str, int] | None) -> dict[str, int] | None:
    for severity, days in (given or {}).items():
        if severity not in list(Severity) or not 0 <= days <= _MOST_DUE_DAYS:
            rule = f"A due time is from 0 to {_MOST_DUE_DAYS:,} days, for one of {', '.join(Severity)}"
            raise Refusal("bad_due_time", f"{rule}, which {severity[:40]}={days} is not.")
    return {str(severity): days for severity, days in given.items()} if given else None


def set_role(actor: Actor, repository: Repository, user: User, role: Access | None) -> None:
    require(actor, repository, Access.LEAD, person=True)
    with journalled(repository, actor, "set_role") as journal:
        lock(repository)
        journal.detail |= {"user": user.username, "role": role}
        if membership := Membership.objects.filter(repository=repository, user=user).first():
            journal.change(membership, role=role or "")
        elif role:
            journal.add(Membership(repository=repository, user=user, role=role))
