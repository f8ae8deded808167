"""What a candidate's games against one opponent add up to."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from games.interface import Game
from games.names import handle_for
from orchestrator.stats import sprt
from orchestrator.stats.scores import Record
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
    keeping: LossFiles
    evidence: sprt.Evidence
    record: Record = field(default_factory=Record)
    losses: list[Loss] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    """By bot."""
    first_faults: dict[str, str] = field(default_factory=dict)

    def add(self, pair: tuple[GameResult, GameResult]) -> None:
        self.evidence.add(sum(bout.points for bout in pair))
        for bout in pair:
            self.record += Record(bout.points == 1, bout.points == 0.5, bout.points == 0)
            if not bout.points:
                self.losses.append(self._loss(bout))
            for name, seat in ((self.candidate, bout.ours), (self.opponent, bout.theirs)):
                if seat.fault:
                    self.faults[name] += 1
                    self.first_faults.setdefault(name, "\n    ".join([seat.detail, *seat.log.splitlines()[-5:]]))

    @property
    def score(self) -> float:
        return self.record.score or 0.0

    def document(self) -> dict[str, Any]:
        elo, interval = sprt.estimate(self.evidence.counts)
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
            "lost_games": [vars(loss) for loss in self.losses],
        }

    def _loss(self, bout: GameResult) -> Loss:
        name, page, file = f"{handle_for(self.opponent)}-{bout.ordinal + 1}-{bout.seed}", None, None
        if len(self.losses) < self.keeping.pages:
            content = replay_page.page(bout.replay, self.keeping.game, f"{self.candidate} loses to {self.opponent}")
            page = replay_page.keep(content, f"{handle_for(self.candidate)}-{name}").as_uri()
        if self.keeping.folder:
            replay_page.save(file := self.keeping.folder / f"{name}.json.gz", bout.replay)
        return Loss(
            bout.ordinal + 1,
            bout.map,
            bout.seed,
            1 + bout.ordinal % 2,
            bout.ours.fault,
            page,
            str(file) if file else None,
        )
