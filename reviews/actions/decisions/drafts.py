"""A person's unsubmitted decisions. They are working state: private, and outside the journal."""

from collections.abc import Mapping

from django.db import transaction

from reviews.access import Access, Actor, require
from reviews.actions.decisions.triage import Amendment, triage_batch
from reviews.models import Appearance, Round, TriageDraft
from reviews.queries.drafts import drafted_batch, unused_drafts
from reviews.rules.text import clean
from reviews.rules.vocabulary import Route

_MOST_PARAMETERS = 10_000


def save_drafts(actor: Actor, round: Round, drafts: Mapping[str, Amendment | None]) -> None:
    """By finding id; None takes a draft back. They are kept even if the batch has stopped waiting."""
    require(actor, round.repository, Access.REVIEWER, person=True)
    batch = Appearance.objects.current().filter(round=round)
    if len(drafts) <= _MOST_PARAMETERS:
        batch = batch.filter(finding__key__in=list(drafts))
    kept, cleared = [], []
    for key, finding, proposed in batch.values_list("finding__key", "finding", "proposal__route"):
        if key in drafts:
            draft = drafts[key] or Amendment(Route(proposed or Route.FEATURE))
            reason = clean(draft.reason.strip())
            if reason or draft.route != proposed:
                kept.append(
                    TriageDraft(user_id=actor.user_id or 0, finding_id=finding, route=draft.route, reason=reason)
                )
            else:
                cleared.append(finding)
    with transaction.atomic():
        for start in range(0, len(cleared), _MOST_PARAMETERS):
            some = cleared[start : start + _MOST_PARAMETERS]
            TriageDraft.objects.filter(user=actor.user_id, finding__in=some).delete()
        TriageDraft.objects.bulk_create(
            kept,
            batch_size=2_000,
            update_conflicts=True,
            unique_fields=["user", "finding"],
            update_fields=["route", "reason", "saved_at"],
        )


def discard_drafts(actor: Actor, round: Round) -> None:
    unused_drafts(round, actor.user_id).delete()


def submit_drafts(actor: Actor, round: Round, version: int, note: str) -> None:
    """A refusal leaves the drafts as they are."""
    rows = drafted_batch(round, actor.user_id).filter(draft_reason__isnull=False)
    drafts = rows.values_list("finding__key", "route", "draft_reason")
    triage_batch(actor, round, {key: Amendment(Route(to), why) for key, to, why in drafts}, version=version, note=note)
    discard_drafts(actor, round)
