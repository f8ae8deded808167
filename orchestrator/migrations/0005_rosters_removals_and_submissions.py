from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def keep_rosters(apps: Any, schema_editor: Any) -> None:
    """What is already archived is kept as it stands today."""
    database = schema_editor.connection.alias
    competitions, users, rosters = (
        apps.get_model("orchestrator", name)._base_manager.using(database)
        for name in ("Competition", "User", "ArchivedRoster")
    )
    for competition in competitions.exclude(archived_at=None):
        credits = {entrant.pk: _credit(entrant.bot) for entrant in competition.entrants.all()}
        involved = set(competition.memberships.values_list("user", flat=True))
        involved.update(owner for credit in credits.values() for owner in credit["owners"])
        involved.update(ruling.details["person"] for ruling in competition.rulings.filter(kind="owners"))
        people = {
            user.pk: {
                "username": user.username,
                "organisation": user.organisation,
                "teams": sorted(team.name for team in user.teams.all()),
            }
            for user in users.filter(pk__in=involved)
        }
        rosters.create(competition=competition, credits=credits, people=people)


def _credit(bot: Any) -> dict[str, Any]:
    owners = bot.team.members.all() if bot.team else filter(None, [bot.owner])
    return {
        "team": bot.team.name if bot.team else "",
        "username": bot.owner.username if bot.owner else "",
        "organisation": bot.owner.organisation if bot.owner else "",
        "country": bot.owner.country if bot.owner else "",
        "owners": sorted(owner.pk for owner in owners),
        "has_version": bot.current_id is not None,
    }


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0004_arrivals_and_drafts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("location", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ArchivedRoster",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("credits", models.JSONField()),
                ("people", models.JSONField()),
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orchestrator.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Removal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("join_code", models.CharField(max_length=20)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="removals",
                        to="orchestrator.competition",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "user"), name="one_removal")],
            },
        ),
        migrations.RunPython(keep_rosters, migrations.RunPython.noop),
    ]
