import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import orchestrator.models.identifiers


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0012_editor"),
    ]

    operations = [
        migrations.AddField(
            model_name="stage",
            name="late_days",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="stage",
            name="late_entries_closed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="stage",
            name="late_penalty",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="stage",
            name="marking",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="stage",
            name="marks_released",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "public_id",
                    models.CharField(default=orchestrator.models.identifiers.new_public_id, max_length=20, unique=True),
                ),
                ("team", models.CharField(blank=True, max_length=60)),
                ("until", models.DateTimeField()),
                ("reason", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("people", models.ManyToManyField(related_name="extensions", to=settings.AUTH_USER_MODEL)),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="extensions", to="orchestrator.stage"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Student",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "public_id",
                    models.CharField(default=orchestrator.models.identifiers.new_public_id, max_length=20, unique=True),
                ),
                ("student_id", models.CharField(blank=True, max_length=100)),
                ("canvas_id", models.CharField(blank=True, max_length=100)),
                ("login", models.CharField(blank=True, max_length=254)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("team", models.CharField(blank=True, max_length=60)),
                ("section", models.CharField(blank=True, max_length=200)),
                ("dropped", models.BooleanField(default=False)),
                (
                    "join_code",
                    models.CharField(default=orchestrator.models.identifiers.new_secret, max_length=64, unique=True),
                ),
                (
                    "matched_by",
                    models.CharField(
                        blank=True,
                        choices=[("link", "Invitation link"), ("address", "Verified address")],
                        max_length=10,
                    ),
                ),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="students",
                        to="orchestrator.competition",
                    ),
                ),
                (
                    "site_team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="orchestrator.team",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="roster_rows",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MarkOverride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mark", models.FloatField()),
                ("reason", models.TextField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mark_overrides",
                        to="orchestrator.stage",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mark_overrides",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mark_overrides",
                        to="orchestrator.student",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="student",
            constraint=models.UniqueConstraint(fields=("competition", "user"), name="one_roster_row_per_account"),
        ),
        migrations.AddConstraint(
            model_name="markoverride",
            constraint=models.UniqueConstraint(fields=("stage", "student"), name="one_override_per_student"),
        ),
        migrations.AddConstraint(
            model_name="markoverride",
            constraint=models.UniqueConstraint(fields=("stage", "user"), name="one_override_per_user"),
        ),
        migrations.AddConstraint(
            model_name="markoverride",
            constraint=models.CheckConstraint(
                condition=models.Q(("student", None), ("user", None), _connector="XOR"), name="override_has_one_holder"
            ),
        ),
    ]
