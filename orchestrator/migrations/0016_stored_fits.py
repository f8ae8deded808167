import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0015_partial_rounds"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredFit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("with_hidden", models.BooleanField()),
                ("map_key", models.BigIntegerField()),
                ("stamp", models.CharField(max_length=200)),
                ("feed_position", models.PositiveBigIntegerField()),
                ("results", models.PositiveBigIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("arrays", models.BinaryField()),
                (
                    "stage",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orchestrator.stage",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("stage", "with_hidden", "map_key"), name="stored_fit_key")
                ],
            },
        ),
    ]
