"""`ringside compare` beside fastchess, with Debian's engines: the same games at fixed nodes, and the pace at 1+0.01.

Usage: chess_beside_fastchess.py FASTCHESS same | pace ENGINE
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from games.chess import openings
from games.chess.notation import fen_of
from games.chess.pgn import read_games

RINGSIDE = str(Path(sys.executable).with_name("ringside"))
SAME_GAMES = 100
PACE_GAMES = 40
ADJUDICATION = {"resign_moves": 4, "resign_score": 800, "draw_after": 40, "draw_moves": 6, "draw_score": 15}
THEIR_ADJUDICATION = ["-resign", "movecount=4", "score=800", "-draw", "movenumber=40", "movecount=6", "score=15"]


def theirs(fastchess: str, engine: str, uci: dict[str, dict[str, int]], games: int, *more: str) -> str:
    command = [fastchess, "-rounds", str(games // 2), "-repeat", "-concurrency", "2", "-pgnout", "file=theirs.pgn"]
    for name, options in uci.items():
        settings = [f"option.{key}={value}" for key, value in options.items()]
        command += ["-engine", f"cmd=/usr/games/{engine}", f"name={name}", *settings]
    command += ["-openings", "file=book.epd", "format=epd", "order=sequential", *more]
    command += ["-sprt", "elo0=0", "elo1=5", "alpha=0.05", "beta=0.05", "model=logistic"]
    return subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=True).stdout


def ours(engine: str, uci: dict[str, dict[str, int]], games: int, **options: object) -> dict:
    for name, settings in uci.items():
        (FOLDER / name).mkdir(exist_ok=True)
        lines = [f'run = "exec /usr/games/{engine}"', "[options]", *(f'"{k}" = {v}' for k, v in settings.items())]
        (FOLDER / name / "bot.toml").write_text("\n".join(lines))
    command = [RINGSIDE, "compare", "chess", *uci, "--map", "book.epd", "--max-games", str(games), "--slots", "2"]
    command += ["--elo1", "5", "--record", "ours.pgn", "--json", *(f"--option={k}={v}" for k, v in options.items())]
    return json.loads(subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, check=True).stdout)


def games_in(name: str) -> dict[tuple[str, str], tuple[list[str], str]]:
    """By opening and White, since games end in any order."""
    games = read_games((FOLDER / name).read_text())
    return {(game.tags["fen"].split()[0], game.tags["white"]): (game.moves, game.result) for game in games}


def same(fastchess: str) -> None:
    uci = {"small": {"Hash": 1}, "large": {"Hash": 16, "MultiPV": 2}}
    said = theirs(fastchess, "stockfish", uci, SAME_GAMES, "-each", "nodes=3000", "tc=inf", *THEIR_ADJUDICATION)
    found = ours("stockfish", uci, SAME_GAMES, nodes=3000, **ADJUDICATION)
    our_games = games_in("ours.pgn")
    equal = sum(our_games.get(key) == game for key, game in games_in("theirs.pgn").items())
    print(f"{equal} of {SAME_GAMES} games are equal, in {sum(len(moves) for moves, _ in our_games.values()):,} plies")
    print("fastchess:", *re.findall(r"Ptnml\(0-2\): \[.*?\]|LLR: \S+", said)[-2:])
    print("Ringside: ", found["pairs"], found["llr"])


def pace(fastchess: str, engine: str) -> None:
    # Ethereal's default of 100 ms would leave it almost no time to think.
    settings = {"Hash": 16} | ({"MoveOverhead": 10} if engine == "ethereal-chess" else {})
    uci = {"new": settings, "old": settings}
    started = time.monotonic()
    theirs(fastchess, engine, uci, PACE_GAMES, "-each", "tc=1+0.01", "timemargin=50")
    between = time.monotonic()
    ours(engine, uci, PACE_GAMES, time_control="1+0.01")
    for name, seconds in (("theirs.pgn", between - started), ("ours.pgn", time.monotonic() - between)):
        plies = sum(len(moves) for moves, _ in games_in(name).values())
        late = (FOLDER / name).read_text().count("time forfeit")
        print(f"{name}: {PACE_GAMES / seconds:.3f} games a second, {plies:,} plies, {late} lost on time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        FOLDER = Path(scratch)
        starts = (openings.read_opening(openings.generate_map(seed).text).boards[-1] for seed in range(SAME_GAMES // 2))
        (FOLDER / "book.epd").write_text("".join(f"{fen_of(board)}\n" for board in starts))
        {"same": same, "pace": pace}[sys.argv[2]](str(Path(sys.argv[1]).resolve()), *sys.argv[3:])
