from datetime import timedelta

from django.db import models
from django.utils import timezone

from workers.contract import FEATURES, HELLO_SECONDS, PROTOCOL

from .identifiers import new_public_id

SILENCE = timedelta(seconds=4 * HELLO_SECONDS)


class WorkerToken(models.Model):
    LOCAL = "This machine"
    """The name of the token that `ringside up` makes for its own worker."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - SILENCE, draining=False, token__revoked_at=None)

    def available(self) -> "WorkerQuerySet":
        return self.alive().filter(problem="", suspended_until=None)


class Worker(models.Model):
    token = models.ForeignKey(WorkerToken, models.PROTECT, related_name="workers")
    name = models.CharField(max_length=100)
    slots = models.PositiveIntegerField(default=1)
    abilities = models.JSONField(default=dict)
    """`language:python`, `runtime:ID`, `game:SLUG`, `feature:…` -> its version."""
    languages = models.JSONField(default=dict)
    """Slug -> a LanguageNote."""
    runtime_problems = models.JSONField(default=dict)
    """Id -> why it could not fetch that runtime from the site."""
    queue = models.CharField(max_length=40, blank=True)
    isolation = models.CharField(max_length=100, blank=True)
    problem = models.TextField(blank=True)
    draining = models.BooleanField(default=False)
    seen_at = models.DateTimeField(null=True)
    protocol = models.PositiveSmallIntegerField(default=1)

    strikes = models.PositiveSmallIntegerField(default=0)
    """Since its last success: how often it has failed at work that another worker then did."""
    cleared_at = models.DateTimeField(null=True)
    """What it failed at before this is no longer held against it."""
    suspensions = models.PositiveSmallIntegerField(default=0)
    """Since its last success. Each lasts longer."""
    suspended_until = models.DateTimeField(null=True)
    """Set while it is suspended. From then on it may test itself and come back."""
    suspended_for = models.TextField(blank=True)

    objects = WorkerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "name"], name="worker_name_per_token")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_old(self) -> bool:
        return self.protocol < PROTOCOL or not FEATURES.issubset(self.abilities)


class Offered(models.Model):
    """Work that the coordinator names to Celery. The message may be lost; the work is then offered again."""

    offered_at = models.DateTimeField(null=True)
    offered_to = models.CharField(max_length=40, blank=True)
    host_failures = models.PositiveSmallIntegerField(default=0)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    """It is not offered before this."""
    failed_on = models.JSONField(null=True)
    """Worker's key -> the Unix time at which it last failed at this."""

    class Meta:
        abstract = True
