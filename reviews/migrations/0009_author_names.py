import json
from typing import Any

from django.db import migrations, models

_AT_ONCE = 500


def copy_from_openings(apps: Any, schema_editor: Any) -> None:
    rounds = apps.get_model("reviews", "Round").objects.using(schema_editor.connection.alias)
    ids = list(rounds.values_list("pk", flat=True))
    for start in range(0, len(ids), _AT_ONCE):
        some = rounds.filter(pk__in=ids[start : start + _AT_ONCE])
        for pk, first, opening in list(some.values_list("pk", "author", "opening_blob__text")):
            try:
                names = json.loads(opening).get("authors") or [first]
            except ValueError:  # a damaged ledger still has to open, so that `verify` can name the row
                names = [first]
            rounds.filter(pk=pk).update(author_names="\n".join(["", *names, ""]))


class Migration(migrations.Migration):
    dependencies = [("reviews", "0008_packed_blobs")]

    operations = [
        migrations.AddField("round", "author_names", models.TextField(default="")),
        migrations.RunPython(copy_from_openings, migrations.RunPython.noop),
    ]
