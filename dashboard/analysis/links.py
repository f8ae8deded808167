"""Where each name and number on a stage's pages leads. The addresses keep the stage."""

from functools import lru_cache
from urllib.parse import quote_plus

from django.urls import reverse

from orchestrator.reads.competitions import MapName, Player, Scope

Query = Player | MapName | str | int | None

_quoted = lru_cache(4096)(quote_plus)


class Links:
    def __init__(self, scope: Scope) -> None:
        self._slug = scope.competition.slug
        self._by_version = scope.stage.takes_new_versions
        self._stage = scope.stage.number if len(scope.competition.stages) > 1 else None
        self._patterns: dict[str, str] = {}
        self._match = reverse("match", args=["_"]).replace("_", "{}")

    def to(self, route: str, *path: Player | str, **query: Query) -> str:
        # `reverse` is too slow to call for each of thousands of cells.
        if route not in self._patterns:
            self._patterns[route] = reverse(route, args=[self._slug, *["~"] * len(path)]).replace("~", "{}")
        address = self._patterns[route].format(*map(self._text, path))
        given = {"stage": self._stage, **query}.items()
        pairs = [f"{name}={_quoted(self._text(value))}" for name, value in given if value not in (None, "")]
        return f"{address}?{'&'.join(pairs)}" if pairs else address

    def bot(self, player: Player) -> str:
        return self.to("entrant", player.handle)

    def pairing(self, bot: Player | str, opponent: Player | str, on: MapName | None = None) -> str:
        return self.to("pairing", bot, opponent, map=on)

    def map(self, game_map: MapName) -> str:
        return self.to("map", game_map.id)

    def matches(self, **query: Query) -> str:
        return self.to("matches", **query)

    def match(self, match_id: str) -> str:
        return self._match.format(match_id)

    def _text(self, value: Query) -> str:
        if isinstance(value, Player):
            return value.key if self._by_version else value.handle
        return value.name if isinstance(value, MapName) else str(value)
