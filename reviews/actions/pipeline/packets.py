"""Making and storing packets."""

import re

from django.db.models import Q

from reviews.actions.journal import Journal
from reviews.config import Config
from reviews.models import FollowUp, Promotion, Repository, Seat, TicketText
from reviews.queries.search import last_appearance
from reviews.queries.seats.history import Known, judges_among
from reviews.rules.changes.criteria import as_one_criterion, read_criteria
from reviews.rules.changes.files import ChangedFile
from reviews.rules.globs import matches
from reviews.rules.matching.tracking import Place
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.profile import author_family, labels_of
from reviews.rules.record.opening import Prior, Profile
from reviews.rules.record.packet import Criterion, FindingBrief, Note, Packet
from reviews.rules.record.phrases import who
from reviews.rules.text import decode, digest
from reviews.rules.vocabulary import ActorKind, ResolutionKind, Status
from reviews.sources.change import Change
from reviews.sources.manuscripts import Manuscript

_LARGEST_RULE_FILE = 200_000
_MOST_NOTES = 50


def packet_text(packet: Packet) -> str:
    """The diff is a blob of its own, named by its digest."""
    return packet.model_copy(update={"diff": packet.diff and digest(packet.diff)}).model_dump_json()


def store_packet(journal: Journal, ticket_id: int, packet: Packet) -> int:
    return journal.store_all(ticket_id, filter(None, [packet.diff, packet_text(packet)]))[-1]


def as_brief(finding: FindingBrief) -> FindingBrief:
    return FindingBrief(**{name: getattr(finding, name) for name in FindingBrief.model_fields})


def priors(known: list[Known], places: dict[str, Place], same_edits: set[int]) -> list[Prior]:
    """The earlier findings that this round audits, carries or lists as settled, at their present places.

    `same_edits` holds the ids of the revisions that make the same change as this one.
    """
    judges, listed = judges_among(known), []
    for one in known:
        now, place = one.standing, places[one.last.id]
        ignored = one.last.trial and now.status not in (Status.OPEN, Status.CLAIMED)
        if (
            ignored
            or now.status in (Status.ACCEPTED, Status.ROUTED)
            or (now.status is Status.SETTLED and place.changed)
        ):
            continue
        moved = {"path": place.path or one.last.path, "line": place.line, "end_line": place.end_line}
        decided = {"disposition": now.disposition, "resolution": now.resolution, "status": now.status}
        # The scan needs no person to see that a secret has gone, as it has when only the history was rewritten.
        guarded_by_person = (one.last.contested or (one.last.alert and one.last.in_scope)) and not one.last.scanned
        claim = now.resolution
        person_has_spoken = bool(claim and claim.kind is ResolutionKind.WITHDRAWN and not claim.by_bot)
        reserved = guarded_by_person and one.revision_id in same_edits and not person_has_spoken
        judged_by = sorted({source.reviewer for source in one.last.sources if source.assignment in judges})
        guarded = {"reserved": reserved, "judged_by": judged_by}
        listed.append(Prior.model_validate(dict(as_brief(one.last)) | moved | decided | guarded))
    return listed


def notes_on(seat: Seat) -> list[Note]:
    """The newest, in order. A lead's reason for reopening a finding is one too."""
    keys = dict(Promotion.objects.filter(finding__seat=seat).values_list("decision__finding", "finding__key"))
    own = Q(finding__in=seat.findings.all()) | Q(finding__in=keys)
    rows = FollowUp.objects.filter(own, kind__in=[FollowUp.Kind.NOTE, FollowUp.Kind.REOPEN]).select_related("finding")
    return [
        Note(
            finding=keys.get(row.finding_id, row.finding.key),
            title=last_appearance(row.finding).title,
            by=who(row.actor, ActorKind(row.actor_kind or ActorKind.PERSON), author=row.by_author),
            text=f"Reopened it: {row.reason}" if row.kind == FollowUp.Kind.REOPEN else row.reason,
        )
        for row in list(rows.order_by("-id")[:_MOST_NOTES])[::-1]
    ]


def criteria_of(texts: list[TicketText], description: str) -> list[Criterion]:
    """Those of every ticket that the change is for. One in prose is a criterion itself. Else the description serves."""
    owned = [
        (text, ticket.ticket.number)
        for ticket in texts
        for text in ticket.criteria or filter(None, [as_one_criterion(ticket.body)])
    ]
    found = owned or [(text, None) for text in read_criteria(description)]  # type: ignore[misc]
    return [Criterion(number=number, text=text, ticket=ticket) for number, (text, ticket) in enumerate(found, 1)]


def more_than_criteria(spec: str, criteria: list[Criterion]) -> str:
    """The spec, unless it is only the list."""
    listed = {word for criterion in criteria for word in re.findall(r"[^\W\d]{2,}", criterion.text)}
    return "" if listed.issuperset(re.findall(r"[^\W\d]{2,}", spec)) else spec


def rule_files(repository: Repository, change: Change, config: Config) -> dict[str, str]:
    """From the base, so that a change cannot rewrite the rules that it is held to."""
    own = config.repository(repository.name).rule_files
    names = config.rule_files if own is None else own
    if change.git is None:
        return {}
    if globs := [name for name in names if set(name) & set("*?[")]:
        names = [*names, *(path for path in change.git.list_files(change.base) if matches(path, globs))]
    return {path: decode(data) for path, data in change.git.read_files(change.base, names, _LARGEST_RULE_FILE).items()}


def profile_of(
    policy: Policy, change: Change, files: list[ChangedFile], texts: list[TicketText], manuscript: Manuscript
) -> Profile:
    said = [change.title, change.description, *(f"{text.title}\n{text.body}\n{text.criteria}" for text in texts)]
    return Profile(
        files=files,
        labels=labels_of(policy.tiers, change.labels, said),
        document_type=manuscript.type,
        author_family=change.author_family or author_family(change.description),
    )
