from django.db import models
from django.db.models import Q
from django.utils import timezone

from games.interface import Fault

from .bots import Bot, Version
from .competitions import Competition, Entry, Map, Round, Ruling, Stage
from .identifiers import new_public_id, new_seed
from .people import User
from .terms import Terms
from .workers import Offered, Worker


class StrengthTest(models.Model):
    """Is `new` stronger than `old`? Played in seat-swapped pairs until a sequential test decides."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    new = models.ForeignKey(Version, models.PROTECT, related_name="+")
    old = models.ForeignKey(Version, models.PROTECT, related_name="+")
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    elo0 = models.FloatField()
    elo1 = models.FloatField()
    max_games = models.PositiveIntegerField()
    seed = models.BigIntegerField(default=new_seed)
    limits = models.JSONField(default=dict)
    terms = models.ForeignKey(Terms, models.PROTECT, null=True, related_name="+", db_index=False)
    learning = models.JSONField(default=dict)
    """Bot's key -> what it finds in read/ in every game: its starting data as it was when the test began."""
    verdict = models.CharField(max_length=20, blank=True)
    games = models.PositiveIntegerField(null=True)
    """How many its verdict rests on. Any that ended later do not count."""
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.new} against {self.old}"


class Match(Offered):
    class Kind(models.TextChoices):
        STAGE = "stage"
        TRIAL = "trial"
        PRACTICE = "practice"
        TEST = "test"
        PERSON = "person", "A person against bots"

    class State(models.TextChoices):
        BLOCKED = "blocked"
        READY = "ready"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        VOID = "void"

    OPEN = (State.BLOCKED, State.READY, State.RUNNING)

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.STAGE)
    game = models.CharField(max_length=60)
    map = models.ForeignKey(Map, models.PROTECT, related_name="matches")
    seed = models.BigIntegerField()
    ordinal = models.PositiveIntegerField(default=0)
    """Its place in the schedule of its round or strength test."""
    needs = models.TextField(blank=True)
    """The abilities that its worker must have, comma-separated. A stage's terms ask for more."""
    created_at = models.DateTimeField(default=timezone.now)

    # A stage's match.
    competition = models.ForeignKey(Competition, models.CASCADE, null=True, related_name="matches", db_index=False)
    stage = models.ForeignKey(Stage, models.CASCADE, null=True, related_name="matches", db_index=False)
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="match_set", db_index=False)
    series = models.CharField(max_length=20, blank=True)
    """Its place in a bracket."""

    # Any other match.
    bot = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="casual_matches")
    """The bot on whose behalf it is played."""
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    test = models.ForeignKey(StrengthTest, models.CASCADE, null=True, related_name="matches", db_index=False)
    limits = models.JSONField(null=True)
    terms = models.ForeignKey(Terms, models.PROTECT, null=True, related_name="+", db_index=False)

    state = models.CharField(max_length=10, choices=State)
    voided_by = models.ForeignKey(Ruling, models.PROTECT, null=True, related_name="voided")
    superseded = models.BooleanField(default=False)
    """It is void because its bracket, as the rulings in force leave it, has no place for it."""
    accepted = models.ForeignKey("Attempt", models.PROTECT, null=True, related_name="+", db_index=False)
    turns = models.PositiveIntegerField(null=True)
    ending = models.TextField(blank=True)
    """`{0}`, `{1}`… stand for the seats' names."""
    finished_at = models.DateTimeField(null=True)
    """Set while it has a result, even one that has been voided."""
    feed_position = models.PositiveBigIntegerField(null=True)
    """The competition's feed position when its result last appeared or changed in public."""

    class Meta:
        verbose_name_plural = "matches"
        constraints = [
            models.UniqueConstraint(fields=["round", "ordinal"], name="ordinal_per_round"),
            models.UniqueConstraint(fields=["test", "ordinal"], name="ordinal_per_test"),
            models.CheckConstraint(
                condition=Q(kind="stage", competition__isnull=False, stage__isnull=False, round__isnull=False)
                | (~Q(kind="stage") & Q(stage__isnull=True, round__isnull=True, bot__isnull=False)),
                name="match_belongs_somewhere",
            ),
        ]
        indexes = [
            models.Index(fields=["state", "stage", "id"], name="match_by_state"),
            models.Index(fields=["stage", "finished_at"], name="match_by_finish"),
            models.Index(fields=["competition", "feed_position"], name="match_by_feed"),
        ]

    def __str__(self) -> str:
        return self.public_id


class Seat(models.Model):
    """One bot in a match, with its part of the accepted attempt's result."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="seats", db_index=False)
    position = models.PositiveSmallIntegerField()
    """From 0."""
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="seats", db_index=False)

    rank = models.PositiveSmallIntegerField(null=True)
    score = models.FloatField(null=True)
    side = models.PositiveSmallIntegerField(null=True)
    """In a game of teams. Seats of one side are partners."""
    fault = models.CharField(max_length=10, blank=True, choices=[(fault.value, fault.value) for fault in Fault])
    detail = models.TextField(blank=True)
    mean_ms = models.FloatField(default=0)
    max_ms = models.FloatField(default=0)
    rounds_first = models.PositiveIntegerField(default=0)
    rounds_played = models.PositiveIntegerField(default=0)
    places = models.JSONField(default=list)
    """In a game made of several rounds, where it finished in each."""
    writes = models.JSONField(default=dict)
    """What it left in write/, in the form of `Snapshot.files`."""
    write_problem = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["match", "position"], name="seat_position")]
        indexes = [
            models.Index(fields=["entry", "match", "rank"], name="seat_by_entry"),
            models.Index(fields=["entry", "fault", "match"], condition=Q(fault__gt=""), name="seat_by_fault"),
        ]

    def __str__(self) -> str:
        return f"{self.match}, seat {self.position}"


class Lease(models.Model):
    """One worker's hold on a piece of work. Its id is the fencing token: only a running attempt may report."""

    class State(models.TextChoices):
        RUNNING = "running"
        REPORTED = "reported"
        FAILED = "failed"
        LOST = "lost"
        CANCELLED = "cancelled"

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    started_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    files = models.JSONField(default=list)
    """The digests that its worker may fetch while it runs."""

    class Meta:
        abstract = True


class Attempt(Lease):
    match = models.ForeignKey(Match, models.CASCADE, related_name="attempts")
    terms = models.ForeignKey(Terms, models.PROTECT, null=True, related_name="+", db_index=False)
    """What it was played by. Release 0.1.0 did not record that."""
    game_version = models.CharField(max_length=200, blank=True, default="")
    """Of a packaged game, as its worker announced it."""
    worker = models.ForeignKey(Worker, models.PROTECT, null=True, related_name="+")  # type: ignore[assignment]
    """Empty for the attempt that holds the replay of an imported match."""
    is_queued = models.BooleanField(default=False)
    """It is behind another match of its batch, and its worker has not said that it has begun."""
    seconds = models.FloatField(null=True)
    """How long it took to play, without any wait in its batch."""
    isolation = models.CharField(max_length=100, blank=True)
    result = models.JSONField(null=True)
    """What it reported: `turns`, `ending`, and the result fields of each of the `seats`."""
    has_replay = models.BooleanField(default=False)
    has_record = models.BooleanField(default=False)
    has_logs = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.public_id


class BuildAttempt(Lease):
    version = models.ForeignKey(Version, models.CASCADE, related_name="build_attempts")

    def __str__(self) -> str:
        return self.public_id
