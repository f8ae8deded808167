"""What microRTS declares to Ringside."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from games.bundles import files_in
from games.folder import protocol
from games.interface import (
    Game,
    GameMap,
    HostFailure,
    HouseBot,
    InputError,
    Match,
    Option,
    OptionType,
    Outcome,
    Scoring,
)
from games.machine import Referee
from games.microrts import maps
from games.microrts.uploads import ENGINE, JAVA, JAVAC, QUICK_START, launch_for
from games.starter_parts import draw_helper

HERE = Path(__file__).parent
PATIENCE_SECONDS = 60
OPTIONS = (
    Option(
        "unit_table",
        OptionType.INTEGER,
        2,
        "The engine's table of unit types: 1 is the original, 2 the fine-tuned.",
        choices=(1, 2),
    ),
    Option(
        "cycles",
        OptionType.INTEGER,
        0,
        "A game is a draw after so many cycles. With 0, the map's size decides.",
        minimum=0,
        maximum=100_000,
    ),
    Option(
        "preparation_seconds",
        OptionType.NUMBER,
        1.0,
        "For studying the map before the first cycle.",
        minimum=0,
        maximum=60,
    ),
    Option(
        "spare_seconds",
        OptionType.NUMBER,
        5.0,
        "For the whole game. Time over a cycle's limit comes out of it.",
        minimum=0,
        maximum=60,
    ),
)
ENGINE_BOTS = {
    "random": ("ai.RandomBiasedAI", "The engine's random player, which prefers to attack and to harvest."),
    "worker-rush": ("ai.abstraction.WorkerRush", "The engine's rush with workers. One harvests, and the rest attack."),
    "light-rush": ("ai.abstraction.LightRush", "The engine's rush with light units."),
    "heavy-rush": ("ai.abstraction.HeavyRush", "The engine's rush with heavy units."),
    "ranged-rush": ("ai.abstraction.RangedRush", "The engine's rush with ranged units."),
    "naive-mcts": ("ai.mcts.naivemcts.NaiveMCTS", "The engine's Monte Carlo tree search, which uses all of its time."),
}
LEARNERS = {
    "q-learner": "Learns across games, by reinforcement, which units to build against each opponent.",
    "modeller": "Recognises the opponent's plan, keeps a record of it, and opens the next game with the counter.",
}


@cache
def _referee() -> Referee:
    settings = {
        "language": "java",
        "entry": "ringside/Referee.java",
        "build": f"{JAVAC} ringside/*.java",
        "run": f"exec {JAVA} {QUICK_START} -Xmx384m -cp {ENGINE}:.classes ringside.Referee",
    }
    files = files_in([HERE / "shared", HERE / "referee"])
    return protocol.referee_of(files, settings, memory_mb=640, relays=False, runtime=maps.RUNTIME)


def play(match: Match) -> Outcome:
    try:
        board = maps.read_board(match.map.text)
    except InputError as error:
        raise HostFailure(f"The map {match.map.name} cannot be played. {error}") from None
    cycles = min(match.options["cycles"] or board.usual_cycles, match.max_turns)
    ready = replace(match, map=GameMap(match.map.name, board.to_xml()), max_turns=cycles)
    return protocol.play(_referee(), PATIENCE_SECONDS, ready)


def _house_bots() -> dict[str, HouseBot]:
    engines = {
        name: HouseBot([], summary, {"bot.toml": f'entry = "{engine_class}"\n'.encode()})
        for name, (engine_class, summary) in ENGINE_BOTS.items()
    }
    learners = {name: HouseBot([HERE / "house/kit", HERE / "house" / name], line) for name, line in LEARNERS.items()}
    return engines | learners


GAME = Game(
    slug="microrts",
    title="microRTS",
    summary="Real-time strategy on a small grid: harvest, build and fight, with 100 ms to think in each cycle.",
    rules=(HERE / "rules.md").read_text("utf-8"),
    min_seats=2,
    max_seats=2,
    scoring=Scoring.DUEL,
    turn_seconds=0.1,
    max_turns=max(maps.CYCLES_BY_SIDE.values()),
    options=OPTIONS,
    play=play,
    live=True,
    maps=maps.listed_maps,
    check_map=maps.check_map,
    generate_map=maps.generate_map,
    preview_map=maps.preview_map,
    house_bots=_house_bots(),
    trial_opponent="worker-rush",
    starters={
        language: [HERE / "starters/common", draw_helper(language), HERE / "starters" / language]
        for language in ("python", "java")
    },
    launcher=launch_for,
    viewer=HERE / "viewer.js",
    picture=HERE / "picture.svg",
    runtime=maps.RUNTIME,
    referee_language="java",
)
