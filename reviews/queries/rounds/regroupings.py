"""The splits and merges that a person made in a batch, and could take back."""

from dataclasses import dataclass

from reviews.models import Round, Supersession

UNDONE = "Undone."  # the reason on record for a split or merge that takes another back


@dataclass(frozen=True)
class Regrouping:
    id: int
    kind: str
    into: list[str]  # the first of these findings kept its id
    before: list[int]  # the appearances that it replaced, that finding's first


def own_regroupings(round: Round, name: str) -> list[Regrouping]:
    """Oldest first, without those that were undone."""
    rows = Supersession.objects.filter(appearance__round=round, actor=name, kind__in=["split", "merge"]).order_by("id")
    made: list[Regrouping] = []
    columns = ("id", "kind", "into", "reason", "appearance", "appearance__finding__key")
    for pk, kind, into, reason, appearance, key in rows.values_list(*columns):
        # Each one's rows are written together, starting with that of the finding that keeps its id.
        if reason == UNDONE:
            made = made[:-1] if key == into[0] else made
        elif key == into[0]:
            made.append(Regrouping(pk, kind, into, [appearance]))
        elif made:
            made[-1].before.append(appearance)
    return made
