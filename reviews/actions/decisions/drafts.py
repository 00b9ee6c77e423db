"""A person's unsubmitted decisions. They are working state: private, and outside the journal."""

from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction

from reviews.access import Access, Actor, require
from reviews.actions.decisions.triage import Amendment, triage_batch
from reviews.models import Appearance, Round, TriageDraft
from reviews.queries.drafts import drafted_batch, drafts_on, standing_drafts
from reviews.rules.record.record import FindingRecord
from reviews.rules.text import clean
from reviews.rules.vocabulary import Route

_MOST_PARAMETERS = 10_000
_BY_STRENGTH = list(Route)


def is_weaker(route: str, than: str) -> bool:
    return _BY_STRENGTH.index(Route(route)) > _BY_STRENGTH.index(Route(than))


def save_drafts(actor: Actor, round: Round, edits: Mapping[str, Mapping[str, str]]) -> None:
    """By finding id, a new `route`, a new `reason` or both. They are kept even if the batch has stopped waiting."""
    require(actor, round.repository, Access.REVIEWER, person=True)
    if not edits:
        return
    # A finding that a colleague has just merged away still takes its draft, so that it can be shown.
    seen = Appearance.objects.filter(round=round, proposal__isnull=False).order_by("id")
    if len(edits) <= _MOST_PARAMETERS:
        seen = seen.filter(finding__key__in=list(edits))
    proposals = {key: (pk, route) for key, pk, route in seen.values_list("finding__key", "finding", "proposal__route")}
    with transaction.atomic():
        own = standing_drafts().filter(user=actor.user_id, finding__in=seen.values("finding"))
        before = {draft.finding_id: draft for draft in own}
        kept, cleared = [], []
        for key in edits.keys() & proposals.keys():
            finding, proposed = proposals[key]
            old = before.get(finding) or TriageDraft(route=proposed)
            route, reason = edits[key].get("route", old.route), clean(edits[key].get("reason", old.reason).strip())
            if reason or route != proposed or old.before_merge:
                new = {"route": route, "reason": reason, "before_merge": old.before_merge}
                kept.append(TriageDraft(user_id=actor.user_id or 0, finding_id=finding, **new))
            else:
                cleared.append(finding)
        for start in range(0, len(cleared), _MOST_PARAMETERS):
            some = cleared[start : start + _MOST_PARAMETERS]
            TriageDraft.objects.filter(user=actor.user_id, finding__in=some).delete()
        _store(kept)


def merge_drafts(round: Round, members: list[FindingRecord], kept: str) -> None:
    """After a merge, for everybody who had drafted one of its members.

    Dropping a duplicate says nothing about the finding that it becomes part of. So a draft is carried over only if it
    asks for more than the new proposal, or all the members were drafted alike. The others are set aside, and shown.
    """
    merged = Appearance.objects.current().select_related("proposal").get(round=round, finding__key=kept)
    drafts = standing_drafts().filter(finding__seat=round.seat_id, finding__key__in=[one.id for one in members])
    by_user = defaultdict(list)
    for draft in drafts.select_related("finding").order_by("finding"):
        by_user[draft.user_id].append(draft)
    rows = []
    for user, own in by_user.items():
        strongest = min(own, key=lambda draft: _BY_STRENGTH.index(Route(draft.route)))
        alike = [draft.route for draft in own] == [strongest.route] * len(members)
        if not (alike or is_weaker(merged.proposal.route, strongest.route)):
            strongest = TriageDraft(route=merged.proposal.route)
        before = [[draft.finding.key, draft.route, draft.reason] for draft in own]
        new = {"route": strongest.route, "reason": strongest.reason, "before_merge": before}
        rows.append(TriageDraft(user_id=user, finding_id=merged.finding_id, **new))
    _store(rows)


def unmerge_drafts(round: Round, kept: str) -> None:
    """After a merge is undone, the finding that kept its id gets back the drafts that it had."""
    for draft in TriageDraft.objects.filter(finding__seat=round.seat_id, finding__key=kept):
        if own := [rest for key, *rest in draft.before_merge if key == kept]:
            (draft.route, draft.reason), draft.before_merge = own[0], []
            draft.save()
        elif draft.before_merge:
            draft.delete()


def discard_drafts(actor: Actor, round: Round) -> None:
    drafts_on(round, actor.user_id).delete()


def submit_drafts(actor: Actor, round: Round, version: int, note: str) -> None:
    """A refusal leaves the drafts as they are."""
    rows = drafted_batch(round, actor.user_id).filter(draft_reason__isnull=False)
    drafts = rows.values_list("finding__key", "route", "draft_reason")
    triage_batch(actor, round, {key: Amendment(Route(to), why) for key, to, why in drafts}, version=version, note=note)
    discard_drafts(actor, round)


def _store(drafts: list[TriageDraft]) -> None:
    TriageDraft.objects.bulk_create(
        drafts,
        batch_size=2_000,
        update_conflicts=True,
        unique_fields=["user", "finding"],
        update_fields=["route", "reason", "before_merge", "saved_at"],
    )
