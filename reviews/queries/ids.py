from collections.abc import Iterable

from django.db.models.expressions import RawSQL


def written_out(ids: Iterable[int]) -> RawSQL:
    """Django would prepare each id of a list again for every query, which takes longer than the queries do."""
    return RawSQL(",".join(f"{pk:d}" for pk in ids) or "0", [])
