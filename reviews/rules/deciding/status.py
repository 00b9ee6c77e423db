"""Where a finding stands, from all that has happened to it. This is the one place that says so."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from reviews.rules.policy.policy import Policy
from reviews.rules.record.packet import ResolutionClaim
from reviews.rules.vocabulary import ResolutionKind, Route, Status


@dataclass(frozen=True)
class Raised:
    disposition: Route | None
    by_person: bool = False  # or by a person's script
    kept: bool = False


@dataclass(frozen=True)
class Audited:
    accepted: bool


@dataclass(frozen=True)
class Promoted:
    """A person took it from the deferred list and made it a feature."""


@dataclass(frozen=True)
class Reopened:
    """A lead took back its dismissal, or the closing of its ticket."""

    disposition: Route


Happening = Raised | Audited | ResolutionClaim | Promoted | Reopened


@dataclass(frozen=True)
class Standing:
    status: Status = Status.UNTRIAGED
    disposition: Route | None = None
    by_person: bool = False
    resolution: ResolutionClaim | None = None
    upheld: bool = False  # an audit accepted its withdrawal
    fix_claim: ResolutionClaim | None = None  # a bot says that its ticket is done, which closes nothing

    @property
    def is_ticket(self) -> bool:
        """It became a ticket, and nobody has fixed or withdrawn it."""
        set_aside = self.status in (Status.SETTLED, Status.ROUTED)
        return set_aside and self.disposition is Route.TICKET and self.resolution is None

    @property
    def awaits_upholding(self) -> bool:
        """It was withdrawn, and no audit has accepted that."""
        return self.status is Status.SETTLED and self.resolution is not None and not self.upheld

    def takes_resolution(self, policy: Policy) -> bool:
        deferred = self.disposition is Route.DEFER and not self.resolution and policy.later_rounds.audit == "all"
        return self.status in (Status.OPEN, Status.CLAIMED, Status.UNTRIAGED) or deferred


def never_blocked(now: Standing) -> Standing:
    """Where only what blocked is audited, the rest is weighed afresh. A claim on it is checked, but never blocks."""
    if now.by_person or now.status in (Status.UNTRIAGED, Status.ACCEPTED):
        return now
    return replace(now, disposition=Route.INLINE_FIX) if now.status is Status.CLAIMED else Standing(Status.ROUTED)


def before_closing(now: Standing) -> Standing:
    """No audit saw the commit that closed a ticket, so a later round treats the finding as it did before."""
    if now.status is Status.ACCEPTED and now.disposition is Route.TICKET:
        return Standing(Status.SETTLED if now.by_person else Status.ROUTED, Route.TICKET, now.by_person)
    return now


def standing(happenings: Iterable[Happening]) -> Standing:
    now = Standing()
    for happening in happenings:
        now = _after(now, happening)
    return now


def _after(now: Standing, happening: Happening) -> Standing:
    owed = now.status in (Status.OPEN, Status.CLAIMED)
    withdrawn = now.status is Status.SETTLED and now.resolution is not None
    match happening:
        case Raised(kept=True) if now.status is Status.SETTLED:
            return now
        case Raised(disposition=None):
            return now if owed else Standing()
        case Raised(Route() as disposition, by_person, kept):
            by_person = by_person or (kept and now.by_person)
            status = Status.OPEN if disposition.audited else Status.SETTLED if by_person else Status.ROUTED
            return Standing(status, disposition, by_person)
        case ResolutionClaim(kind=ResolutionKind.WITHDRAWN, by_bot=False):
            return Standing(Status.SETTLED, now.disposition or Route.DROP, True, happening)
        case ResolutionClaim(kind=ResolutionKind.ADDRESSED) if now.is_ticket:
            if happening.by_bot:
                return replace(now, fix_claim=happening)
            return replace(now, status=Status.ACCEPTED, resolution=happening, fix_claim=None)
        case ResolutionClaim() if owed or (
            now.disposition is Route.DEFER and happening.kind is not ResolutionKind.WITHDRAWN
        ):
            return replace(now, status=Status.CLAIMED, resolution=happening)
        case Audited(accepted=True) if owed or now.status is Status.UNTRIAGED:
            return replace(now, status=Status.ACCEPTED)
        case Audited(accepted=True) if withdrawn:
            return replace(now, upheld=True)
        case Audited(accepted=False) if owed or withdrawn or now.disposition is Route.DEFER:
            return replace(now, status=Status.OPEN, resolution=None)
        case Promoted():
            return Standing(Status.OPEN, Route.FEATURE, by_person=True)
        case Reopened(disposition) if disposition.audited:
            return Standing(Status.OPEN, disposition, by_person=True)
        case Reopened(disposition):
            return Standing(Status.ROUTED, disposition)
    return now
