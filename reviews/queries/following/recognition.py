"""Which findings of a round are known from the repository's other tickets."""

from collections import defaultdict
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import F, Q

from reviews.models import Appearance, DeferralDecision, Disposition, Finding, FollowUp, Resolution, Round
from reviews.models.decisions import STANDS
from reviews.queries.findings import finding_records
from reviews.queries.rounds.blobs import stored_lines
from reviews.queries.seats.history import standings
from reviews.rules.deciding.batch import as_group
from reviews.rules.deciding.status import Standing
from reviews.rules.following.course import Course, course_of
from reviews.rules.following.known import Anchors
from reviews.rules.matching.join import Claim
from reviews.rules.matching.tracking import Earlier, Place, match
from reviews.rules.record.record import FindingRecord, KnownAs
from reviews.rules.vocabulary import ActorKind, ResolutionKind, RoundState, Route

_AT_ONCE, _FILES_AT_ONCE = 1_000, 20
_NEWEST = 20  # findings on one line of code that a new one is compared with


class Recognised(NamedTuple):
    first: int  # the finding that all its repeats point at
    known: KnownAs


def anchors_of(round: Round, findings: list[FindingRecord]) -> list[str | None]:
    """The files are kept already. They are read a few at a time, so that memory does not grow with the change."""
    in_file: dict[str, list[int]] = defaultdict(list)
    for position, one in enumerate(findings):
        if one.path and not (one.criterion or one.objection or one.trial):
            in_file[one.path].append(position)
    found, waiting = dict[int, str | None](), iter(in_file)
    while paths := set(islice(waiting, _FILES_AT_ONCE)):
        code = stored_lines({round.revision_id: paths})[round.revision_id]
        for path in paths:
            anchors = Anchors(round.repository_id, path, code.get(path, {}))
            found |= {position: anchors.of(findings[position].line) for position in in_file[path]}
    return [found.get(position) for position in range(len(findings))]


def recognise(round: Round, findings: list[FindingRecord], anchors: list[str | None]) -> dict[int, Recognised]:
    """By position. The same line of code has to be there, and the words have to fit as they do between rounds."""
    at: dict[str, list[int]] = defaultdict(list)
    for position, anchor in enumerate(anchors):
        if anchor:
            at[anchor].append(position)
    found, waiting = dict[int, Recognised](), iter(at)
    while some := list(islice(waiting, _AT_ONCE)):
        for anchor, decided in _decided(round, some).items():
            here = findings[at[anchor][0]]
            earlier = [
                Earlier(str(n), tuple(Claim(s.reviewer, s) for s in old.sources), old.path, old.line, old.end_line, "")
                for n, (old, _) in enumerate(decided)
            ]
            places = {one.id: Place(here.path, here.line, here.end_line, False) for one in earlier}
            ties = match(earlier, places, [as_group(findings[position].sources) for position in at[anchor]])
            found |= {at[anchor][group]: decided[int(old)][1] for group, old in ties.items()}
    return found


def _decided(round: Round, anchors: list[str]) -> dict[str, list[tuple[FindingRecord, Recognised]]]:
    """For each line of code, one of each issue: the newest that a person decided, else the newest."""
    seen = Appearance.objects.current().filter(anchor__in=anchors, disposition__isnull=False)
    seen = seen.filter(round__state=RoundState.CLOSED).exclude(round__ticket=round.ticket_id)
    newest: dict[str, dict[int, None]] = defaultdict(dict)
    for anchor, finding in seen.order_by("-id").values_list("anchor", "finding"):
        if anchor and len(newest[anchor]) < _NEWEST:
            newest[anchor][finding] = None
    if not (ids := [finding for own in newest.values() for finding in own]):
        return {}
    findings = Finding.objects.select_related("seat__ticket").in_bulk(ids)
    rounds = Round.objects.filter(seat__in={one.seat_id for one in findings.values()}, state=RoundState.CLOSED)
    stands = standings(rounds, Q(finding__in=ids))
    records = finding_records(Appearance.objects.filter(pk__in=[last for _, last in stands.values()]))
    acts = _last_decisions(ids)
    decided = {}
    for anchor, own in newest.items():
        issues: dict[int, tuple[FindingRecord, Recognised]] = {}
        # What was fixed and comes back is a new fault.
        unfixed = [pk for pk in own if course_of(stands[pk][0]) not in (Course.FIXED, Course.UNDECIDED)]
        for pk in sorted(unfixed, key=lambda pk: (acts[pk].by_person, acts[pk].at), reverse=True):
            (now, last), first = stands[pk], findings[pk].same_as_id or pk
            about = {"seat": findings[pk].seat.key, "finding": findings[pk].key, "severity": records[last].severity}
            known = KnownAs(**acts[pk]._asdict(), **about, disposition=_disposition(now))
            issues.setdefault(first, (records[last], Recognised(first, known)))
        decided[anchor] = list(issues.values())
    return decided


def _disposition(now: Standing) -> Route:
    return Route.DROP if course_of(now) is Course.DISMISSED else now.disposition or Route.FEATURE


class _Decision(NamedTuple):
    at: datetime
    by: str
    by_kind: str | None
    by_person: bool
    by_author: bool
    reason: str


def _last_decisions(findings: list[int]) -> dict[int, _Decision]:
    """A disposition that was only kept from the round before is no new decision."""
    made = Disposition.objects.filter(appearance__finding__in=findings).exclude(
        appearance__round__state=RoundState.VOID
    )
    repeats = Q(appearance__proposal__kept=True, appearance__proposal__route=F("route"))
    acts: list[Any] = list(made.annotate(finding_id=F("appearance__finding"), repeats=repeats).order_by("id"))
    withdrawn = Resolution.objects.filter(STANDS, finding__in=findings, kind=ResolutionKind.WITHDRAWN)
    reopened = FollowUp.objects.filter(finding__in=findings, kind=FollowUp.Kind.REOPEN)
    promoted = DeferralDecision.objects.filter(finding__in=findings, choice=DeferralDecision.Choice.PROMOTE)
    acts += [*withdrawn, *reopened, *promoted]
    last: dict[int, _Decision] = {}
    for act in sorted(acts, key=lambda act: act.created_at):
        if act.finding_id not in last or not getattr(act, "repeats", False):
            stands = getattr(act, "by_person", True) or act.actor_kind == ActorKind.SCRIPT
            wrote = bool(getattr(act, "by_author", False))
            last[act.finding_id] = _Decision(act.created_at, act.actor, act.actor_kind, stands, wrote, act.reason)
    return last
