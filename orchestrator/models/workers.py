from datetime import timedelta

from django.db import models
from django.utils import timezone

from workers.contract import HELLO_SECONDS

from .identifiers import new_public_id

SILENCE = timedelta(seconds=4 * HELLO_SECONDS)


class WorkerToken(models.Model):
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
        return self.alive().filter(problem="")


class Worker(models.Model):
    token = models.ForeignKey(WorkerToken, models.PROTECT, related_name="workers")
    name = models.CharField(max_length=100)
    slots = models.PositiveIntegerField(default=1)
    abilities = models.JSONField(default=dict)
    """`language:python`, `game:planet-wars`… -> its version."""
    queue = models.CharField(max_length=40, blank=True)
    isolation = models.CharField(max_length=100, blank=True)
    problem = models.TextField(blank=True)
    draining = models.BooleanField(default=False)
    seen_at = models.DateTimeField(null=True)

    objects = WorkerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "name"], name="worker_name_per_token")]

    def __str__(self) -> str:
        return self.name


class Offered(models.Model):
    """Work that the coordinator names to Celery. The message may be lost; the work is then offered again."""

    offered_at = models.DateTimeField(null=True)
    offered_to = models.CharField(max_length=40, blank=True)
    host_failures = models.PositiveSmallIntegerField(default=0)
    lost_leases = models.PositiveSmallIntegerField(default=0)

    class Meta:
        abstract = True
