"""What a worker tells the site that it can do."""

import logging
from contextlib import suppress

from games.registry import games_to_announce
from workers.building.build_host import BuildHost, Toolchain
from workers.building.packages.game_runtimes import compile_runtime, game_runtimes, with_runtime
from workers.building.packages.interpreters import interpreter_of
from workers.building.runtimes import how_to_add
from workers.building.toolchains import MissingToolchain
from workers.contract import FEATURES, PROTOCOL, LanguageNote
from workers.playing.games import survey_games

logger = logging.getLogger(__name__)


def abilities_of(build_host: BuildHost) -> dict[str, str]:
    abilities = {}
    for slug, found in build_host.survey().items():
        if isinstance(found, Toolchain):
            abilities[f"language:{slug}"] = found.version
        else:
            level = logging.DEBUG if "is not installed" in found else logging.WARNING
            logger.log(level, "%s is not offered: %s", build_host.languages[slug].title, found)
    for runtime_id, found in build_host.survey_runtimes().items():
        if isinstance(found, Toolchain):
            abilities[f"runtime:{runtime_id}"] = found.version
        else:
            logger.warning("The runtime %s is not used: %s", runtime_id, found)
    for runtime in game_runtimes(build_host):
        compile_runtime(build_host, runtime)
        abilities[f"runtime:{runtime.id}"] = runtime.summary
    for slug, playable in survey_games(build_host, games_to_announce()).items():
        if isinstance(playable, str):
            abilities[f"game:{slug}"] = playable
        else:
            logger.info("%s is not offered: %s", slug, playable)
    return abilities | _pythons(build_host) | dict.fromkeys(sorted(FEATURES), str(PROTOCOL))


def _pythons(build_host: BuildHost) -> dict[str, str]:
    """A bot's packages play only on the kind of Python that they were installed for."""
    found = {}
    with suppress(MissingToolchain):
        usual = build_host.toolchain("python").tool_mounts
        own = [runtime for runtime in game_runtimes(build_host) if (runtime.folder / "bin/python3").exists()]
        for tools in (usual, *(with_runtime(build_host, usual, runtime) for runtime in own)):
            python = interpreter_of(build_host, tools)
            found[f"runtime:{python.id}"] = f"Python {python.version}"
    return found


def notes_on_languages(build_host: BuildHost) -> dict[str, LanguageNote]:
    notes = {}
    for slug, found in build_host.survey().items():
        language = build_host.languages[slug]
        notes[slug] = LanguageNote(
            title=language.title,
            libraries=build_host.libraries(found) if isinstance(found, Toolchain) else [],
            how_to_add=how_to_add(language),
            secondary=language.secondary,
        )
    return notes
