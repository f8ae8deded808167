from datetime import datetime

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from orchestrator.formats.traits import FormatTraits

from .bots import Bot, Version
from .identifiers import new_public_id, new_seed
from .people import User
from .terms import Terms


class WithoutDrafts(models.Manager["Competition"]):
    def get_queryset(self) -> models.QuerySet["Competition"]:
        return super().get_queryset().filter(drafted_at=None)


class Competition(models.Model):
    class Registration(models.TextChoices):
        OPEN = "open"
        CODE = "code", "By join code"
        CLOSED = "closed"

    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=100)
    game = models.CharField(max_length=60)
    game_bundle = models.CharField(max_length=64, blank=True, default="")
    """Its own copy of a game that a competition file brought. A later copy does not replace it."""
    options = models.JSONField(default=dict)
    """The game's options that the organiser has set."""
    description = models.TextField(blank=True)
    """The organiser's Markdown."""
    limits = models.JSONField(default=dict)
    """The `Limits` that differ from the defaults."""
    organisers = models.ManyToManyField(User, related_name="organised")
    is_public = models.BooleanField(default=True)
    registration = models.CharField(max_length=10, choices=Registration, default=Registration.OPEN)
    join_code = models.CharField(max_length=20, default=new_public_id)
    bots_per_owner = models.PositiveIntegerField(null=True)
    use_aliases = models.BooleanField(default=False)
    """Bots know their opponents only by alias."""
    imported = models.BooleanField(default=False)
    """Its matches were played elsewhere, and have no attempts or replays."""
    file_fingerprint = models.CharField(max_length=64, blank=True)
    """Of the competition file that made it, so that a changed file is not resumed by mistake."""
    file_outline = models.CharField(max_length=64, blank=True, default="")
    """Likewise, but without the file's options and limits, which a ruling can change."""
    keep_replays_days = models.PositiveIntegerField(null=True)
    keep_logs_days = models.PositiveIntegerField(null=True)
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True)
    feed_position = models.PositiveBigIntegerField(default=0)
    """Counts the results and corrections that have become visible."""
    drafted_at = models.DateTimeField(null=True)
    """Set on the unseen draft in which an import gathers its games: when it last grew."""

    objects = WithoutDrafts()
    with_drafts = models.Manager["Competition"]()

    def __str__(self) -> str:
        return self.name

    @property
    def founder_id(self) -> int | None:
        """Its first organiser. When they step down, the one who has organised it longest."""
        places = Competition.organisers.through.objects.filter(competition=self).order_by("pk")
        return places.values_list("user", flat=True).first()


class ArchivedRoster(models.Model):
    """Who stood behind each bot when a competition was archived. Teams and profiles go on changing."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="+")
    credits = models.JSONField()
    """Entrant's id -> the fields of a `roster.Credit`."""
    people = models.JSONField()
    """User's id -> the fields of a `roster.Person`."""

    def __str__(self) -> str:
        return str(self.competition)


class Membership(models.Model):
    """A person who has joined, and so may see a private competition and enter bots."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.competition}"


class Removal(models.Model):
    """An organiser removed this person. A team's bot does not make them a contestant again, nor does the same code."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="removals")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    join_code = models.CharField(max_length=20)
    """The competition's, at the time."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_removal")]

    def __str__(self) -> str:
        return f"{self.user} from {self.competition}"


class Map(models.Model):
    """Its text never changes. Maps of trial, practice and test matches belong to no competition."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    competition = models.ForeignKey(Competition, models.CASCADE, null=True, related_name="maps")
    name = models.CharField(max_length=100, db_index=True)
    text = models.TextField()
    set_aside = models.BooleanField(default=False)
    """Stages that start from now on leave it out."""
    secret_of = models.ForeignKey("Stage", models.CASCADE, null=True, related_name="secret_maps")
    """The one stage that plays it. Only organisers see it, or what happened on it: see `access.sees_play`."""
    source_name = models.CharField(max_length=100, blank=True, default="")
    """What a secret map was called when it was added. That may hold its seed, so `name` is a neutral one."""

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "name"], name="map_name_per_competition")]

    def __str__(self) -> str:
        return self.name


