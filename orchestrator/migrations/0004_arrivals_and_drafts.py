from django.db import migrations, models

import orchestrator.models.identifiers


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0003_failures_and_recovery"),
    ]

    operations = [
        migrations.CreateModel(
            name="SiteProcess",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "public_id",
                    models.CharField(default=orchestrator.models.identifiers.new_public_id, max_length=20, unique=True),
                ),
                ("settled_until", models.DateTimeField()),
                ("asked_at", models.DateTimeField(null=True)),
                ("unanswered", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="bot",
            name="starting_data_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="competition",
            name="drafted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="entrant",
            name="barred_versions",
            field=models.ManyToManyField(related_name="barred_from", to="orchestrator.version"),
        ),
        migrations.AddField(
            model_name="entry",
            name="starting_data_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="selection",
            name="last_resort",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="version",
            name="trial_fault",
            field=models.TextField(blank=True, default=""),
        ),
    ]
