import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0010_course_formats"),
    ]

    operations = [
        migrations.CreateModel(
            name="Stream",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stream",
                        serialize=False,
                        to="orchestrator.match",
                    ),
                ),
                ("watched_until", models.DateTimeField()),
                ("resigned", models.BooleanField(default=False)),
                ("attempt", models.CharField(blank=True, max_length=20)),
                ("setup", models.TextField(default="{}")),
                ("count", models.PositiveIntegerField(default=0)),
                ("seconds", models.JSONField(default=list)),
                ("is_cut", models.BooleanField(default=False)),
                ("asked", models.PositiveIntegerField(default=0)),
                ("question", models.TextField(blank=True)),
                ("answer", models.TextField(blank=True)),
            ],
        ),
        migrations.AlterField(
            model_name="bot",
            name="kind",
            field=models.CharField(
                choices=[
                    ("uploaded", "Uploaded"),
                    ("house", "House"),
                    ("listed", "Listed in a competition file"),
                    ("imported", "Played elsewhere"),
                    ("person", "Stands in the seat of whoever plays by hand"),
                ],
                default="uploaded",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="match",
            name="kind",
            field=models.CharField(
                choices=[
                    ("stage", "Stage"),
                    ("trial", "Trial"),
                    ("practice", "Practice"),
                    ("test", "Test"),
                    ("person", "A person against bots"),
                ],
                default="stage",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="StreamPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("end", models.PositiveIntegerField()),
                ("frames", models.TextField()),
                (
                    "stream",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="orchestrator.stream",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("stream", "end"), name="part_per_end")],
            },
        ),
    ]
