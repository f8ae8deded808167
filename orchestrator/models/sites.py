from django.db import models

from .identifiers import new_public_id


class SiteProcess(models.Model):
    """A process that takes requests. Before a stage pins, each is asked whether any is still waiting in it."""

    public_id = models.CharField(max_length=20, unique=True, default=new_public_id)
    settled_until = models.DateTimeField()
    """Every change that reached it before this time has been carried out or refused."""
    asked_at = models.DateTimeField(null=True)
    """Set, by the asker's clock, while a question is unanswered."""

    def __str__(self) -> str:
        return self.public_id
