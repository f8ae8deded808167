from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0005_rosters_removals_and_submissions"),
    ]

    operations = [
        migrations.AddField(
            model_name="worker",
            name="languages",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="match",
            name="needs",
            field=models.TextField(blank=True),
        ),
    ]
