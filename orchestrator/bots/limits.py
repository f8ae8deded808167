"""Which limits apply to a bot outside a competition's matches."""

from orchestrator import access
from orchestrator.access import Viewer, one
from orchestrator.models import Competition
from workers.contract import Limits


def upload_limits(viewer: Viewer, bot_id: str = "", competition: str = "") -> Limits:
    """Those of the competition named, or else of the one that the bot entered last."""
    if competition:
        return Limits.model_validate(one(access.visible_competitions(viewer), slug=competition).limits)
    bots = access.visible_bots(viewer).filter(public_id=bot_id)
    entered = Competition.objects.filter(entrants__bot__in=bots, entrants__withdrawn_at=None, archived_at=None)
    last = entered.order_by("entrants__entered_at").last()
    return Limits.model_validate(last.limits if last else {})
