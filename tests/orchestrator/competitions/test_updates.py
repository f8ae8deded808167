"""What a stage pins, and the ruling that moves it."""

from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games import registry
from games.errors import InputError
from games.planet_wars import game as planet_wars
from orchestrator import catalogue
from orchestrator.access import SYSTEM
from orchestrator.commands import archiving, competitions, rulings, stages
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.infra import references, storage
from orchestrator.matches import lifecycle
from orchestrator.models import Attempt, Competition, Match, Ruling, Stage, Terms
from orchestrator.reads import operations, terms
from orchestrator.reads.rulings import preview, preview_update
from tests.factories import ABILITIES, change_settings, make_competition, make_worker, play, play_all, tick
from tests.support.own_game import CUP, GAME, SIZE, OwnGame, break_down, next_order, start
from tests.support.workers import Caller, without_workers

pytestmark = pytest.mark.django_db
MUG = CUP.replace('"Cup"', '"Mug"')


@pytest.fixture
def game(tmp_path):
    return OwnGame(tmp_path)


def referee_in(order):
    return (catalogue.game_at(order.game).folder / "referee.py").read_text()


def test_each_stage_plays_by_every_option_with_its_own_over_the_competitions(game):
    game.start()
    play_all()
    final = start()

    assert {attempt.terms.options["size"] for attempt in Attempt.objects.all()} == {10}
    assert next_order(final).options == {"size": 15, "fog": True, "rule": "plain"}


def test_a_claim_reads_its_terms_with_the_match_itself(game):
    match, worker = game.start().matches.first(), make_worker()

    with CaptureQueriesContext(connection) as queries:
        assert lifecycle.claim(worker, match.public_id).options["size"] == 10

    about_the_game = [one["sql"] for one in queries if "_terms " in one["sql"] or "gamebundle" in one["sql"]]
    assert about_the_game == [queries[0]["sql"]]


def test_another_competitions_file_changes_neither_the_game_nor_the_house_bots_of_this_one(game):
    league = game.start()
    house = league.entries.get(entrant__handle="random").version
    game.repair("second")
    game.write("house/random/MyBot.py", "# cleverer")
    other = game.start(MUG, "mug")
    play_all()
    final = start()

    assert referee_in(next_order(final)) == "# the first referee"
    assert final.entries.get(entrant__handle="random").version == house
    assert other.entries.get(entrant__handle="random").version != house
    assert not Ruling.objects.exists()


def test_a_rerun_plays_by_the_pin_until_the_finished_stage_is_updated(game):
    league = game.start()
    play_all()
    change_settings(options={"size": 12}, limits={"memory_mb": 99})
    first, second = (MatchFilter(match=match.public_id) for match in league.matches.all())

    assert "update its terms first" in preview(SYSTEM, "cup", "rerun", first).notes[1]
    rulings.rule_on_matches(SYSTEM, "cup", "rerun", first, "Again.")
    before = next_order(league)
    rulings.update_terms(SYSTEM, "cup", "Too small.", stage=1)
    rulings.rule_on_matches(SYSTEM, "cup", "rerun", second, "Again.")
    after = next_order(league)

    assert [(order.options["size"], order.limits.memory_mb) for order in (before, after)] == [(10, 1024), (12, 99)]


def test_running_the_file_again_repairs_only_its_own_competition_on_the_record(game):
    league, other = game.start(), game.start(MUG, "mug")
    broken = league.matches.first()
    break_down(broken)
    game.repair("second")

    assert [game.run(), game.run()] == [False, False]

    ruling = Ruling.objects.get()
    assert game.said == [ruling.summary]
    assert "League: the game from" in ruling.summary
    assert referee_in(next_order(other)) == "# the first referee"
    play(broken)
    assert [attempt.terms == league.terms for attempt in broken.attempts.order_by("pk")] == [True, True, True, False]
    play_all()
    assert referee_in(next_order(start())) == "# the second referee"


