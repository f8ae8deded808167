"""What Scrimmage declares to Ringside."""

from pathlib import Path

from games.interface import Game, HouseBot, Option, OptionType, Scoring
from games.scrimmage.formations import bundled_maps, check_map
from games.scrimmage.referee import play, preview_map
from games.starter_parts import draw_helper, json_reader

HERE = Path(__file__).parent
ENGINES = {
    "tree": "Searches a pruned tree of its own actions, weighs each by its dice, and remembers positions by hashing.",
    "beam": "Keeps a few plans for the whole turn, and improves each one an action at a time.",
    "rulebook": "Each player is an agent with a book of ordered rules. The most urgent rule that fits is played.",
}


def _engine(name: str, summary: str) -> HouseBot:
    helpers = [draw_helper("python")] if name == "beam" else []
    return HouseBot([*helpers, HERE / "kit", HERE / "house/judgement", HERE / "house" / name], summary)


GAME = Game(
    slug="scrimmage",
    title="Scrimmage",
    summary="Fantasy football for seven a side. Dice decide every risk, and one failure ends your turn.",
    rules=(HERE / "rules.md").read_text("utf-8"),
    min_seats=2,
    max_seats=2,
    scoring=Scoring.DUEL,
    turn_seconds=0.1,
    max_turns=3000,
    options=(
        Option("turns_a_half", OptionType.INTEGER, 8, "How many turns each side has in a half.", 1, 20),
        Option("extra_time", OptionType.BOOLEAN, True, "A level match goes on for a half, until a touchdown."),
        Option("rerolls", OptionType.INTEGER, 2, "How many each side has in a half.", 0, 20),
        Option("bank_seconds", OptionType.NUMBER, 30.0, "Each bot's bank of time for the whole match.", 1, 300),
    ),
    play=play,
    live=True,
    playable=True,
    options_for_people={"turns_a_half": 4},
    maps=bundled_maps,
    check_map=check_map,
    preview_map=preview_map,
    house_bots={
        "random": HouseBot([HERE / "house/random"], "Plays any legal action."),
        **{name: _engine(name, summary) for name, summary in ENGINES.items()},
    },
    trial_opponent="rulebook",
    starters={
        "python": [HERE / "starters/common", draw_helper("python"), HERE / "kit", HERE / "starters/python"],
        **{
            language: [
                HERE / "starters/common",
                draw_helper(language),
                *json_reader(language),
                HERE / "starters" / language,
            ]
            for language in ("java", "cpp")
        },
    },
    viewer=HERE / "viewer.js",
    picture=HERE / "picture.svg",
)
