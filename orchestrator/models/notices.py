"""What the site tells people, and the queue of what it has to send."""

from django.db import models
from django.utils import timezone

from .competitions import Competition
from .identifiers import new_public_id
from .people import User


class Announcement(models.Model):
    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="announcements")
    text = models.TextField()
    """The organiser's Markdown."""
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.text[:60]


class Notice(models.Model):
    """Something that one person should know."""

    class Kind(models.TextChoices):
        ANNOUNCEMENT = "announcement"
        BUILD = "build"
        CRASHES = "crashes"
        DEADLINE = "deadline"
        RELEASE = "release"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=100, db_index=True)
    """Names the occasion, so that nobody is told of it twice."""
    kind = models.CharField(max_length=20, choices=Kind)
    competition = models.ForeignKey(Competition, models.CASCADE, null=True, related_name="+")
    title = models.TextField()
    text = models.TextField(blank=True)
    path = models.TextField()
    """The page that says more."""
    made_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="notice_per_occasion")]

    def __str__(self) -> str:
        return self.title


class Webhook(models.Model):
    competition = models.OneToOneField(Competition, models.CASCADE, related_name="+")
    url = models.TextField()
    """A secret too: whoever has a chat's address can post there."""
    signing_secret = models.CharField(max_length=100)
    set_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"of {self.competition}"


class Delivery(models.Model):
    """A notice or an invitation to be mailed, or a message to be posted to a webhook."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    notice = models.OneToOneField(Notice, models.CASCADE, null=True, related_name="+")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    key = models.CharField(max_length=100, blank=True)
    """For a webhook, as `Notice.key`."""
    body = models.JSONField(default=dict)
    made_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    """Empty once it is sent or given up."""
    tries = models.PositiveSmallIntegerField(default=0)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [models.UniqueConstraint(fields=["webhook", "key"], name="post_per_occasion")]

    def __str__(self) -> str:
        return self.public_id
