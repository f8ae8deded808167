from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from .identifiers import new_public_id


class User(AbstractUser):
    """A superuser runs the site and organises every competition; `is_organiser` may create competitions."""

    is_organiser = models.BooleanField(default=False)
    organisation = models.CharField(max_length=100, blank=True)
    country = models.CharField(max_length=60, blank=True)
    wants_mail = models.BooleanField(default=False)
    """Their notices are mailed too, if their address is verified."""
    deleted_at = models.DateTimeField(null=True)
    """The row stays, under a neutral name, for the results and records that point at it."""


class Team(models.Model):
    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    name = models.CharField(max_length=60, unique=True)
    join_code = models.CharField(max_length=20, unique=True, default=new_public_id)
    members = models.ManyToManyField(User, related_name="teams")

    def __str__(self) -> str:
        return self.name

    @property
    def founder_id(self) -> int | None:
        """Whoever made it. When they leave, the member who has been in it longest."""
        places = Team.members.through.objects.filter(team=self).order_by("pk")
        return places.values_list("user", flat=True).first()


class Invitation(models.Model):
    """A one-time link."""

    class Purpose(models.TextChoices):
        FIRST_ORGANISER = "first-organiser"
        PASSWORD_RESET = "password-reset"

    purpose = models.CharField(max_length=20, choices=Purpose)
    secret_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.purpose


class Submission(models.Model):
    """A form that has been sent, kept so that sending it again does nothing."""

    key = models.CharField(max_length=64, unique=True)
    """A keyed hash of its sender, its address and all that it held."""
    location = models.TextField(blank=True)
    """The page that it led to. Empty while it is being carried out."""
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.location


class ApiToken(models.Model):
    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
