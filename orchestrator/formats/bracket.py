"""Seeded single and double elimination. The whole bracket is worked out afresh from the games played, so a ruling
on an early game simply redraws what follows from it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .fixtures import EntryId, Fixture, MapId

SUDDEN_DEATH_GAMES = 2
SERIES_RULE = (
    "A series ends as soon as one bot cannot be caught. Seats swap and the map changes with every game. If it is level "
    f"after its last game, up to {SUDDEN_DEATH_GAMES} more are played and the first win decides; if those are drawn "
    "too, the better seed goes through."
)

Side = Literal["winners", "losers", "final"]
Games = Mapping[tuple[str, frozenset[EntryId]], Sequence[EntryId | None]]
"""(series, its two entries) -> the winner of each game in order; None for a draw."""


@dataclass(frozen=True)
class Source:
    """Where a series gets a player: a seed, or the winner or the loser of an earlier series."""

    seed: int = 0
    series: str = ""
    winner: bool = True


@dataclass(frozen=True)
class Slot:
    key: str
    side: Side
    title: str
    sources: tuple[Source, Source]


@dataclass(frozen=True)
class Series:
    slot: Slot
    wave: int
    """Series of one wave are played together, after all earlier waves."""
    players: tuple[EntryId | None, EntryId | None]
    """None for a bye, or for a player that is not known yet."""
    byes: tuple[bool, bool]
    games: tuple[EntryId | None, ...] = ()
    winner: EntryId | None = None
    decided_by: Literal["", "games", "sudden death", "seeding", "walkover", "bye"] = ""

    @property
    def entries(self) -> tuple[EntryId, ...]:
        return tuple(player for player in self.players if player is not None)

    @property
    def loser(self) -> EntryId | None:
        return next((entry for entry in self.entries if entry != self.winner), None) if self.winner else None

    @property
    def is_due(self) -> bool:
        return len(self.entries) == 2 and not self.decided_by


def bracket(
    seeds: Sequence[EntryId], double: bool, best_of: int, games: Games, absent: Collection[EntryId] = ()
) -> list[Series]:
    """Every series, each after those that feed it. `absent` entries forfeit what they have not already decided."""
    drawn: dict[str, Series] = {}

    def player(source: Source) -> tuple[EntryId | None, bool]:
        """The entry if it is known, and whether there will never be one."""
        if not source.series:
            return (seeds[source.seed - 1], False) if source.seed <= len(seeds) else (None, True)
        earlier = drawn[source.series]
        return (earlier.winner, all(earlier.byes)) if source.winner else (earlier.loser, any(earlier.byes))

    for slot in _slots(len(seeds), double):
        if slot.key == "F2" and drawn["F1"].winner in (None, drawn["F1"].players[0]):
            break  # The final is played again only if it gave the unbeaten bot its first loss.
        (one, no_one), (other, no_other) = map(player, slot.sources)
        wave = 1 + max((drawn[source.series].wave for source in slot.sources if source.series), default=0)
        series = Series(slot, wave, (one, other), (no_one, no_other))
        if no_one or no_other:
            series = replace(series, winner=one or other, decided_by="bye")
        elif one and other:
            played = games.get((slot.key, frozenset((one, other))), ())
            series = _judge(series, sorted((one, other), key=seeds.index), best_of, played, absent)
        drawn[slot.key] = series
    return list(drawn.values())


def next_games(drawn: Sequence[Series], seeds: Sequence[EntryId], game_map: MapId) -> Iterator[Fixture]:
    """One more game of each undecided series in the earliest wave that has any."""
    due = [series for series in drawn if series.is_due]
    wave = min((series.wave for series in due), default=0)
    for ordinal, series in enumerate(series for series in due if series.wave == wave):
        seats = sorted(series.entries, key=seeds.index, reverse=len(series.games) % 2 == 1)
        yield Fixture(ordinal, game_map, tuple(seats), series.slot.key)


def places(drawn: Sequence[Series], seeds: Sequence[EntryId]) -> dict[EntryId, int]:
    """Entry -> place, best first. Those who went out at the same depth share one, and so do those still in."""
    second_chances = {source.series for series in drawn for source in series.slot.sources if not source.winner}
    titles = dict.fromkeys(series.slot.title for series in drawn)
    depths = {title: depth for depth, title in enumerate(titles)}
    reached = dict.fromkeys(seeds, len(depths))
    for series in drawn:
        if series.loser and series.loser in reached and series.slot.key not in second_chances:
            reached[series.loser] = depths[series.slot.title]
    order = sorted(seeds, key=lambda entry: -reached[entry])
    placed = {}
    for entry in order:
        ahead = sum(depth > reached[entry] for depth in reached.values())
        placed[entry] = ahead + 1
    return placed


def _judge(
    series: Series,
    by_seed: Sequence[EntryId],
    best_of: int,
    played: Sequence[EntryId | None],
    absent: Collection[EntryId],
) -> Series:
    better, worse = by_seed
    lead = 0
    for count, winner in enumerate(played, start=1):
        lead += (winner == better) - (winner == worse)
        so_far = replace(series, games=tuple(played[:count]), winner=better if lead >= 0 else worse)
        if abs(lead) > max(best_of - count, 0):
            return replace(so_far, decided_by="games" if count <= best_of else "sudden death")
        if count == best_of + SUDDEN_DEATH_GAMES:
            return replace(so_far, decided_by="seeding")
    series = replace(series, games=tuple(played))
    if better in absent or worse in absent:
        return replace(series, winner=better if worse in absent else worse, decided_by="walkover")
    return series


def _slots(count: int, double: bool) -> Iterator[Slot]:
    order = [1, 2]
    while len(order) < count:
        # The best seeds meet last, and have the byes.
        order = [seed for better in order for seed in (better, 2 * len(order) + 1 - better)]

    standing = [Source(seed) for seed in order]
    dropping: list[list[Source]] = []
    while len(standing) > 1:
        number = len(dropping) + 1
        name = {2: "final", 4: "semi-finals", 8: "quarter-finals"}.get(len(standing), f"round of {len(standing)}")
        title = f"Winners’ {name}" if double else name.capitalize()
        slots = _paired(f"W{number}", "winners", title, standing[::2], standing[1::2])
        yield from slots
        standing = [Source(series=slot.key) for slot in slots]
        dropping.append([Source(series=slot.key, winner=False) for slot in slots])
    if not double:
        return

    beaten = dropping[0]
    last = 2 * (len(dropping) - 1)
    for number in range(1, last + 1):
        if number % 2:
            ones = beaten[::2]
            others = beaten[1::2]
        else:
            ones = beaten
            others = dropping[number // 2]
            # Every other drop is turned round, which puts off rematches.
            if number % 4:
                others = others[::-1]
        title = "Losers’ final" if number == last else f"Losers’ round {number}"
        slots = _paired(f"L{number}", "losers", title, ones, others)
        yield from slots
        beaten = [Source(series=slot.key) for slot in slots]
    yield Slot("F1", "final", "Grand final", (standing[0], beaten[0]))
    yield Slot("F2", "final", "Deciding final", (Source(series="F1", winner=False), Source(series="F1")))


def _paired(prefix: str, side: Side, title: str, ones: Sequence[Source], others: Sequence[Source]) -> list[Slot]:
    pairs = enumerate(zip(ones, others, strict=True), start=1)
    return [Slot(f"{prefix}.{number}", side, title, sources) for number, sources in pairs]
