import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0007_terms_and_parameters"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="has_record",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="seat",
            name="side",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="stage",
            name="has_sides",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="worker",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="orchestrator.worker"
            ),
        ),
    ]
