"""Takes a person who deletes their account off every roster. Their marks stay, as their results do."""

from orchestrator import audit
from orchestrator.access import Viewer
from orchestrator.models import MarkOverride, User

ERASED = "Deleted with the account."


def forget(user: User) -> None:
    for row in user.roster_rows.filter(dropped=False).select_related("competition"):
        audit.record(Viewer(user.pk), row.competition, "Deleted their account, and with it their row of the roster.")
    for override in MarkOverride.objects.filter(student__user=user):
        MarkOverride.objects.update_or_create(stage=override.stage, user=user, defaults={"mark": override.mark})
    user.roster_rows.all().delete()
    user.mark_overrides.update(reason=ERASED)
    # The extension itself stays, since it says which version was in time.
    user.extensions.update(reason="")
