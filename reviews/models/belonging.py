from functools import cache

from django.db.models import ForeignKey, Model


@cache
def path_to(model: type[Model], owner: type[Model]) -> str:
    """The shortest lookup from a row to the id of the repository or ticket that it belongs to. Empty if it has none."""
    reached = [(model, "")]
    for one, path in reached:
        if one is owner:
            return f"{path}pk"
        keys = [key for key in one._meta.concrete_fields if isinstance(key, ForeignKey) and not key.null]
        reached += [(key.related_model, f"{path}{key.name}__") for key in keys]
    return ""
