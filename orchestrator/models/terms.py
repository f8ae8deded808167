from django.db import models


class Terms(models.Model):
    """What a match is played by: a game, its options and the limits. Never changed, so many stages may share one."""

    key = models.CharField(max_length=64, db_index=True)
    """A digest of the rest. Two rows with one key say the same."""
    game = models.JSONField()
    """A `GameRef` of the workers' contract, which has the bundle's digest and the runtime's id."""
    version = models.CharField(max_length=100, blank=True)
    """Of the package that the game comes in. Empty for a folder."""
    options = models.JSONField(default=dict)
    """A value for every option that the game declares."""
    limits = models.JSONField(default=dict)
    """The `Limits` that differ from the defaults."""
    needs = models.TextField(blank=True)
    """The abilities that these ask of a worker, comma-separated."""

    class Meta:
        verbose_name_plural = "terms"

    def __str__(self) -> str:
        return f"{self.game['slug']} {self.version or self.bundle[:12]}"

    @property
    def bundle(self) -> str:
        return str(self.game.get("bundle") or "")

    @property
    def runtime(self) -> str:
        return str(self.game.get("runtime") or "")
