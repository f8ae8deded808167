from django.db import models
from django.utils import timezone


class RuntimeInstall(models.Model):
    """An administrator asked for a game's runtime. The coordinator installs it, and workers then fetch it."""

    runtime = models.CharField(max_length=60, unique=True)
    pin = models.JSONField()
    """Kept so that a stage which pinned it can still be played after an upgrade has pinned another."""
    asked_at = models.DateTimeField(default=timezone.now)
    downloaded = models.PositiveBigIntegerField(default=0)
    """Bytes."""
    finished_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.runtime

    @property
    def is_under_way(self) -> bool:
        return not (self.finished_at or self.error)


class PackageChoice(models.Model):
    """Whether a requirements.txt is installed here. There is one row, once an administrator has chosen."""

    enabled = models.BooleanField()
    allowed = models.JSONField(default=list)

    def __str__(self) -> str:
        return "on" if self.enabled else "off"


class PackageSet(models.Model):
    """What some requirements came to on some Python. Every bot and referee that asks for the same gets this."""

    key = models.CharField(max_length=64, unique=True)
    digest = models.CharField(max_length=64)
    versions = models.JSONField()
    python = models.CharField(max_length=60)
    games = models.JSONField(default=list)
    """The slugs of the games whose referees have used it."""
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return ", ".join(f"{name} {version}" for name, version in sorted(self.versions.items()))
