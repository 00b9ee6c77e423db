"""What people do in the sample's history between its reviews: following findings up, and changing who may do what."""

from collections.abc import Callable
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from reviews.access import Access, Actor
from reviews.actions.admin.people import add_person
from reviews.actions.admin.repositories import configure_repository, set_role
from reviews.actions.admin.tokens import Scope, create_bot_token, revoke_token
from reviews.actions.decisions.deferrals import Choice, decide_deferred
from reviews.actions.decisions.follow_ups import add_note, follow_up, reopen_finding
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.tickets import save_ticket
from reviews.models import Finding, Repository
from reviews.rules.vocabulary import ResolutionKind
from reviews.sample.past import FAULTS

_TRACKER = "https://tracker.example/SHOP-"


def aftermath(admin: Actor, repository: Repository, cast: dict[str, Actor]) -> list[tuple[int, Callable[[], object]]]:
    """Each with the number of days ago on which it happens."""
    lead, teammate = cast["lead"], cast["teammate"]

    def first(fault: str) -> Finding:
        raised = Finding.objects.filter(round__repository=repository, appearances__title=FAULTS[fault].title)
        return raised.earliest("id")

    def accept(fault: str, days: int, reason: str) -> None:
        follow_up(lead, first(fault), accept_until=str(timezone.localdate() + timedelta(days)), reason=reason)

    def fix(actor: Actor, fault: str) -> None:
        commit = repository.merges.latest("id").head
        resolve_finding(actor, first(fault), ResolutionKind.ADDRESSED, revision=commit)

    def promote() -> None:
        ticket = save_ticket(lead, repository, 40, title="Speed up the order pages")
        decide_deferred(lead, first("loop"), Choice.PROMOTE, "The order pages are slow now.", ticket=ticket.number)

    def contractor(role: Access | None) -> None:
        known = User.objects.filter(username="sample-contractor").first()
        set_role(lead, repository, known or add_person(admin, "sample-contractor"), role)

    return [
        (120, lambda: configure_repository(lead, repository, due_days={"blocker": 7, "major": 30})),
        (83, lambda: follow_up(teammate, first("redirect"), owner=teammate.name, link=f"{_TRACKER}212")),
        (80, lambda: create_bot_token(lead, "sample-ci", Scope(repository))),
        (77, lambda: follow_up(lead, first("upload"), owner=admin.name, link=f"{_TRACKER}230")),
        (70, lambda: contractor(Access.LEAD)),
        (66, lambda: accept("upload", 45, "Customers cannot upload before the spring release.")),
        (58, lambda: add_note(teammate, first("redirect"), "Two of the five partners have sent their hosts.")),
        (41, lambda: follow_up(lead, first("rates"), owner=teammate.name, link=f"{_TRACKER}251")),
        (38, lambda: contractor(None)),
        (37, lambda: revoke_token(lead, repository.tokens.get().pk)),
        (31, lambda: fix(cast["logic"], "rates")),
        (30, lambda: fix(teammate, "rates")),
        (20, promote),
        (16, lambda: accept("lock", 60, "A second receipt does no harm until the new queue is there.")),
        (5, lambda: reopen_finding(lead, first("hook"), "The proxy checks only the address, not the signature.")),
        (5, lambda: follow_up(lead, first("hook"), owner=lead.name, link=f"{_TRACKER}298")),
    ]
