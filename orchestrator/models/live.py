"""What is known of a match while it runs. These rows are deleted soon after it ends."""

from django.db import models

from .matches import Match


class Stream(models.Model):
    """Made when somebody first watches a match, or takes a seat in it."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="stream")
    watched_until = models.DateTimeField()
    resigned = models.BooleanField(default=False)

    # The rest is of one attempt, and starts again with the next.
    attempt = models.CharField(max_length=20, blank=True)
    setup = models.TextField(default="{}")
    """As JSON text, like the question and the frames: PostgreSQL's own JSON cannot hold every string."""
    count = models.PositiveIntegerField(default=0)
    """Of its frames."""
    seconds = models.JSONField(default=list)
    """How long each seat has thought so far."""
    is_cut = models.BooleanField(default=False)
    """It has grown too large, and no more frames will come."""
    asked = models.PositiveIntegerField(default=0)
    """The number of the latest question to the person."""
    question = models.TextField(blank=True)
    """Empty once it is answered."""
    answer = models.TextField(blank=True)
    """As JSON text."""

    def __str__(self) -> str:
        return str(self.match)


class StreamPart(models.Model):
    stream = models.ForeignKey(Stream, models.CASCADE, related_name="parts", db_index=False)
    end = models.PositiveIntegerField()
    """How many frames the stream has up to the last of these."""
    frames = models.TextField()
    """One a line."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stream", "end"], name="part_per_end")]

    def __str__(self) -> str:
        return f"{self.stream}, up to frame {self.end}"
