from django.db import migrations

import reviews.models.packed


class Migration(migrations.Migration):
    """The column stays as it is. An earlier release cannot read what goes into it now, and this keeps it out."""

    dependencies = [("reviews", "0007_trust")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.AlterField("blob", "text", reviews.models.packed.PackedTextField())]
        )
    ]
