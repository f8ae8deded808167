import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import orchestrator.models.identifiers


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0002_superseded_games"),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="failed_on",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="match",
            name="retry_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="failed_on",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="retry_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="cleared_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="protocol",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="worker",
            name="strikes",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="worker",
            name="suspended_for",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="suspended_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="suspensions",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Rebuild",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("offered_at", models.DateTimeField(null=True)),
                ("offered_to", models.CharField(blank=True, max_length=40)),
                ("host_failures", models.PositiveSmallIntegerField(default=0)),
                ("lost_leases", models.PositiveSmallIntegerField(default=0)),
                ("retry_at", models.DateTimeField(null=True)),
                ("failed_on", models.JSONField(null=True)),
                (
                    "public_id",
                    models.CharField(default=orchestrator.models.identifiers.new_public_id, max_length=20, unique=True),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("building", "Building"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orchestrator.version"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100, unique=True)),
                ("title", models.TextField()),
                ("error", models.TextField()),
                ("failures", models.PositiveIntegerField(default=1)),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("retry_at", models.DateTimeField()),
                (
                    "competition",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orchestrator.competition",
                    ),
                ),
            ],
        ),
    ]