def test_updates_are_undone_latest_first_and_leave_all_as_it_was(game):
    league = game.start()
    before = list(Competition.objects.values()), league.terms
    game.repair("second")
    game.write("game.toml", GAME.replace(SIZE, ""))
    catalogue.store_game(registry.find_game(str(game.folder)))

    assert "no longer takes size = 10, size = 15" in " ".join(preview_update(SYSTEM, "cup").notes)
    repair = rulings.update_terms(SYSTEM, "cup", "It crashed.")
    change_settings(limits={"memory_mb": 99})
    order = next_order(league)
    assert (order.options, order.limits.memory_mb) == ({"fog": False, "rule": "plain"}, 99)

    with pytest.raises(Invalid, match="Undo that ruling first"):
        rulings.undo_ruling(SYSTEM, "cup", repair)
    rulings.undo_ruling(SYSTEM, "cup", Ruling.objects.get(kind="limits").public_id)
    rulings.undo_ruling(SYSTEM, "cup", repair)
    assert (list(Competition.objects.values()), Stage.objects.get(number=1).terms) == before
    assert Stage.objects.get(number=2).options == {"size": 15, "fog": True}


def test_changed_options_wait_for_a_ruling_which_can_keep_the_game(game):
    league = game.start()
    game.repair("second")
    game.run(MUG)
    change_settings(options={"rule": "swap"})
    change_settings(limits={"memory_mb": 99})

    assert next_order(league).options["rule"] == "plain"
    assert terms.outdated(SYSTEM, "cup")[0].differences[1] == "rule from plain to swap"
    rulings.update_terms(SYSTEM, "cup", "Agreed.", stage=1, options={"size": "5"}, keep_game=True)
    order = next_order(league)
    assert (referee_in(order), order.options) == ("# the first referee", {"size": 5, "fog": False, "rule": "swap"})


def test_an_update_that_cannot_be_made_is_refused_and_changes_nothing(game):
    game.start()
    refusals = [
        ({}, "nothing to update"),
        ({"stage": 2}, "Final has not begun"),
        ({"stage": 1, "options": {"sise": 4}}, "no option `sise`"),
        ({"options": {"size": 4}}, "Name the stage"),
    ]
    for asked, message in refusals:
        with pytest.raises(Invalid, match=message):
            rulings.update_terms(SYSTEM, "cup", "Why.", **asked)
    game.write("game.toml", GAME.replace("seats = 2", "seats = 3").replace('"Black"', '"Black", "Red"'))
    catalogue.store_game(registry.find_game(str(game.folder)))

    with pytest.raises(Invalid, match="League cannot move to this copy"):
        rulings.update_terms(SYSTEM, "cup", "Why.")
    assert not Ruling.objects.exists()


def test_a_file_with_changed_options_or_limits_needs_a_reason_and_any_other_change_is_refused(game):
    league = game.start()
    changed = CUP.replace("size = 10", "size = 11\n[limits]\nmemory_mb = 99")

    with pytest.raises(InputError, match="--reason"):
        game.run(changed)
    with pytest.raises(InputError, match="file, bots or maps have changed"):
        game.run(changed.replace("rounds = 2", "rounds = 3"), "Longer.")
    assert [game.run(changed, "Too small."), game.run(changed)] == [False, False]

    order = next_order(league)
    assert (order.options["size"], order.limits.memory_mb, Ruling.objects.get().reason) == (11, 99, "Too small.")
    rulings.undo_ruling(SYSTEM, "cup", Ruling.objects.get().public_id)
    assert game.run() is False


def test_the_file_of_an_archived_competition_changes_nothing_in_it(game):
    game.start()
    play_all()
    start()
    play_all()
    archiving.set_archived(SYSTEM, "cup", True)
    before = list(Competition.objects.values())
    game.repair("second")

    assert game.run() is False
    assert list(Competition.objects.values()) == before
    clone = archiving.clone(SYSTEM, "cup", "Next")
    assert Competition.objects.get(slug=clone).game_bundle == before[0]["game_bundle"]
    assert Competition.objects.get(slug=clone).options == {"size": 10}
    assert Stage.objects.get(competition__slug=clone, number=2).options == {"size": 15, "fog": True}


def restart_with(folder, monkeypatch):
    monkeypatch.setenv("RINGSIDE_GAMES", str(folder))
    registry._configured.cache_clear()
    catalogue.forget_configured_games()


