"""Sums over done matches. All are integers, so adding and subtracting in any order gives the same totals.

Against each opponent a seat earns 2 `points` for a better rank and 1 for the same, and counts one of `pairs`:
a score is points / (2 × pairs). A partner is no opponent. A row can be all zeros after a ruling.
"""

from django.db import models

from .competitions import Entry, Map, Round, Stage

SHARE_UNIT = 10_000
"""`PairTally.share` counts in this many parts of a percentage point."""
BLOCK = 10
"""`BlockTally` sums this many rounds."""


class PairTally(models.Model):
    """How an entry ranked against one opponent on one map. Each pair has a row for either side."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    opponent = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    map = models.ForeignKey(Map, models.CASCADE, related_name="+", db_index=False)
    released = models.BooleanField()

    wins = models.BigIntegerField()
    draws = models.BigIntegerField()
    losses = models.BigIntegerField()
    share = models.BigIntegerField()
    """The sum of 100a/(a+b) over the two seats' scores."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "opponent", "map", "released"], name="pair_tally_key")]

    def __str__(self) -> str:
        return f"{self.entry} against {self.opponent}"


class EntryTally(models.Model):
    """An entry's matches on one map from one seat. A win is first place alone, and a draw first place shared."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    map = models.ForeignKey(Map, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveSmallIntegerField()
    released = models.BooleanField()

    games = models.BigIntegerField()
    wins = models.BigIntegerField()
    draws = models.BigIntegerField()
    losses = models.BigIntegerField()
    points = models.BigIntegerField()
    pairs = models.BigIntegerField()
    crashes = models.BigIntegerField()
    timeouts = models.BigIntegerField()
    illegals = models.BigIntegerField()
    memory_overruns = models.BigIntegerField()
    turns = models.BigIntegerField()
    mean_turn_us = models.BigIntegerField()
    """The sum over games of each game's mean time a turn, in microseconds."""
    longest_turn_us = models.BigIntegerField()
    """The sum over games of each game's longest turn."""
    rounds_first = models.BigIntegerField()
    rounds_played = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "map", "position", "released"], name="entry_tally_key")]

    def __str__(self) -> str:
        return f"{self.entry} on {self.map}"


class RoundTally(models.Model):
    """An entry's matches in one round, by map and finishing place. Its round says whether it is released."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+")
    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    map = models.ForeignKey(Map, models.CASCADE, related_name="+", db_index=False)
    place = models.PositiveSmallIntegerField()

    games = models.BigIntegerField()
    points = models.BigIntegerField()
    pairs = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "round", "map", "place"], name="round_tally_key")]

    def __str__(self) -> str:
        return f"{self.entry} in {self.round}"


class PlaceTally(models.Model):
    """How many rounds an entry finished in one place on one map. A free-for-all without rounds counts as one."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    map = models.ForeignKey(Map, models.CASCADE, related_name="+", db_index=False)
    place = models.PositiveSmallIntegerField()
    released = models.BooleanField()

    rounds = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "map", "place", "released"], name="place_tally_key")]

    def __str__(self) -> str:
        return f"{self.entry} in place {self.place}"


class BlockTally(models.Model):
    """An entry's results in a block of rounds, for a long stage's curves. With itself as opponent: against everyone."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+", db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    opponent = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    block = models.PositiveIntegerField()
    """From 0."""
    released = models.BooleanField()

    points = models.BigIntegerField()
    pairs = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["entry", "opponent", "block", "released"], name="block_tally_key")
        ]
        indexes = [models.Index(fields=["entry"], condition=models.Q(opponent=models.F("entry")), name="own_blocks")]

    def __str__(self) -> str:
        return f"{self.entry} in block {self.block}"


class RatingPoint(models.Model):
    """A ladder entry's rating as it stood when a round had ended."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="ratings")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="ratings", db_index=False)
    rating = models.FloatField()
    margin = models.FloatField()
    """Half the width of its 95% interval."""
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "round"], name="rating_per_round")]

    def __str__(self) -> str:
        return f"{self.entry}: {self.rating:.0f}"


class StoredFit(models.Model):
    """A large stage's ratings and totals as they were last worked out. It can always be made again from the tallies."""

    stage = models.ForeignKey(Stage, models.CASCADE, related_name="+", db_index=False)
    with_hidden = models.BooleanField()
    """It counts rounds that are not released, and is for organisers only."""
    map_key = models.BigIntegerField()
    """0 for all maps together."""
    stamp = models.CharField(max_length=200)
    """Of the results that it counts. It is current while their stamp is the same."""
    feed_position = models.PositiveBigIntegerField()
    """It counts at least the public results up to here."""
    results = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=64)
    """Of the tallies that it was made from."""
    arrays = models.BinaryField()
    """A `competitions.fits.Fit`, in NumPy's .npz format."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stage", "with_hidden", "map_key"], name="stored_fit_key")]

    def __str__(self) -> str:
        return f"{self.stage} after {self.results} results"
