"""Robocode plays only on a Java that can finish a battle."""

from dataclasses import replace

import pytest

from games.errors import HostFailure, MissingEngine
from games.interface import GameMap
from games.robocode import battlefields
from games.robocode.game import GAME
from games.robocode.record import Record
from tests.games.robocode.packaging import classes, jar
from workers.building.build_host import BuildHost
from workers.contract import Limits
from workers.diagnosis import examine
from workers.local import Upload, build_bot, play_bots
from workers.playing.games import survey_games

FIELD = GameMap("small", "size 500x500\nrounds 2\n")


def robot(build_host, name, more=None):
    return build_bot(build_host, Upload(name.lower(), "robot.jar", jar(name, more), GAME))


def claiming(build_host, version, runtimes=()):
    """The system's Java says that it is this version."""
    says = {"version": ["echo", f'openjdk version "{version}"'], "with_runtime": {"version": ["java", "-version"]}}
    java = build_host.languages["java"].model_copy(update={**says, "self_test": None})
    return BuildHost(build_host.host, build_host.cache, {"java": java}, runtimes=runtimes)


@pytest.mark.parametrize("version", ["1.8.0_412", "21.0.5", "25"])
def test_it_is_not_offered_on_a_java_that_cannot_play_and_the_doctor_gives_the_fix(build_host, version):
    host = claiming(build_host, version)

    [finding] = [finding for finding in examine(host) if finding.subject == "Robocode"]

    assert isinstance(survey_games(host, [GAME])["robocode"], MissingEngine)
    assert "`ringside languages install java`" in finding.detail


def test_a_battle_with_a_round_missing_is_our_failure(build_host, monkeypatch):
    """As on Java 21, the engine stops early and announces results all the same."""
    field = battlefields.parse(FIELD.text)
    start = Record.__init__
    monkeypatch.setattr(battlefields, "parse", lambda _: replace(field, rounds=1))
    monkeypatch.setattr(Record, "__init__", lambda self, match, _, barred: start(self, match, field, barred))
    gunner = robot(build_host, "Gunner")

    with pytest.raises(HostFailure, match="finished only 1 of 2 rounds"):
        play_bots(build_host, GAME, [gunner, gunner], FIELD, 1)


@pytest.mark.heavy
def test_the_java_runtime_stands_in_and_stops_a_robot_that_spins(build_host, install_runtimes):
    host = claiming(build_host, "21.0.5", install_runtimes("java"))
    bots = [robot(host, "Gunner"), robot(host, "Spinner")]

    seats = play_bots(host, GAME, bots, FIELD, 1, Limits(turn_seconds=0.004)).report.seats

    assert [(seat.fault, seat.rounds_played) for seat in seats] == [(None, 2), ("timeout", 2)]


@pytest.mark.heavy
def test_a_robot_that_a_newer_java_compiled_here_is_our_failure_and_not_its_loss(build_host):
    newer = {"trial/Hog.class": b"\xca\xfe\xba\xbe\0\0\0\x41" + classes()["trial/Hog.class"][8:]}
    early = robot(build_host, "Hog", newer)
    early = replace(early, program=early.program.model_copy(update={"runtime": "Robocode, Java 21"}))

    with pytest.raises(HostFailure, match="hog was built with Robocode, Java 21"):
        play_bots(build_host, GAME, [early, robot(build_host, "Gunner")], FIELD, 1)
