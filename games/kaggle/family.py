"""What Kaggle's environments declare to Ringside."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from games.bundles import files_in
from games.interface import (
    STAND_IN_MAP,
    Family,
    Game,
    GameMap,
    HouseBot,
    InputError,
    Match,
    Member,
    Outcome,
    PageViewer,
    RecordFormat,
    Scoring,
)
from games.kaggle import pages, records
from games.kaggle.catalogue import HERE, OVERAGE, SEED_KEYS, Entry, entries, runtime, why_not
from games.kaggle.specifications import specification_in
from games.kaggle.uploads import launch_for
from games.machine import Referee
from games.runtimes import store
from games.seeds import derive_seed

PATIENCE_SECONDS = 300
LIMITS = {"upload_mb": 100, "unpacked_mb": 1024, "memory_mb": 6656, "build_memory_mb": 6656}
"""Kaggle allows 100 MiB and 6.5 GiB."""
HOUSE_BOT = "from kaggle_environments.envs.{game}.{game} import agents\n\nagent = agents[{name!r}]\n"


def members() -> list[Member]:
    return [
        Member(entry.name, entry.title, entry.summary, entry.featured, entry.group, _picture(entry))
        for entry in entries().values()
    ]


def game(name: str) -> Game:
    entry = entries()[name]
    pin = runtime()
    installed = store.find(pin) if pin else None
    specification = specification_in(installed.folder, name) if installed else {}
    descriptions = {key: _first_sentence(field) for key, field in specification.get("configuration", {}).items()}
    return Game(
        slug=f"kaggle/{name}",
        title=entry.title,
        summary=entry.summary,
        rules=pages.rules_of(entry, installed.folder if installed else None, specification),
        min_seats=min(entry.seats),
        max_seats=max(entry.seats),
        seat_counts=entry.seats,
        preferred_seats=entry.usual,
        scoring=Scoring.TEAMS if entry.sides else Scoring.FREE_FOR_ALL,
        sides=[entry.sides] if entry.sides else (),
        turn_seconds=entry.default("actTimeout"),
        max_turns=entry.default("episodeSteps") - 1,
        limits=LIMITS,
        options=entry.options(descriptions),
        match_seconds=partial(_match_seconds, entry),
        has_clock=lambda options: options.get("actTimeout") not in (None, entry.default("actTimeout")),
        turn_limit=partial(_turn_limit, entry),
        play=partial(_play, entry),
        live=True,
        hidden_information=not entry.open,
        maps=lambda: [STAND_IN_MAP],
        check_map=_no_map,
        generate_opening=partial(_opening, entry) if entry.opening_moves else None,
        house_bots=_house_bots(entry),
        trial_opponent="random",
        starters={"python": [HERE / "starters/common", _starter(entry)]},
        launcher=launch_for,
        any_language=False,
        record=RecordFormat(
            "Kaggle episode", ".json", read=partial(records.read_episodes, entry), moves=records.actions_in
        ),
        page_viewer=PageViewer(partial(pages.viewer_of, entry), wants_record=True, follows_live=entry.open),
        picture=_picture(entry),
        runtime=pin,
    )


def _first_sentence(field: Mapping[str, Any]) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", field.get("description", ""))[0]


@cache
def _referee() -> Referee:
    from games.folder import protocol

    files = files_in([HERE / "kit", HERE / "referee"])
    settings = {"language": "python", "entry": "referee.py"}
    return protocol.referee_of(files, settings, memory_mb=4096, relays=False, runtime=runtime())


def _play(entry: Entry, match: Match) -> Outcome:
    # Lists of games import this module, and have no use for the protocol's models.
    from games.folder import protocol

    # An option that is set wins over the limits, which every game has.
    configuration = {"actTimeout": match.turn_seconds, "episodeSteps": match.max_turns + 1}
    configuration |= entry.changed(match.options)
    options = {
        "environment": entry.name,
        "configuration": configuration,
        "overage": match.options[OVERAGE],
        "seeds": _seeds(match.seed, configuration),
        "sides": entry.sides,
        "open": entry.open,
    }
    whole_match = replace(match, options=options, max_turns=int(configuration["episodeSteps"]))
    return protocol.play(_referee(), PATIENCE_SECONDS, whole_match, shows_frames=not entry.open)


def _seeds(seed: int, configuration: Mapping[str, Any]) -> dict[str, int]:
    for key in SEED_KEYS:
        if key in configuration:
            return {"seed": configuration[key], "globalSeed": configuration[key]}
    # An agent that has seen some draws from `random` could search 31 bits.
    return {"seed": derive_seed(seed, "kaggle", bits=31), "globalSeed": derive_seed(seed, "random", bits=52)}


def _match_seconds(entry: Entry, options: Mapping[str, Any]) -> float:
    """0 leaves it to the limits."""
    if not {"episodeSteps", "actTimeout"} & entry.changed(options).keys() and options[OVERAGE] == entry.overage:
        return 0
    return max(entry.seats) * (options["episodeSteps"] * options["actTimeout"] + options[OVERAGE])


def _turn_limit(entry: Entry, options: Mapping[str, Any]) -> int | None:
    steps = options.get("episodeSteps")
    return None if steps in (None, entry.default("episodeSteps")) else steps - 1


def _opening(entry: Entry, seed: int) -> GameMap:
    """The referee turns each number into a legal move, since only it knows the board that the options make."""
    draws = [derive_seed(seed, "opening", move, bits=20) for move in range(entry.opening_moves)]
    return GameMap(f"opening-{seed}", " ".join(map(str, draws)))


def _house_bots(entry: Entry) -> dict[str, HouseBot]:
    """The package's own agents. Where it has no random one, the starter is that."""
    bots = {"random": HouseBot([_starter(entry)], "The starter, which plays at random.")}
    for name in entry.agents:
        main = HOUSE_BOT.format(game=entry.name, name=name).encode()
        bots[name.lower().removesuffix("_agent")] = HouseBot([], f"Kaggle's own agent `{name}`.", {"main.py": main})
    return bots


def _starter(entry: Entry) -> Path:
    own = HERE / "starters" / entry.name
    return own if own.exists() else HERE / "starters/any"


def _picture(entry: Entry) -> Path:
    own = HERE / "pictures" / f"{entry.name}.svg"
    return own if own.exists() else HERE / "pictures/any.svg"


def _no_map(text: str) -> str:
    if text.strip():
        raise InputError("Kaggle's games have no maps. Each match's seed and options make its board.")
    return ""


FAMILY = Family(
    slug="kaggle",
    title="Kaggle",
    summary="The games of Kaggle's simulation contests. Submissions play as they are.",
    members=members,
    game=game,
    record_suffix=".json",
    member_of_record=records.member_of_record,
    why_not=why_not,
)
