"""What chess declares to Ringside."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from games.bundles import files_in
from games.chess import openings, options
from games.chess.notation import placement_of
from games.chess.records import name_event, read_record
from games.folder import protocol
from games.interface import Game, GameMap, HouseBot, Match, Outcome, RecordFormat, Scoring
from games.machine import Referee
from games.runtimes.pins import read_lock
from games.starter_parts import draw_helper

HERE = Path(__file__).parent
RUNTIME = read_lock(HERE / "runtime.lock")["chess"]
PATIENCE_SECONDS = 30
STRENGTHS = {
    "novice": "Looks one ply ahead, so it takes whatever it can and never sees the reply.",
    "club": "Looks two plies ahead, so it sees the reply but not the end of an exchange.",
    "expert": "Searches as deep as its time allows, and plays out the captures.",
}


@cache
def _referee() -> Referee:
    settings = {"language": "python", "entry": "referee.py"}
    return protocol.referee_of(files_in([HERE / "referee"]), settings, memory_mb=256, relays=False, runtime=RUNTIME)


def play(match: Match) -> Outcome:
    opening = orjson.dumps(openings.for_referee(match.map.text, match.options["chess960"])).decode()
    ready = replace(match, map=GameMap(match.map.name, opening), options=options.for_referee(match.options))
    return protocol.play(_referee(), PATIENCE_SECONDS, ready)


def preview_map(text: str) -> tuple[Mapping[str, Any], Any]:
    return {"preview": True}, {"board": placement_of(openings.read_opening(text).boards[-1])}


GAME = Game(
    slug="chess",
    title="Chess",
    summary="Any engine that speaks UCI, on a fair clock, with opening books, Chess960 and PGN.",
    rules=(HERE / "rules.md").read_text("utf-8"),
    min_seats=2,
    max_seats=2,
    seat_names=("White", "Black"),
    scoring=Scoring.DUEL,
    turn_seconds=60.0,
    max_turns=1000,
    options=options.OPTIONS,
    match_seconds=options.match_seconds,
    has_clock=options.has_clock,
    play=play,
    live=True,
    playable=True,
    map_for_people="start",
    maps=openings.bundled_maps,
    check_map=openings.check_map,
    split_maps=openings.split_maps,
    generate_map=openings.generate_map,
    preview_map=preview_map,
    house_bots={
        "random": HouseBot([HERE / "kit", HERE / "house/random"], "Plays any legal move."),
        **{
            name: HouseBot([HERE / "kit", HERE / "house/engine", HERE / "house" / name], summary)
            for name, summary in STRENGTHS.items()
        },
    },
    trial_opponent="random",
    starters={
        "python": [HERE / "starters/common", draw_helper("python"), HERE / "kit", HERE / "starters/python"],
        "cpp": [HERE / "starters/common", draw_helper("cpp"), HERE / "starters/cpp"],
        "java": [HERE / "starters/common", draw_helper("java"), HERE / "starters/java"],
    },
    viewer=HERE / "viewer.js",
    picture=HERE / "picture.svg",
    record=RecordFormat("PGN", ".pgn", joins=True, read=read_record, name_event=name_event),
    runtime=RUNTIME,
    referee_language="python",
)
