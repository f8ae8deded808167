import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0009_packages"),
    ]

    operations = [
        migrations.AddField(
            model_name="entrant",
            name="reference_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="is_reference",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="map",
            name="secret_of",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="secret_maps",
                to="orchestrator.stage",
            ),
        ),
        migrations.AddField(
            model_name="map",
            name="source_name",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
        migrations.AddField(
            model_name="round",
            name="bye",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orchestrator.entry",
            ),
        ),
        migrations.AddField(
            model_name="stage",
            name="against",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="stage",
            name="continuous",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="stage",
            name="format",
            field=models.CharField(
                choices=[
                    ("round-robin", "Round robin"),
                    ("ladder", "Ladder"),
                    ("single-elimination", "Single elimination"),
                    ("double-elimination", "Double elimination"),
                    ("swiss", "Swiss"),
                    ("gauntlet", "Gauntlet"),
                    ("solo", "Solo"),
                ],
                max_length=20,
            ),
        ),
    ]
