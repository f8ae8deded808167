"""The two questions: is the candidate stronger than one bot, and which of several bots give it trouble?"""

import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from games.interface import GameMap
from orchestrator.formats.pairs import PAIRS_COMPARED
from orchestrator.stats import sprt
from orchestrator.stats.scores import Z_95
from ringside.local.compare import game_pool
from ringside.local.compare.scorecard import Scorecard
from ringside.local.tables import table_lines
from workers.local import LocalBot
from workers.logs import printable

LINE_EVERY = 50
"""Games between progress lines where there is no terminal."""
MAX_SILENT_SECONDS = 30
FAULTY_SHARE = 0.1
"""With faults in more of the games than this, the verdict comes with a warning."""


def run_strength_test(
    settings: game_pool.CompareSettings,
    old: LocalBot,
    card: Scorecard,
    games: int,
    slots: int,
    book: Sequence[GameMap] = (),
    max_seconds: float = math.inf,
) -> None:
    """The first pair to end after `max_seconds` is the last."""
    schedule = ((old, ordinal) for ordinal in range(games))
    began = time.monotonic()
    with closing(game_pool.play(settings, schedule, slots, book)) as results, _meter() as show:
        for pair in zip(results, results, strict=True):
            card.add(pair)
            record = card.record
            llr = card.evidence.llr
            if card.repeats and card.games_with_faults < record.games == 2 * PAIRS_COMPARED:
                print(printable(f"{_repeating(card)} Ctrl-C stops this test."), file=sys.stderr)
            line = f"won {record.wins}, drawn {record.draws}, lost {record.losses}; "
            line += f"LLR {llr:+.2f}, decided at ±{sprt.THRESHOLD:.2f}"
            seconds = time.monotonic() - began
            if card.evidence.verdict != sprt.Verdict.UNDECIDED or seconds >= max_seconds:
                return
            show(
                record.games,
                line,
                max(abs(llr) / sprt.THRESHOLD, record.games / games, seconds / max_seconds),
            )


def run_test_bed(
    settings: game_pool.CompareSettings,
    opponents: Sequence[LocalBot],
    cards: Sequence[Scorecard],
    games: int,
    slots: int,
    book: Sequence[GameMap] = (),
    max_seconds: float = math.inf,
) -> None:
    """Every opponent is met on the same maps, and they take turns, so that an interrupted run is still even."""
    schedule = ((bot, first + leg) for first in range(0, games, 2) for bot in opponents for leg in (0, 1))
    total = games * len(opponents)
    began = time.monotonic()
    with closing(game_pool.play(settings, schedule, slots, book)) as results, _meter() as show:
        for done, pair in enumerate(zip(results, results, strict=True)):
            card = cards[done % len(cards)]
            card.add(pair)
            if card is cards[-1] and time.monotonic() - began >= max_seconds:
                return
            show(2 * done + 2, f"{total} in all", (2 * done + 2) / total)


def strength_document(card: Scorecard) -> dict[str, Any]:
    evidence = card.evidence
    facts = {"verdict": evidence.verdict, "games": evidence.games, "llr": round(evidence.llr, 3)}
    return facts | card.document() | vars(evidence.bounds)


def strength_lines(card: Scorecard) -> Iterator[str]:
    record = card.record
    yield from _faults(card)
    yield from _losses(card)
    yield f"Pairs in which it scored 0, ½, 1, 1½ and 2: {', '.join(map(str, card.evidence.counts))}."
    yield f"Won {record.wins}, drawn {record.draws}, lost {record.losses}. LLR {card.evidence.llr:+.2f}."
    yield from _doubts(card)
    yield sprt.in_words(card.evidence, card.candidate, card.opponent)


