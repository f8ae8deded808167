"""When each late version of a stage came, by the history of its bot's uploads and rollbacks."""

from collections import defaultdict
from datetime import datetime

from orchestrator.competitions.cutoffs import Cutoffs
from orchestrator.models import Bot, Entry, Selection, Stage, Version


def late_arrivals(stage: Stage, cutoffs: Cutoffs) -> dict[int, datetime]:
    """Entry -> when its version was chosen, or its bot entered, if that was in its late window."""
    if not cutoffs.window:
        return {}
    entries = stage.entries.filter(active=True, is_reference=False, entrant__bot__kind=Bot.Kind.UPLOADED)
    working = Selection.objects.filter(bot__in=entries.values("entrant__bot"), version__state=Version.State.READY)
    histories = defaultdict(list)
    for selection in working.best_first():
        histories[selection.bot_id].append(selection)
    return {
        entry.pk: at
        for entry in entries.select_related("entrant")
        if (at := _late_arrival(entry, histories[entry.entrant.bot_id], cutoffs))
    }


def _late_arrival(entry: Entry, history: list[Selection], cutoffs: Cutoffs) -> datetime | None:
    deadline = cutoffs.deadline_of_entrant(entry.entrant_id)
    cutoff = cutoffs.of_entrant(entry.entrant_id)
    in_time = next((selection.version_id for selection in history if selection.at <= deadline), None)
    chosen = [one.at for one in history if one.version_id == entry.version_id and deadline < one.at <= cutoff]
    # Going back to the version that was in time lifts the penalty.
    times = [min(chosen)] if chosen and entry.version_id != in_time else []
    if deadline < entry.entrant.entered_at <= cutoff:
        times.append(entry.entrant.entered_at)
    return max(times, default=None)
