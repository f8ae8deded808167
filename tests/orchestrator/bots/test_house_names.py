"""A release ships a house bot with a name that somebody's bot already has."""

from dataclasses import replace

import pytest

from games import registry
from games.bundles import pack
from games.planet_wars.game import GAME
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import archiving, bots, entering, practice, stages
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Entrant, Match, Seat
from orchestrator.reads import manage
from tests.factories import make_bot, make_competition, make_ready, make_user, play_all, tick
from tests.support.visits import words
from workers.contract import digest_of

pytestmark = pytest.mark.django_db
SOURCE = digest_of(pack(GAME.house_bots["beam"].all_files()))


@pytest.fixture
def theirs(monkeypatch):
    """Entered in a cup before the game had a house bot called beam."""
    earlier = {name: bot for name, bot in GAME.house_bots.items() if name != "beam"}
    with monkeypatch.context() as release:
        release.setattr("orchestrator.bots.creation.game_named", lambda *_: replace(GAME, house_bots=earlier))
        make_competition(["Beam", "alice"], start=False)
    assert "beam" in registry.find_game("planet-wars").house_bots
    return Bot.objects.get(name="Beam")


def names_in(slug):
    return sorted(Entrant.objects.filter(competition__slug=slug).values_list("bot__name", flat=True))


def test_both_play_in_one_competition_and_in_its_clone(theirs):
    assert "beam" in manage.roster(SYSTEM, "cup").house_bots

    house = entering.add_house_bot(SYSTEM, "cup", "beam")
    make_ready()
    stages.start_stage(SYSTEM, "cup")
    tick()
    play_all()

    assert entering.add_house_bot(SYSTEM, "cup", "beam") == house
    assert "beam" not in manage.roster(SYSTEM, "cup").house_bots
    played = set(Seat.objects.filter(match__kind="stage").values_list("bot__name", "version__source"))
    assert played > {("Beam", theirs.current.source), ("beam (house)", SOURCE)}
    assert names_in(archiving.clone(SYSTEM, "cup", "Mug")) == ["beam (house)"]


def test_a_gauntlet_and_a_practice_match_find_the_house_bot_by_its_own_name(theirs):
    stages.add_stage(SYSTEM, "cup", stages.StageSettings(format="gauntlet", against=["house:beam"]))
    make_ready()
    practice.start_practice(viewer_of(theirs.owner), theirs.public_id, ["house:beam"])

    assert Entrant.objects.get(reference_only=True).competition.stages.get(number=2).against == ["house:beam"]
    assert set(Match.objects.get(kind="practice").seats.values_list("bot__name", flat=True)) == {"Beam", "beam (house)"}


def test_a_house_bot_with_capitals_in_its_name_is_found_however_it_is_typed(monkeypatch):
    make_competition(["alice", "bob"], start=False)
    alice = Bot.objects.get(name="alice")
    packaged = replace(GAME, house_bots={"FastRush": GAME.house_bots["rush"]})
    monkeypatch.setattr("orchestrator.bots.creation.game_named", lambda *_: packaged)

    practice.start_practice(viewer_of(alice.owner), alice.public_id, ["house:FastRush"])
    stages.add_stage(SYSTEM, "cup", stages.StageSettings(format="gauntlet", against=["house:fastrush"]))

    assert set(Match.objects.get(kind="practice").seats.values_list("bot__name", flat=True)) == {"alice", "FastRush"}
    assert Entrant.objects.get(reference_only=True).bot.name == "FastRush"


def test_the_house_bots_page_explains_its_name_and_gives_its_source(theirs, client):
    house = entering.add_house_bot(SYSTEM, "cup", "beam")

    page = client.get(f"/bots/{house}/")

    assert "call it house:beam. It is shown under a longer name" in words(page)
    assert "/games/planet-wars/house/beam.zip" in page.text


def test_its_owner_goes_on_uploading_and_nobody_else_gets_the_name(theirs):
    entering.add_house_bot(SYSTEM, "cup", "beam")

    assert bots.upload_version(viewer_of(theirs.owner), theirs.public_id, "MyBot.py", b"# better").number == 2
    with pytest.raises(Invalid, match="it is yours"):
        make_bot("beam", theirs.owner)
    with pytest.raises(Invalid, match="the name of a house bot"):
        make_bot("beam", make_user())


def test_the_house_bots_page_offers_its_source_even_when_its_second_name_is_taken_too(theirs, client):
    make_bot("Beam (House)")

    page = client.get(f"/bots/{entering.add_house_bot(SYSTEM, 'cup', 'beam')}/").text

    assert "beam (house 2)" in page
    assert "/games/planet-wars/house/beam.zip" in page


def test_a_name_that_an_earlier_release_allowed_can_still_be_taken():
    make_competition(["champion", "alice"], start=False)

    entering.add_house_bot(SYSTEM, "cup", "champion")

    assert names_in("cup") == ["alice", "champion", "champion (house)"]
