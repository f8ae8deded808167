"""What OpenSpiel's games declare to Ringside."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from games.bundles import files_in
from games.errors import HostFailure
from games.folder import protocol
from games.interface import STAND_IN_MAP, Family, Game, HouseBot, InputError, Match, Member, Outcome, Scoring
from games.machine import Referee
from games.openspiel.catalogue import Entry, entries
from games.openspiel.uploads import launch_for
from games.runtimes.pins import read_lock
from games.seeds import derive_seed
from games.starter_parts import draw_helper, json_reader

HERE = Path(__file__).parent
RUNTIME = read_lock(HERE / "runtime.lock").get("openspiel")
PATIENCE_SECONDS = 60
MAX_TURNS = 5000
"""For each hand."""
HANDS_FOR_PEOPLE = 5
SIMULATIONS = (10, 100, 1000)
STARTERS = ("python", "cpp", "java", "javascript")


def members() -> list[Member]:
    """Those that have rules of ours are shown first."""
    featured = {path.stem for path in (HERE / "rules").iterdir()}
    return [
        Member(entry.name, entry.title, entry.summary, entry.name in featured, entry.group, _picture(entry))
        for entry in entries().values()
    ]


def game(name: str) -> Game:
    entry = entries()[name]
    return Game(
        slug=f"openspiel/{name}",
        title=entry.title,
        summary=entry.summary,
        rules=_rules(entry),
        min_seats=min(entry.seats),
        max_seats=max(entry.seats),
        seat_counts=entry.seats,
        preferred_seats=entry.usual,
        scoring=Scoring.TEAMS if entry.partners else None,
        sides=[(0, 1, 0, 1)] if entry.partners else (),
        turn_seconds=1.0,
        max_turns=MAX_TURNS,
        options=entry.options,
        play=partial(_play, entry),
        live=True,
        hidden_information=not entry.search,
        playable=True,
        # A person cannot be made to forget a deal.
        options_for_people={"hands": min(entry.deals or entry.hands, HANDS_FOR_PEOPLE), "swap_seats": False},
        maps=lambda: [STAND_IN_MAP],
        check_map=_no_map,
        house_bots=_house_bots(entry),
        trial_opponent="random",
        starters={
            language: [
                HERE / "starters/common",
                draw_helper(language),
                *json_reader(language),
                HERE / "starters" / language,
            ]
            for language in STARTERS
        },
        launcher=partial(launch_for, entry),
        viewer=HERE / "viewer.js" if entry.board else None,
        picture=_picture(entry),
        runtime=RUNTIME,
    )


@cache
def _referee() -> Referee:
    settings = {"language": "python", "entry": "referee.py"}
    return protocol.referee_of(files_in([HERE / "referee"]), settings, memory_mb=2048, relays=False, runtime=RUNTIME)


def _play(entry: Entry, match: Match) -> Outcome:
    hands = match.options["hands"]
    parameters = entry.changed_parameters(match.options)
    options = {
        "game": entry.name,
        "parameters": parameters,
        "hands": hands,
        "swap_seats": match.options["swap_seats"],
        "partners": entry.partners,
        "search": entry.search,
        "withheld": entry.withheld,
        "board": entry.board,
        "turns_a_hand": match.max_turns,
        # A bot that has seen some cards could search the 31 bits of the referee's own seed.
        "deals_seed": derive_seed(match.seed, "deals", bits=63),
    }
    whole_match = replace(match, options=options, max_turns=match.max_turns * hands * len(match.seats))
    try:
        return protocol.play(_referee(), PATIENCE_SECONDS, whole_match, shows_frames=entry.search)
    except HostFailure as failure:
        if not parameters or not str(failure).startswith("The referee failed."):
            raise
        # Some values make OpenSpiel abort or hang without a word.
        changed = ", ".join(f"{name} = {value!r}" for name, value in parameters.items())
        raise HostFailure(f"Check the options of {entry.title}: {changed}. {failure}") from None


def _house_bots(entry: Entry) -> dict[str, HouseBot]:
    bots = {"random": HouseBot([HERE / "house/random"], "Plays any legal action.")}
    for size in SIMULATIONS if entry.search else ():
        summary = f"Monte Carlo tree search with {size:,} random games a move, or fewer if its time is too short."
        bots[f"mcts-{size}"] = HouseBot([HERE / "house/mcts", HERE / f"house/mcts-{size}"], summary)
    return bots


def _rules(entry: Entry) -> str:
    own = HERE / "rules" / f"{entry.name}.md"
    fallback = f"{entry.summary} OpenSpiel's `{entry.name}` decides the rules, and each turn lists the legal actions.\n"
    return f"{own.read_text('utf-8') if own.exists() else fallback}\n{(HERE / 'protocol.md').read_text('utf-8')}"


def _picture(entry: Entry) -> Path:
    own = HERE / "pictures" / f"{entry.name}.svg"
    return own if own.exists() else HERE / "pictures" / f"{entry.group.split()[0].lower()}.svg"


def _no_map(text: str) -> str:
    if text.strip():
        raise InputError("OpenSpiel's games have no maps. Their options set the board.")
    return ""


FAMILY = Family(
    slug="openspiel",
    title="OpenSpiel",
    summary="Board games, card games and games of game theory, all through one line of JSON.",
    members=members,
    game=game,
)
