"""Recording that a change went in. The ledger only hears of it, so no verdict can refuse it."""

import re
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from reviews.access import Access, Actor, require
from reviews.actions.journal import journalled, lock
from reviews.actions.pipeline.artifacts import end
from reviews.errors import Refusal
from reviews.models import Appearance, Artifact, Merge, Override, Repository, Round, Verdict
from reviews.queries.seats.history import finished_rounds, lineage, standings
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import IMPORTED, ArtifactKind, RoundState, Route, Severity, Status, Surface

_REVISION = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# A forge's clock is not ours, and it gives whole seconds.
_CLOCK_SLACK = timedelta(seconds=30)


def record_merge(
    actor: Actor,
    repository: Repository,
    *,
    name: str,
    head: str,
    kind: ArtifactKind = ArtifactKind.PULL_REQUEST,
    commit: str = "",
    merged_by: str = "",
    merged_at: datetime | None = None,
    title: str = "",
    author: str = "",
    url: str = "",
) -> Merge:
    """`name` is the artifact's, which need not exist. The same head again gives the first record and writes nothing."""
    require(actor, repository, Access.REVIEWER)
    name, head, commit = clean(name.strip()), head.strip().lower(), commit.strip().lower()
    merged_at = merged_at or timezone.now()
    _refuse_unfit(name, head, commit, merged_at)
    with journalled(repository, actor, "record_merge") as journal:
        lock(repository)
        if known := repository.merges.filter(Q(name=name) | ~Q(kind=kind), head=head).first():
            return known
        artifacts = _artifacts(repository, kind, name, head)
        for artifact in artifacts:
            lock(artifact.seat.ticket)
        for artifact in artifacts:
            end(journal, artifact, Artifact.State.MERGED)
        # Approving a pull request's plan does not approve its code.
        artifacts = [one for one in artifacts if one.seat.surface == Surface.REVIEW] or artifacts
        newest = Round.objects.filter(artifact__in=artifacts).order_by("id").last() or Round()
        merge = Merge(
            repository=repository,
            kind=kind,
            name=name,
            head=head,
            commit=commit,
            title=shorten(clean(title), 300) or newest.title,
            url=clean(url) if url.startswith(("https://", "http://")) else "",
            author=newest.author or clean(author)[:255],
            merged_by=clean(merged_by)[:255] or (actor.name if not actor.is_bot else ""),
            merged_at=merged_at,
            recorded_by=actor.name,
            open_blockers=[pk for artifact in artifacts for pk in _open_blockers(artifact, merged_at)],
        )
        if verdict := _verdict_in_force(artifacts, head, merged_at):
            merge.round, merge.outcome = verdict.round, verdict.outcome
            undermined = verdict.round.undermined_at
            merge.stale = verdict.round.revision.head != head or bool(undermined and undermined <= merged_at)
            if not merge.stale:
                merge.override = Override.objects.filter(_by_then(merged_at), verdict=verdict).first()
        elif newest.state == RoundState.CANCELLED:
            merge.round = newest  # the merge cut it short, so it has no verdict
        return journal.add(merge)


def _refuse_unfit(name: str, head: str, commit: str, merged_at: datetime) -> None:
    if not 0 < len(name) <= 500:
        raise Refusal("bad_merge", "A merge names its pull request or branch, in at most 500 characters.")
    for what, revision in (("head", head), ("commit", commit or head)):
        if not _REVISION.fullmatch(revision):
            raise Refusal("bad_merge", f"A merge's {what} is a whole commit id, which '{revision[:70]}' is not.")
    if merged_at > timezone.now() + timedelta(hours=1):
        raise Refusal("bad_merge", f"The time of the merge, {merged_at:%Y-%m-%d %H:%M %Z}, is in the future.")


def _artifacts(repository: Repository, kind: ArtifactKind, name: str, head: str) -> list[Artifact]:
    """A pull request may have been reviewed as a local branch, which only its head gives away."""
    own = Artifact.objects.filter(seat__ticket__repository=repository).select_related("seat__ticket")
    own = own.order_by("seat__ticket", "id")
    named = own.filter(Q(head=head) | ~Q(state=Artifact.State.MERGED), kind=kind, name=name)
    if kind is ArtifactKind.DIFF:
        named = named.filter(revisions__head=head)  # every ticket's diffs go by one name
    return list(named) or list(own.filter(head=head))


def _by_then(merged_at: datetime) -> Q:
    """What came after the merge did not allow it. An imported round is stored later than it happened."""
    return Q(created_at__lte=merged_at + _CLOCK_SLACK) | Q(round__policy_name=IMPORTED)


def _verdict_in_force(artifacts: list[Artifact], head: str, merged_at: datetime) -> Verdict | None:
    issued = Verdict.objects.filter(_by_then(merged_at), round__artifact__in=artifacts, round__state=RoundState.CLOSED)
    issued = issued.select_related("round__revision").order_by("round", "id")
    return issued.filter(round__revision__head=head).last() or issued.last()


def _open_blockers(artifact: Artifact, merged_at: datetime) -> list[int]:
    """A resolution that no audit has accepted is still only a claim."""
    rounds = finished_rounds(artifact.seat_id).filter(artifact__in=lineage(artifact))
    rounds = rounds.filter(Q(created_at__lte=merged_at + _CLOCK_SLACK) | Q(policy_name=IMPORTED))
    stands = standings(rounds).values()
    owed = [last for now, last in stands if now.status in (Status.OPEN, Status.CLAIMED)]
    untriaged = Q(pk__in=[last for now, last in stands if now.status is Status.UNTRIAGED], in_scope=True)
    waiting = untriaged & (Q(proposal__route=Route.FEATURE) | Q(proposal__isnull=True))
    blockers = Appearance.objects.filter(Q(pk__in=owed) | waiting, severity=Severity.BLOCKER, trial=False)
    return list(blockers.order_by("id").values_list("id", flat=True))
