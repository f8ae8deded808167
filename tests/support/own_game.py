"""A folder game with options and named seats, and a competition file for it, both of which a test can change."""

from orchestrator.access import SYSTEM
from orchestrator.commands.from_file import start_next
from orchestrator.matches import lifecycle
from orchestrator.models import Match, Stage
from ringside.competition_files.plan import read_plan
from ringside.competition_files.storing import store
from tests.factories import claim, make_ready, make_worker, tick

SIZE = '[options.size]\ndefault = 8\nminimum = 3\nmaximum = 19\ndescription = "Squares along a side."\n'
GAME = f"""\
name = "Grid"
seats = 2
seat_names = ["White", "Black"]
trial_opponent = "random"

[referee]
language = "python"
entry = "referee.py"

{SIZE}
[options.fog]
default = false

[options.rule]
choices = ["plain", "swap"]
default = "plain"
"""
BOTS = 'bots = ["alice.py", "house:random"]'
CUP = f"""\
name = "Cup"
game = "grid"
{BOTS}

[options]
size = 10

[[stages]]
name = "League"
rounds = 2

[[stages]]
name = "Final"
rounds = 1
options = {{ size = 15, Fog = true }}
"""


class OwnGame:
    def __init__(self, folder):
        self.top = folder
        self.folder = folder / "grid"
        self.said = []
        (self.folder / "house/random").mkdir(parents=True)
        (folder / "alice.py").write_text("# alice")
        self.write("game.toml", GAME)
        self.write("house/random/MyBot.py", "# random")
        self.repair("first")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def repair(self, word):
        self.write("referee.py", f"# the {word} referee")
        self.write("rules.md", f"The {word} rules.")
        self.write("viewer.js", f"// the {word} viewer")

    def plan(self, text=CUP):
        (self.top / "cup.toml").write_text(text)
        return read_plan(self.top / "cup.toml")

    def run(self, text=CUP, reason=""):
        return store(self.plan(text), reason, self.said.append)

    def start(self, text=CUP, slug="cup"):
        self.run(text)
        return start(slug)


def start(slug="cup"):
    """The next stage."""
    make_ready()
    start_next(SYSTEM, slug)
    tick()
    return Stage.objects.filter(competition__slug=slug, state="running").last()


def next_order(stage):
    tick()
    return claim(stage.matches.filter(state="ready").first())


def break_down(match):
    """Its referee fails until the match is given up."""
    while Match.objects.get(pk=match.pk).state == "ready":
        lifecycle.fail(make_worker(), claim(match).attempt, "The referee crashed.")
