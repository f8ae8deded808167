"""A learning tournament of deterministic bots, and all that it leaves behind."""

import shutil
from pathlib import Path

from tests.support.stack import python_in

BOTS, ROUNDS = ("alice", "bob", "carol"), 20
MATCHES = 3 * ROUNDS
FILE = """
name = "League"
game = "planet-wars"
seed = 1
bots = ["bots/*"]

[limits]
max_turns = 12
turn_seconds = 60

[[stages]]
rounds = {rounds}
learning = true
"""
OUTCOME = """
from orchestrator import storage
from orchestrator.models import Seat, Snapshot
from ringside.competition_files.results import results_of

seats = Seat.objects.filter(match__competition__slug="league")
seats = seats.order_by("match__round__number", "match__ordinal", "position")
columns = "match__round__number", "match__map__name", "match__state", "bot__name", "rank", "score", "fault"
learned = {}
snapshots = Snapshot.objects.filter(entry__stage__competition__slug="league")
for bot, number, files in snapshots.values_list("entry__entrant__handle", "round_number", "files"):
    texts = {path: storage.load_blob(digest).decode() for path, (digest, _) in files.items()}
    learned.setdefault(bot, {})[number] = texts
print(json.dumps({"results": results_of("league"), "seats": list(seats.values_list(*columns)), "learned": learned}))
"""


def write_league(folder, rounds=ROUNDS):
    (folder / "bots").mkdir()
    for name in BOTS:
        shutil.copy(Path(__file__).with_name("counting_bot.py"), folder / f"bots/{name}.py")
    (folder / "league.toml").write_text(FILE.format(rounds=rounds))
    return folder / "league.toml"


def outcome_in(environment):
    """The tables, every seat's result, and the text of every snapshot."""
    return python_in(environment, OUTCOME)
