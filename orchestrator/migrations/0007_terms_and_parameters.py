from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def give_competitions_their_copies(apps: Any, schema_editor: Any) -> None:
    """Each keeps the copy of its game that was in force. The coordinator pins the stages that have begun."""
    newest = dict(apps.get_model("orchestrator", "GameBundle").objects.order_by("pk").values_list("slug", "digest"))
    competitions = apps.get_model("orchestrator", "Competition")._base_manager
    for slug, digest in newest.items():
        competitions.filter(game=slug).update(game_bundle=digest)


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0006_runtimes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Terms",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("game", models.JSONField()),
                ("version", models.CharField(blank=True, max_length=100)),
                ("options", models.JSONField(default=dict)),
                ("limits", models.JSONField(default=dict)),
                ("needs", models.TextField(blank=True)),
            ],
            options={
                "verbose_name_plural": "terms",
            },
        ),
        migrations.AddField(
            model_name="attempt",
            name="game_version",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="bot",
            name="house_name",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
        migrations.AddField(
            model_name="competition",
            name="file_outline",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="competition",
            name="game_bundle",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="competition",
            name="options",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="stage",
            name="options",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="version",
            name="build_features",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="version",
            name="made_for",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="orchestrator.competition"
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="parameters",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="attempt",
            name="terms",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="orchestrator.terms",
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="terms",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="orchestrator.terms",
            ),
        ),
        migrations.AddField(
            model_name="stage",
            name="terms",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="orchestrator.terms",
            ),
        ),
        migrations.AddField(
            model_name="strengthtest",
            name="terms",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="orchestrator.terms",
            ),
        ),
        migrations.RunPython(give_competitions_their_copies, migrations.RunPython.noop),
    ]
