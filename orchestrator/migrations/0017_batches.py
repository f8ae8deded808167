from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0016_stored_fits"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="is_queued",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="seconds",
            field=models.FloatField(null=True),
        ),
    ]