class EntrantQuerySet(models.QuerySet["Entrant"]):
    def not_retired(self) -> "EntrantQuerySet":
        """As `Entrant.retired_at` has it."""
        return self.filter(Q(bot__retired_at=None) | Q(bot__retired_at__gt=F("competition__archived_at")))


class Entrant(models.Model):
    """A bot's place in a competition. Each stage pins one of its versions as an entry."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="entrants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entrants")
    handle = models.CharField(max_length=120)
    """What other bots know it by: stable, and safe as a file name."""
    alias = models.CharField(max_length=20, default=new_public_id)
    eligible = models.BooleanField(default=True)
    """House and carried-over bots play but cannot win."""
    reference_only = models.BooleanField(default=False)
    """It was entered to be a gauntlet's reference, and plays in no other way."""
    entered_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)
    disqualified_by = models.ForeignKey("Ruling", models.PROTECT, null=True, related_name="+")
    barred_versions = models.ManyToManyField(Version, related_name="barred_from")
    """They were uploaded or built under laxer limits than this competition's, and are never pinned in it."""

    objects = EntrantQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["competition", "bot"], name="one_entrant_per_bot"),
            models.UniqueConstraint(fields=["competition", "handle"], name="handle_per_competition"),
        ]

    def __str__(self) -> str:
        return self.handle

    @property
    def retired_at(self) -> datetime | None:
        return retirement_in(self.competition, self.bot.retired_at)


def retirement_in(competition: Competition, retired_at: datetime | None) -> datetime | None:
    """A bot that retires after a competition was archived has not retired from it."""
    if retired_at and competition.archived_at and retired_at > competition.archived_at:
        return None
    return retired_at


class Stage(FormatTraits, models.Model):
    class Format(models.TextChoices):
        ROUND_ROBIN = "round-robin", "Round robin"
        LADDER = "ladder", "Ladder"
        SINGLE_ELIMINATION = "single-elimination", "Single elimination"
        DOUBLE_ELIMINATION = "double-elimination", "Double elimination"
        SWISS = "swiss", "Swiss"
        GAUNTLET = "gauntlet", "Gauntlet"
        SOLO = "solo", "Solo"

    class State(models.TextChoices):
        PENDING = "pending"
        STARTING = "starting"  # Waiting for uploads that arrived in time to finish building.
        RUNNING = "running"
        FINISHED = "finished"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="stages")
    number = models.PositiveSmallIntegerField()
    """From 1."""
    name = models.CharField(max_length=100)
    format = models.CharField(max_length=20, choices=Format)
    rounds = models.PositiveIntegerField(null=True)
    """How many to play. Empty for a bracket, and for a ladder that runs until it is stopped."""
    seats = models.PositiveSmallIntegerField(default=2)
    """Bots in each match."""
    has_sides = models.BooleanField(default=False)
    """Its matches are between teams of seats."""
    learning = models.BooleanField(default=False)
    best_of = models.PositiveSmallIntegerField(default=1)
    against = models.JSONField(default=list)
    """A gauntlet's references: `house:NAME`, or an entrant's handle."""
    continuous = models.BooleanField(default=False)
    """A gauntlet or solo stage that scores each new version as it arrives, until its deadline."""
    take = models.PositiveIntegerField(null=True)
    """Only the best so many of the stage before play."""
    one_per_owner = models.BooleanField(default=False)
    eligible_only = models.BooleanField(default=False)
    hidden = models.BooleanField(default=False)
    """Its rounds start unreleased."""
    deadline = models.DateTimeField(null=True)
    starts_at = models.DateTimeField(null=True)
    ends_at = models.DateTimeField(null=True)
    follows_on = models.BooleanField(default=False)
    """It starts by itself when the stage before has finished."""
    options = models.JSONField(default=dict)
    """The game's options that it sets over the competition's."""
    seed = models.BigIntegerField(default=new_seed)
    """Secret: every match's seed derives from it."""
    late_days = models.PositiveSmallIntegerField(default=0)
    """For so long after its deadline, or after an extension, uploads still count."""
    late_penalty = models.FloatField(default=0)
    """The percentage of a stage's marks that each day of lateness costs."""
    marking = models.JSONField(null=True)
    """A `courses.scheme.Scheme`, if the stage counts for marks."""
    marks_released = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING, db_index=True)
    public_state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    """The state as far as released rounds tell it: all that anyone but an organiser may be shown."""
    map_ids = models.JSONField(default=list)
    """The competition's maps when it started, in order."""
    terms = models.ForeignKey(Terms, models.PROTECT, null=True, related_name="+", db_index=False)
    """Pinned when it started. Only a ruling moves it to others."""
    planned_rounds = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    """When its schedule ran out. Extending it clears this; playing matches again after a ruling does not."""
    late_entries_closed = models.BooleanField(default=False)
    """All that could come late has been entered, so the coordinator looks no more."""

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["competition", "number"], name="stage_number")]

    def __str__(self) -> str:
        return self.name


