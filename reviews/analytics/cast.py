"""Who is who in a scorecard."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Max, QuerySet

from reviews.analytics.selection import Selection
from reviews.models import Assignment, Blob, Round
from reviews.rules.policy.policy import Policy
from reviews.rules.vocabulary import ReviewerKind


@dataclass(frozen=True)
class Cast:
    """A reviewer's label is its name. Where several had one name, as the builtin and the models of a lens do, it
    also has the model or the kind: `security (builtin)`."""

    by_assignment: dict[int, str]
    names: dict[str, str]  # by label


def cast_of(selection: Selection) -> Cast:
    # Whole seats, since a carried finding was raised in an earlier round.
    rounds = Round.objects.filter(seat__in=selection.reviewed().values("seat"), review_closed=True)
    assignments = Assignment.objects.filter(round__in=rounds)
    rows = list(assignments.values_list("id", "reviewer", "kind", "round__policy_blob__digest"))
    models = _models(rounds) if any(row[2] == ReviewerKind.MODEL for row in rows) else {}
    who = {pk: (name, models.get((policy, name), kind)) for pk, name, kind, policy in rows}
    distinct = set(who.values())
    bearers = Counter(name for name, _ in distinct)
    labels = {(name, what): f"{name} ({what})" if bearers[name] > 1 else name for name, what in distinct}
    return Cast({pk: labels[one] for pk, one in who.items()}, {label: name for (name, _), label in labels.items()})


def _models(rounds: QuerySet[Round]) -> dict[tuple[str, str], str]:
    """By a policy's digest and a name, the model that was asked: a run that failed does not say which answered."""
    one_of_each = rounds.values("policy_blob__digest").annotate(blob=Max("policy_blob")).values("blob")
    return {
        (digest, reviewer.name): reviewer.model
        for digest, text in Blob.objects.filter(pk__in=one_of_each).values_list("digest", "text")
        for reviewer in Policy.model_validate_json(text).reviewers
        if reviewer.model
    }
