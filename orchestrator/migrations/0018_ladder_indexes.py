import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0017_batches"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="blocktally",
            index=models.Index(
                condition=models.Q(("opponent", models.F("entry"))), fields=["entry"], name="own_blocks"
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(django.db.models.functions.text.Lower("language"), name="version_language"),
        ),
    ]
