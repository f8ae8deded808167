from django.db import models

from .identifiers import new_public_id


class SiteProcess(models.Model):
    """A process that takes requests. Before a stage pins, each is asked whether any is still waiting in it."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    settled_until = models.DateTimeField()
    """Every change that reached it before this time has been carried out or refused."""
    asked_at = models.DateTimeField(null=True)
    """When it was last asked, by the asker's clock. Answering clears this."""
    unanswered = models.PositiveSmallIntegerField(default=0)
    """How many times in a row it has been asked."""

    def __str__(self) -> str:
        return self.public_id
