"""What has gone wrong, and is being put right."""

from django.db import models
from django.utils import timezone

from .bots import Version
from .competitions import Competition
from .identifiers import new_public_id
from .workers import Offered


class SetAside(models.Model):
    """A step of the coordinator that raised an error. It is left out until `retry_at`, and deleted once it works."""

    key = models.CharField(max_length=100, unique=True)
    title = models.TextField()
    competition = models.ForeignKey(Competition, models.CASCADE, null=True, related_name="+")
    error = models.TextField()
    failures = models.PositiveIntegerField(default=1)
    since = models.DateTimeField(default=timezone.now)
    retry_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.title


class Rebuild(Offered):
    """A version whose build has gone from the store. The version keeps its own state, and its place in every stage."""

    class State(models.TextChoices):
        QUEUED = "queued"
        BUILDING = "building"
        FAILED = "failed"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    version = models.OneToOneField(Version, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    changed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.version)
