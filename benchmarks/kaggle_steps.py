"""What a step of a Kaggle game costs here, beside Kaggle's own runner with the same agents.

.venv/bin/python benchmarks/kaggle_steps.py                 under three minutes, on an idle machine
.venv/bin/python benchmarks/kaggle_steps.py orbit_wars      only the games that are named

Kaggle's runner plays as its users run it: `make(…).run([file, file])` again and again in one process, which here is in
a sandbox. Its import and its first game are not counted, and it saves no episode. Ringside plays on two cores, as
`compare` does, and all is counted: starting the sandboxes, the referee, the agents, the replay and the episode.
Exits with 1 if, over all the games, Ringside takes more than 1.25 times the CPU or plays fewer than 1.5 times the
games a second.
"""

import argparse
import json
import multiprocessing
import resource
import sys
import time
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from games import bundles
from games.interface import Game
from games.machine import Job
from games.registry import find_game
from workers import local
from workers.contract import Limits
from workers.playing.machine import GameMachine
from workers.sandbox.bubblewrap import BubblewrapBox

CORES = 2
MAX_CPU = 1.25
MIN_SPEED = 1.5
# The agent in every seat, and how many games. A game with a `seed` option is the same game on both sides.
CASES = {
    "orbit_wars": ("starter", 4),
    "kaggriculture": ("starter", 4),
    "halite": ("starter", 2),
    "rps": ("house:statistical", 4),
    "hungry_geese": ("starter", 8),
    "connectx": ("house:negamax", 8),
}
KAGGLES_RUNNER = """
import contextlib, json, sys, time
name, seats, games = json.loads(sys.argv[1])
with contextlib.redirect_stdout(sys.stderr):
    from kaggle_environments import make
    make(name, {"episodeSteps": 3}).run(["./main.py"] * seats)
    cpu, started, steps = time.process_time(), time.perf_counter(), 0
    for configuration in games:
        episode = make(name, configuration).run(["./main.py"] * seats)
        assert all(state.status == "DONE" for state in episode[-1])
        steps += len(episode) - 1
print(json.dumps([steps, time.process_time() - cpu, time.perf_counter() - started]))
"""


class Cost(NamedTuple):
    steps: int
    cpu: float
    seconds: float


build_host = cache(local.open_build_host)
sandbox_seconds: dict[BubblewrapBox, float] = {}


def count_sandboxes() -> None:
    """Notes each one's CPU time just before it is stopped."""
    stop = BubblewrapBox.stop

    def counting_stop(box: BubblewrapBox) -> int:
        if box not in sandbox_seconds:
            sandbox_seconds[box] = box.usage().cpu
        return stop(box)

    BubblewrapBox.stop = counting_stop


def cpu_so_far() -> tuple[float, float]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time(), children.ru_utime + children.ru_stime


def play_one(name: str, bot: local.LocalBot, seed: int, options: dict[str, int]) -> tuple[int, float]:
    game = find_game(f"kaggle/{name}")
    sandbox_seconds.clear()
    own_before, children_before = cpu_so_far()
    bots = [bot] * game.usual_seats
    played = local.play_bots(build_host(), game, bots, game.maps()[0], seed, local.limits_for(game), options=options)
    own, children = cpu_so_far()
    if faults := [seat.detail for seat in played.report.seats if seat.fault]:
        raise RuntimeError(f"An agent of {name} {faults[0]}.")
    # The kernel may leave out processes that were killed, and a sandbox's own count those that had already ended.
    return played.report.turns, own - own_before + max(children - children_before, sum(sandbox_seconds.values()))


def ours(game: Game, name: str, files: dict[str, bytes], games: list[dict[str, int]]) -> Cost:
    bot = local.build_bot(build_host(), local.Upload("agent", "agent.tar.gz", bundles.pack(files), game))
    with multiprocessing.get_context("spawn").Pool(CORES, count_sandboxes) as pool:
        pool.starmap(play_one, [(name, bot, 0, {"episodeSteps": 3})] * CORES * 2, chunksize=1)
        started = time.perf_counter()
        results = pool.starmap(play_one, [(name, bot, *each) for each in enumerate(games)], chunksize=1)
        seconds = time.perf_counter() - started
    return Cost(sum(steps for steps, _ in results), sum(cpu for _, cpu in results), seconds)


def kaggles(game: Game, name: str, files: dict[str, bytes], games: list[dict[str, int]]) -> Cost:
    command = ["python3", "-c", KAGGLES_RUNNER, json.dumps([name, game.usual_seats, games])]
    with ExitStack() as held:
        job = Job("python", command, files, memory_mb=4096, runtime=game.runtime)
        process = GameMachine(build_host(), Limits(), held, lambda: None).start(job)
        if not (line := process.read(900)):
            sys.exit(process.post_mortem())
    return Cost(*json.loads(line))


def show(name: str, here: Cost, there: Cost) -> bool:
    """Games differ in length, so both ratios go by the step. Returns whether both aims are met."""
    cpu = (here.cpu / here.steps) / (there.cpu / there.steps)
    speed = (here.steps / here.seconds) / (there.steps / there.seconds)
    is_met = cpu <= MAX_CPU and speed >= MIN_SPEED
    print(
        f"{name:<15}{here.steps:>7,}{there.steps:>8,}{1000 * here.cpu / here.steps:>10.2f}"
        f"{1000 * there.cpu / there.steps:>8.2f}{cpu:>8.2f}{speed:>9.2f}  {'met' if is_met else 'missed'}",
        flush=True,
    )
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="GAME", help=", ".join(CASES))
    names = parser.parse_args().names or list(CASES)
    if unknown := set(names) - CASES.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(CASES)}")
    local.ensure_runtime(build_host(), find_game("kaggle/connectx"), print)
    print(f"{'':<15}{'Steps':>15}{'CPU a step, ms':>18}{'Ours over theirs':>17}")
    print(f"{'':<15}{'ours':>7}{'theirs':>8}{'ours':>10}{'theirs':>8}{'CPU':>8}{'games/s':>9}")
    costs = []
    for name in names:
        game = find_game(f"kaggle/{name}")
        agent, count = CASES[name]
        house = game.house_bots.get(agent.removeprefix("house:")) if agent != "starter" else None
        files = house.all_files() if house else bundles.files_in(game.starters["python"])
        seed_keys = {"seed", "randomSeed"} & {option.name for option in game.options}
        games = [dict.fromkeys(seed_keys, number) for number in range(1, count + 1)]
        costs.append((ours(game, name, files, games), kaggles(game, name, files, games)))
        show(name, *costs[-1])
    totals = [Cost(*map(sum, zip(*side, strict=True))) for side in zip(*costs, strict=True)]
    sys.exit(not show("All", *totals))


if __name__ == "__main__":
    main()
