"""Drafts in the browser's editor, and the jobs in which a worker unpacks uploads."""

from django.db import models
from django.utils import timezone

from .bots import Bot, Version
from .competitions import Competition, Stage
from .identifiers import new_public_id
from .matches import Lease
from .people import User
from .workers import Offered


class SourceJob(Offered):
    """A worker unpacks these uploads, and answers with something computed from their files."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    purpose = models.CharField(max_length=40)
    sources = models.JSONField()
    """`SourceRef`s of the workers' contract."""
    settings = models.JSONField(default=dict)
    stage = models.ForeignKey(Stage, models.CASCADE, null=True, related_name="source_jobs")
    """Set if its sources are that stage's bots, and its answer is for the stage's organisers."""
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    answer = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.public_id


class SourceAttempt(Lease):
    job = models.ForeignKey(SourceJob, models.CASCADE, related_name="attempts")

    def __str__(self) -> str:
        return self.public_id


class Draft(models.Model):
    """Source that is being edited. It belongs to whoever owns its bot, or until it has one, to its author."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    game = models.CharField(max_length=60)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    bot = models.OneToOneField(Bot, models.PROTECT, null=True, related_name="+")
    stand_in = models.OneToOneField(Bot, models.PROTECT, related_name="draft")
    """A bot that is listed nowhere. Each try is a version of it."""
    starter = models.CharField(max_length=60, blank=True)
    """The language of the starter that it began as."""
    competition = models.ForeignKey(Competition, models.SET_NULL, null=True, related_name="+")
    """The one that it was begun for, until it has a bot."""
    base = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    """The version that it was opened from, or last submitted as."""
    job = models.OneToOneField(SourceJob, models.SET_NULL, null=True, related_name="+")
    """Set until `base` has been unpacked."""
    folder = models.TextField()
    """Wraps its files when they are packed."""
    revision = models.PositiveIntegerField(default=1)
    """Rises with every change."""
    base_revision = models.PositiveIntegerField(default=1)
    """The revision that held the same as `base`, or as the starter."""
    blobs = models.JSONField(default=list)
    """The digest of every file that it has ever carried, to be pruned with it."""
    changed_at = models.DateTimeField(default=timezone.now)
    discarded_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.public_id

    @property
    def is_changed(self) -> bool:
        return self.revision != self.base_revision


class DraftFile(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()
    text = models.TextField(blank=True)
    blob = models.CharField(max_length=64, blank=True)
    """The digest of a file that is carried along, and has no `text`."""
    size = models.PositiveBigIntegerField()
    revision = models.PositiveIntegerField()
    """The draft's, when this last changed. Whoever changes it must name this number."""
    changed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "path"], name="path_per_draft")]

    def __str__(self) -> str:
        return self.path