TAKES_NEW_VERSIONS = Q(format=Stage.Format.LADDER) | Q(continuous=True)


class Entry(models.Model):
    """A version pinned in a stage. On a ladder a new version is a new entry, and the old one stops being active."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="entries")
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="entries")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="entries")
    """Empty only for results played elsewhere."""
    seeding = models.PositiveIntegerField()
    """From 1."""
    active = models.BooleanField(default=True)
    is_reference = models.BooleanField(default=False)
    """A gauntlet's yardstick. It is not ranked, and never learns."""
    learned_through = models.PositiveIntegerField(default=0)
    """Its writes in every round up to this one are sealed."""
    starting_data_at = models.DateTimeField(null=True)
    """`Bot.starting_data_at` of the starting data that it was last given."""

    class Meta:
        ordering = ["seeding", "id"]
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["stage", "entrant"], condition=Q(active=True), name="one_active_entry")
        ]

    def __str__(self) -> str:
        return str(self.entrant)


class RoundQuerySet(models.QuerySet["Round"]):
    def awaiting_release(self) -> "RoundQuerySet":
        return self.filter(released=False, superseded=False)


class Round(models.Model):
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="round_set")
    number = models.PositiveIntegerField()
    """From 1."""
    label = models.CharField(max_length=100, blank=True)
    released = models.BooleanField()
    """The one switch of an embargo."""
    matches = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    void = models.PositiveIntegerField(default=0)
    superseded = models.BooleanField(default=False)
    """All of its matches are. It is not listed, and needs no release."""
    bye = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="+", db_index=False)
    """Who sits out this round of a Swiss."""

    objects = RoundQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["stage", "number"], name="round_number")]

    def __str__(self) -> str:
        return self.label or f"Round {self.number}"


class PartialRound(models.Model):
    """The rest of a round robin's round that is too large to store at once. It goes with the last piece."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="+")
    entries = models.JSONField()
    maps = models.JSONField()
    """With `entries`, what the round was drawn from."""
    left = models.PositiveBigIntegerField()
    """How many of its matches are yet to be stored."""

    def __str__(self) -> str:
        return f"The rest of {self.round}"


class Snapshot(models.Model):
    """What an entry finds in read/ from this round until its next snapshot. Never changed."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="snapshots")
    round_number = models.PositiveIntegerField()
    files = models.JSONField(default=dict)
    """Path -> [digest, size]."""
    problems = models.JSONField(default=list)
    """Clashes and overruns in the round before, as {"kind", "message", "matches": [public ids]}; for the owner."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "round_number"], name="snapshot_per_round")]

    def __str__(self) -> str:
        return f"{self.entry}, round {self.round_number}"


class Ruling(models.Model):
    """The audit record of something that an organiser decided."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="rulings")
    kind = models.CharField(max_length=30)
    summary = models.TextField()
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict)
    """Whatever an undo needs."""
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    applied = models.BooleanField(default=True, db_index=True)
    """False while matches have yet to follow it, or its undo. The coordinator finishes one that was cut off."""

    def __str__(self) -> str:
        return self.summary
