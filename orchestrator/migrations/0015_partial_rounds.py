import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0014_audit_notices_and_exports"),
    ]

    operations = [
        migrations.CreateModel(
            name="PartialRound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entries", models.JSONField()),
                ("maps", models.JSONField()),
                ("left", models.PositiveBigIntegerField()),
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orchestrator.round"
                    ),
                ),
            ],
        ),
    ]
