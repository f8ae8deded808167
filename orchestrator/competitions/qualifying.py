"""Who goes on to a stage, and in what order they are seeded."""

from collections.abc import Iterable, Iterator, Sequence

from orchestrator.access import SYSTEM
from orchestrator.competitions.bracket_display import bracket
from orchestrator.competitions.scope import scope_of
from orchestrator.competitions.standings import latest_standings, standings
from orchestrator.models import Stage

from . import references
from .pinning import Pick

CUT_RULE = "Of bots that are level at the cut, the one that was seeded higher, or else entered first, goes on."


def field(stage: Stage, picks: Sequence[Pick], preview: bool = False) -> list[Pick]:
    """Best first. A bot that cannot play leaves its place to the next.

    A `preview` goes by a large ladder's stored fit, which may be behind. That can change who goes on, but not how many.
    """
    before = stage.competition.stages.filter(number=stage.number - 1).first()
    if before is None:
        return list(admitted(stage, picks))
    places = {handle: place for place, handle in enumerate(_finishing_order(before, preview))}
    # A bot that joined an open ladder too late to be rated comes last; any other newcomer has not qualified.
    if stage.take and not (before.takes_new_versions and before.take is None):
        picks = [pick for pick in picks if pick.entrant.handle in places]
    ranked = sorted(picks, key=lambda pick: places.get(pick.entrant.handle, len(places)))
    return list(admitted(stage, ranked))[: stage.take]


def admitted(stage: Stage, picks: Iterable[Pick]) -> Iterator[Pick]:
    owners = set()
    yardsticks = references.entrants(stage)
    for pick in picks:
        if pick.entrant in yardsticks:
            continue
        bot = pick.entrant.bot
        owner = owner_key(bot.team_id, bot.owner_id)
        if not pick.entrant.eligible:
            # It must not use up its owner's one place.
            if not stage.eligible_only:
                yield pick
        elif not (stage.one_per_owner and owner[1] and owner in owners):
            owners.add(owner)
            yield pick


def owner_key(team: int | None, user: int | None) -> tuple[str, int | None]:
    return ("team", team) if team else ("user", user)


def _finishing_order(stage: Stage, preview: bool = False) -> list[str]:
    """Taken from the table that everyone is shown, so that the two cannot disagree."""
    scope = scope_of(SYSTEM, stage.competition.slug, stage.number)
    if scope.stage.is_bracket:
        return [scope.players[entry].handle for entry in bracket(scope).places]
    table = latest_standings(scope) if preview else standings(scope)
    return [row.player.handle for row in table.rows]
