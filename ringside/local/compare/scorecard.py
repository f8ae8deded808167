"""What a candidate's games against one opponent add up to."""

import gzip
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from games.interface import Game
from games.matches.names import handle_for
from orchestrator.formats.pairs import PAIRS_COMPARED
from orchestrator.stats import sprt
from orchestrator.stats.scores import Z_95, Record
from ringside.local import replay_page
from ringside.local.compare.game_pool import GameResult


@dataclass(frozen=True)
class LossFiles:
    """Where lost games go: the first `pages` as web pages in the user's cache, and all of them to `folder`."""

    game: Game
    pages: int
    folder: Path | None


@dataclass(frozen=True)
class Loss:
    game: int
    map: str
    seed: int
    seat: int
    fault: str | None
    page: str | None
    replay: str | None


@dataclass
class Scorecard:
    candidate: str
    opponent: str
    loss_files: LossFiles
    evidence: sprt.Evidence
    record: Record = field(default_factory=Record)
    losses: list[Loss] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    """By bot."""
    first_faults: dict[str, str] = field(default_factory=dict)
    games_with_faults: int = 0
    first_pairs: list[tuple[str, str]] = field(default_factory=list)
    """Digests of their moves."""

    def add(self, pair: tuple[GameResult, GameResult]) -> None:
        self.evidence.add(sum(result.points for result in pair))
        if len(self.first_pairs) < PAIRS_COMPARED:
            self.first_pairs.append((pair[0].moves, pair[1].moves))
        for result in pair:
            if result.ours.fault or result.theirs.fault:
                self.games_with_faults += 1
            self.record += Record(result.points == 1, result.points == 0.5, result.points == 0)
            if not result.points:
                self.losses.append(self._loss(result))
            for name, seat in ((self.candidate, result.ours), (self.opponent, result.theirs)):
                if seat.fault:
                    self.faults[name] += 1
                    self.first_faults.setdefault(name, "\n    ".join([seat.detail, *seat.log.splitlines()[-5:]]))

    @property
    def score(self) -> float:
        return self.record.score or 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Of the score, by pairs: on a fair map, the second game is often the first one's mirror image."""
        _, (low, high) = sprt.estimate(self.evidence.counts, Z_95)
        return sprt.score_at(low), sprt.score_at(high)

    @property
    def repeats(self) -> bool:
        """Neither the game nor the bots leave anything to chance, so more games are no more evidence."""
        return len(self.first_pairs) == PAIRS_COMPARED and len(set(self.first_pairs)) == 1

    def document(self, z: float = sprt.Z_STOPPED) -> dict[str, Any]:
        elo, interval = sprt.estimate(self.evidence.counts, z)
        return {
            "games": self.record.games,
            "elo": round(elo, 1),
            "elo_interval": [round(end, 1) for end in interval],
            "wins": self.record.wins,
            "draws": self.record.draws,
            "losses": self.record.losses,
            "pairs": self.evidence.counts,
            "faults": self.faults[self.candidate],
            "opponent_faults": self.faults[self.opponent],
            "repeats": self.repeats,
            "lost_games": [vars(loss) for loss in self.losses],
        }

    def _loss(self, result: GameResult) -> Loss:
        name = f"{handle_for(self.opponent)}-{result.ordinal + 1}-{result.seed}"
        page = None
        file = None
        if len(self.losses) < self.loss_files.pages:
            title = f"{self.candidate} loses to {self.opponent}"
            record = gzip.decompress(result.record) if result.record else None
            drawings = [""] * result.seat + [result.ours.drawings]
            content = replay_page.page(result.replay, self.loss_files.game, title, record, drawings)
            page = replay_page.keep(content, f"{handle_for(self.candidate)}-{name}").as_uri()
        if self.loss_files.folder:
            replay_page.save(file := self.loss_files.folder / f"{name}.json.gz", result.replay)
        return Loss(
            result.ordinal + 1,
            result.map,
            result.seed,
            1 + result.seat,
            result.ours.fault,
            page,
            str(file) if file else None,
        )