def bed_document(cards: Sequence[Scorecard]) -> dict[str, Any]:
    return {
        "bot": cards[0].candidate,
        "games": sum(card.record.games for card in cards),
        "opponents": [
            {"bot": card.opponent, "score": round(card.score, 4), **card.document(Z_95)} for card in _worst_first(cards)
        ],
        "problem_opponents": [card.opponent for card in _problems(cards)],
    }


def bed_lines(cards: Sequence[Scorecard]) -> Iterator[str]:
    for card in _worst_first(cards):
        yield from _faults(card)
        yield from _losses(card)
    headings = ["Opponent", "Score", "95% interval", "Won", "Drawn", "Lost", "Faults"]
    yield from table_lines(headings, map(_bed_row, _worst_first(cards)), words=["Opponent"])
    names = ", ".join(card.opponent for card in _problems(cards))
    yield ""
    for card in _worst_first(cards):
        yield from _doubts(card)
    yield (
        f"Problem opponents, worst first: {names}. {cards[0].candidate} scores under 50% against each."
        if names
        else f"No problem opponents: {cards[0].candidate} scores at least 50% against each."
    )


def _bed_row(card: Scorecard) -> list[str]:
    record = card.record
    interval = "{:.0%} to {:.0%}".format(*card.interval)
    counts = (record.wins, record.draws, record.losses, card.faults[card.candidate])
    return [card.opponent, f"{card.score:.0%}", interval, *(f"{count:,}" for count in counts)]


def _doubts(card: Scorecard) -> Iterator[str]:
    """Reasons not to take the figures at their word."""
    games = card.record.games
    if card.games_with_faults > FAULTY_SHARE * games:
        yield (
            f"Warning: {card.games_with_faults:,} of the {games:,} games against {card.opponent} had a fault, "
            "so this measures faults as well as play."
        )
    if card.repeats and card.games_with_faults < games:
        yield _repeating(card)


def _repeating(card: Scorecard) -> str:
    game = card.loss_files.game
    cure = (
        "Use --map generated for varied starts."
        if game.generate_map or game.generate_opening
        else "Let one of them break its ties at random."
    )
    return (
        f"Warning: {card.candidate} and {card.opponent} play the same two games again and again, "
        f"so more games prove nothing. {cure}"
    )


def _worst_first(cards: Sequence[Scorecard]) -> list[Scorecard]:
    return sorted((card for card in cards if card.record.games), key=lambda card: card.score)


def _problems(cards: Sequence[Scorecard]) -> list[Scorecard]:
    return [card for card in _worst_first(cards) if card.score < 0.5]


def _faults(card: Scorecard) -> Iterator[str]:
    for name, count in card.faults.items():
        yield f"{name} had a fault in {count} of {card.record.games} games. In the first it {card.first_faults[name]}\n"


def _losses(card: Scorecard) -> Iterator[str]:
    if not card.losses:
        return
    yield f"Losses to {card.opponent}:"
    shown = [loss for loss in card.losses if loss.page]
    yield from (f"  game {loss.game:<4} {loss.page}" for loss in shown)
    folder = card.loss_files.folder
    rest = len(card.losses) - len(shown)
    if folder:
        yield f"  All are in {folder}; open one with `ringside watch FILE`."
    elif rest:
        yield f"  and {rest} more; --losses DIR keeps them all."
    yield ""


@contextmanager
def _meter() -> Iterator[Any]:
    console = Console(stderr=True)
    columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    progress = Progress(*columns, console=console, transient=True)
    task = progress.add_task("Playing", total=1)

    last_line = time.monotonic()

    def show(games: int, line: str, share: float) -> None:
        nonlocal last_line
        progress.update(task, description=f"{games} games: {line}", completed=min(share, 0.999))
        is_due = games % LINE_EVERY == 0 or time.monotonic() - last_line > MAX_SILENT_SECONDS
        if is_due and not console.is_terminal:
            last_line = time.monotonic()
            console.out(f"{games} games: {line}", highlight=False)

    if not console.is_terminal:
        yield show
        return
    with progress:
        yield show
