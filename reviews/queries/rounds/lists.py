"""Rounds as the rows of a list, with all that keeps an approval from looking green."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from reviews.models import Repository, Round, Verdict
from reviews.queries.rounds.checkouts import repository_git
from reviews.queries.rounds.record import rounds
from reviews.rules.vocabulary import RoundState


def listed_rounds() -> QuerySet[Any]:
    """Each has `override_id`, of its newest verdict, and `followed`: whether a later round took its place."""
    newest = Verdict.objects.filter(round=OuterRef("pk")).order_by("-id")
    later = Round.objects.filter(artifact=OuterRef("artifact"), pk__gt=OuterRef("pk"))
    return rounds().annotate(
        override_id=Subquery(newest.values("override")[:1]),
        overridden_verdict=Subquery(newest.values("override__verdict__body")[:1]),
        followed=Exists(later.exclude(state__in=[RoundState.VOID, RoundState.CANCELLED])),
    )


def rounds_in(repositories: QuerySet[Repository]) -> QuerySet[Any]:
    """Tested row by row, so that the database walks the ids and stops early, and does not sort a whole history."""
    return listed_rounds().filter(Exists(repositories.filter(pk=OuterRef("repository"))))


def mark_stale(listed: Iterable[Any]) -> None:
    """Sets `stale`. Git is asked once for each repository with a branch, which may have moved unheard."""
    tips: dict[int, dict[str, str]] = {}
    for round in listed:
        round.stale = bool(round.undermined_at) or round.artifact.head != round.revision.head
        if round.tip and not round.stale and round.state in (RoundState.CLOSED, RoundState.TRIAGE):
            if round.repository_id not in tips:
                tips[round.repository_id] = _branch_tips(round)
            known, name = tips[round.repository_id], round.artifact.name
            tip = known.get(f"refs/heads/{name}") or known.get(f"refs/remotes/origin/{name}")
            round.stale = tip not in (None, round.tip, round.revision.head)


def _branch_tips(round: Round) -> dict[str, str]:
    git = repository_git(round.repository)
    listing = git and git.maybe(
        "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes/origin"
    )
    return dict(line.split(" ") for line in listing.split("\n")) if listing else {}
