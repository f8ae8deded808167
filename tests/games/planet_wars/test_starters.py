import copy

import pytest

from games import bundles
from games.planet_wars.game import GAME


def play_starter(arena, language):
    starter = arena.build("starter", bundles.files_in(GAME.starters[language]))
    assert starter.program.language == language
    assert "warning" not in starter.log.lower()
    return arena.play(starter, arena.house("random"), GAME.maps()[0])


@pytest.fixture(scope="module")
def in_python(arena):
    return play_starter(arena, "python")


def test_the_python_starter_beats_the_random_bot(in_python):
    assert [seat.rank for seat in in_python.report.seats] == [1, 2]


@pytest.mark.parametrize("language", ["cpp", "java", "javascript", "rust", "go", "ruby"])
def test_a_starter_builds_cleanly_and_plays_the_same_game_as_the_python_one(arena, in_python, language):
    played = play_starter(arena, language)

    assert played.files[played.report.replay] == in_python.files[in_python.report.replay]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("language", "runtimes"),
    [
        *(
            (language, [language])
            for language in ("kotlin", "csharp", "typescript", "javascript", "java", "rust", "go")
        ),
        ("csharp", []),
        ("haskell", []),
    ],
)
def test_so_does_each_starter_on_its_heavy_toolchain(arena, in_python, host_with, language, runtimes):
    heavy = copy.copy(arena)
    heavy.build_host = host_with(*runtimes)

    played = play_starter(heavy, language)

    used = heavy.build_host.toolchain(language).runtimes
    assert {runtime.id for runtime in heavy.build_host.runtimes} == set(used) - {"csharp-system"}
    assert played.files[played.report.replay] == in_python.files[in_python.report.replay]