def test_a_ladder_keeps_a_configured_game_across_a_restart_until_it_is_updated(game, monkeypatch):
    restart_with(game.folder, monkeypatch)
    ladder = game.start(CUP.replace("rounds = 2", "format = 'ladder'\nrounds = 9"))
    game.repair("second")
    restart_with(game.folder, monkeypatch)

    order = next_order(ladder)
    assert referee_in(order) == "# the first referee"
    assert order.game.bundle in dict(references.blobs())
    assert storage.load_intact_blob(order.game.bundle)
    assert catalogue.known_game(terms.of_stage(SYSTEM, "cup", 1).address).rules == "The first rules."
    rulings.update_terms(SYSTEM, "cup", "Repaired.")
    lifecycle.fail(make_worker(), order.attempt, "Stopped.", counts=False)
    assert referee_in(next_order(ladder)) == "# the second referee"


def test_a_stage_does_not_start_with_an_option_that_its_game_has_lost(game, monkeypatch):
    restart_with(game.folder, monkeypatch)
    game.run()
    game.write("game.toml", GAME.replace(SIZE, ""))
    restart_with(game.folder, monkeypatch)

    with pytest.raises(Invalid, match=r"League cannot start\. Grid has no option `size`"):
        start()
    change_settings(options={})
    assert next_order(start()).options == {"fog": False, "rule": "plain"}


def test_stages_of_release_0_1_0_keep_the_game_and_limits_that_were_in_force(game):
    text = CUP.replace("[options]\nsize = 10", "[limits]\nmemory_mb = 99").replace("options = {", "# {")
    league = game.start(text)
    Stage.objects.update(terms=None)
    Terms.objects.all().delete()
    Competition.objects.update(game_bundle="", file_outline="")

    import_module("orchestrator.migrations.0007_terms_and_parameters").give_competitions_their_copies(apps, None)
    game.repair("second")
    game.run(MUG)
    order = lifecycle.claim(make_worker(), league.matches.first().public_id)

    assert (referee_in(order), order.limits.memory_mb) == ("# the first referee", 99)
    assert game.run(text.replace("99", "98"), "Less.") is False
    assert next_order(league).limits.memory_mb == 98


def test_a_finished_stage_of_release_0_1_0_is_pinned_by_the_coordinator():
    make_competition()
    play_all()
    Stage.objects.update(terms=None)

    tick()

    assert Stage.objects.get().terms.version == catalogue.package_version("planet-wars")


def test_an_old_worker_is_offered_no_match_with_options_and_is_named(game, monkeypatch):
    monkeypatch.setattr(operations, "alarms", lambda _: [])  # Redis is not running.
    league = without_workers(game.start())
    old = Caller("old", old=True)

    assert tick() == []
    assert old.claim(league.matches.first().public_id) is None
    assert operations.queue(SYSTEM, "cup").reasons[0][0].startswith("old is too old")
    new = Caller("new")
    assert {queue for _, _, queue, _ in tick()} == {new.queue}


def test_a_stage_waits_for_its_pinned_runtime_until_a_ruling_takes_the_newer_one(monkeypatch):
    def upgrade(runtime):
        monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, runtime=SimpleNamespace(id=runtime)))
        return make_worker(abilities=ABILITIES | {f"runtime:{runtime}": "1", "game:planet-wars": runtime})

    monkeypatch.setattr(operations, "alarms", lambda _: [])
    upgrade("wars-1")
    stage = make_competition()
    worker = upgrade("wars-2")
    Match.objects.update(offered_at=None)

    assert tick() == []
    assert "pinned the runtime wars-1, and workers now have wars-2" in operations.queue(SYSTEM, "cup").reasons[0][0]
    rulings.update_terms(SYSTEM, "cup", "Upgraded.")
    assert lifecycle.claim(worker, tick()[0][1]).game.runtime == "wars-2"
    assert Attempt.objects.get(match__stage=stage).game_version == "wars-2"


def test_commands_refuse_a_wrong_option_by_name(game):
    game.run()

    with pytest.raises(Invalid, match=r"`size` cannot be 99\. It must be at most 19"):
        competitions.create_competition(SYSTEM, "Other", "grid", options={"size": 99})
    with pytest.raises(Invalid, match="no option `colour`"):
        stages.add_stage(SYSTEM, "cup", stages.StageSettings(options={"colour": "red"}))
    with pytest.raises(Invalid, match="`rule` cannot be 'pie'"):
        change_settings(options={"rule": "pie"})
