from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from .identifiers import new_public_id
from .people import Team, User
from .workers import Offered


class Bot(models.Model):
    class Kind(models.TextChoices):
        UPLOADED = "uploaded"
        HOUSE = "house"
        LISTED = "listed", "Listed in a competition file"
        IMPORTED = "imported", "Played elsewhere"
        PERSON = "person", "Stands in the seat of whoever plays by hand"
        DRAFT = "draft", "Holds the tries of a draft in the editor"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    game = models.CharField(max_length=60)
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.UPLOADED)
    house_name = models.CharField(max_length=100, blank=True, default="")
    """Which house bot it is, if a competition file gives it another name or parameters, or its own name was taken."""
    hue = models.PositiveSmallIntegerField()
    """Its colour everywhere: 0 to 355, in steps of 5."""
    description = models.TextField(blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="bots")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="bots")
    is_public = models.BooleanField(default=True)
    """Others may play practice matches against it."""
    current = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    """The latest selection that works."""
    starting_data = models.JSONField(default=dict)
    """What read/ holds in a learning stage's first round, in the form of `Snapshot.files`."""
    starting_data_at = models.DateTimeField(null=True)
    """When that was last changed."""
    created_at = models.DateTimeField(default=timezone.now)
    retired_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(null=True)
    """Its owner deleted their account. It has a neutral name, and nobody can read its files."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "game", Lower("name"), condition=Q(kind__in=["uploaded", "house"]), name="bot_name_per_game"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def shipped_name(self) -> str:
        """What a house bot's game calls it."""
        return self.house_name or self.name


class Version(Offered):
    """One upload. Its source, hash and receipt time never change."""

    class State(models.TextChoices):
        QUEUED = "queued"
        BUILDING = "building"
        TRYING = "trying", "In its trial game"
        READY = "ready"
        FAILED = "failed"

    PENDING = (State.QUEUED, State.BUILDING, State.TRYING)

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.CharField(max_length=64)
    """The SHA-256 of the upload as it was received."""
    size = models.PositiveBigIntegerField()
    filename = models.CharField(max_length=255)
    received_at = models.DateTimeField(default=timezone.now)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    limits = models.JSONField(default=dict)
    """The `Limits` of its build and its trial game."""
    made_for = models.ForeignKey("Competition", models.SET_NULL, null=True, related_name="+")
    """The competition whose copy of the game builds it, and whose options its trial game has."""
    parameters = models.JSONField(default=dict)
    """`Parameters` from a competition file, laid over those of its bot.toml. They may hold secrets."""
    build_features = models.JSONField(default=list)
    """What a worker needs in order to build it, as an older worker's refusal has shown."""

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    language = models.CharField(max_length=40, blank=True)
    program = models.JSONField(null=True)
    """A `Program` of the workers' contract, once built."""
    log = models.TextField(blank=True)
    repairs = models.JSONField(default=list)
    error = models.TextField(blank=True)
    trial = models.ForeignKey("Match", models.PROTECT, null=True, related_name="+")
    trial_fault = models.TextField(blank=True, default="")
    """What went wrong in its trial game after a sound start. It is ready, but replaces no good version unasked."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "number"], name="version_number_per_bot")]
        indexes = [models.Index(Lower("language"), name="version_language")]

    def __str__(self) -> str:
        return f"{self.bot} v{self.number}"

    @property
    def runtimes(self) -> list[str]:
        """The ids of those that it was built with, and plays with. The Python of its packages counts as one."""
        python = [self.packages["python"]] if self.packages else []
        return [*(self.program or {}).get("runtimes", []), *python]

    @property
    def packages(self) -> dict[str, Any]:
        """What its requirements.txt installed, as `Packages` of the workers' contract. Empty if nothing."""
        return (self.program or {}).get("packages") or {}


class SelectionQuerySet(models.QuerySet["Selection"]):
    def best_first(self) -> "SelectionQuerySet":
        return self.order_by("last_resort", "-at", "-pk")


class Selection(models.Model):
    """The author chose this version, by uploading it or rolling back to it. A deadline reads this history."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="selections")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    last_resort = models.BooleanField(default=False)
    """It is the upload of a version that had a fault in its trial game, and counts only if no other choice works."""

    objects = SelectionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.version} at {self.at}"


class GameBundle(models.Model):
    """An organiser's own game, packed. The newest with a slug is the one that new competitions get."""

    slug = models.CharField(max_length=60, db_index=True)
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.slug
