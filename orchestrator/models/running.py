"""What belongs to running a site: its audit log, its look, and the exports that it makes."""

from django.db import models
from django.utils import timezone

from .competitions import Competition
from .identifiers import new_public_id
from .people import User


class AuditEntry(models.Model):
    """Something that an organiser or an administrator did. It is never deleted."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """Empty for a command that was run on the server."""
    competition = models.ForeignKey(Competition, models.SET_NULL, null=True, related_name="+")
    competition_name = models.CharField(max_length=100, blank=True)
    """At the time, since the competition may be deleted."""
    summary = models.TextField()
    about = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """Whom the summary names."""

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return self.summary


class Brand(models.Model):
    """The site's own look. There is at most one row, and an empty field means Ringside's own."""

    DEFAULT_NAME = "Ringside"

    name = models.CharField(max_length=40, blank=True)
    colour = models.CharField(max_length=7, blank=True)
    logo = models.CharField(max_length=64, blank=True)
    """A blob's digest."""
    logo_extension = models.CharField(max_length=4, blank=True)

    def __str__(self) -> str:
        return self.name


class Export(models.Model):
    """A competition's latest static site, as a zip. Asking for another replaces the row."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    competition = models.OneToOneField(Competition, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    asked_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    """While it runs, its maker's heartbeat."""
    tries = models.PositiveSmallIntegerField(default=0)
    matches = models.PositiveIntegerField(default=0)
    matches_done = models.PositiveIntegerField(default=0)
    files = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"of {self.competition}"
