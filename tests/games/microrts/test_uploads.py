import io
import zipfile

import pytest

from games.errors import InputError
from games.interface import Submission
from games.microrts.uploads import launch_for

RUSH = """package mine;
public class NAME extends ai.abstraction.WorkerRush {
    public NAME(rts.units.UnitTypeTable types) { super(types); }
}
"""
TWO_BOTS = {f"src/mine/{name}.java": RUSH.replace("NAME", name) for name in ("Alpha", "Beta")}


def jar(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/Bot.class", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("files", "entry", "is_launched"),
    [
        ({"Bot.java": RUSH.encode()}, None, True),
        ({"bot.jar": jar(b"(Lrts/units/UnitTypeTable;)V")}, None, True),
        ({"bot.toml": b""}, "ai.abstraction.LightRush", True),
        ({"MyBot.java": b"public class MyBot { public static void main(String[] a) {} }"}, None, False),
        ({"bot.jar": jar(b"java/lang/Object")}, None, False),
        ({"bot.jar": b"PK\x03\x04 damaged"}, None, False),
        ({"MyBot.py": b"", "microrts.jar": jar(b"rts/units/UnitTypeTable")}, None, False),
        ({"agent.py": b"", "Old.java": RUSH.encode()}, "agent.py", False),
    ],
)
def test_only_bots_for_the_engine_get_the_launcher(files, entry, is_launched):
    assert bool(launch_for(Submission(files, "bot.zip", entry))) == is_launched


@pytest.mark.heavy
def test_an_upload_with_several_bots_must_say_which_plays(build):
    engines_own = {"src/ai/PassiveAI.java": "package ai; import weka.Missing;"}

    with pytest.raises(InputError, match=r"Name one in bot\.toml.*has mine\.Alpha, mine\.Beta"):
        build(TWO_BOTS)
    assert "It plays as mine.Beta." in build(TWO_BOTS | engines_own | {"bot.toml": 'entry = "mine.Beta"'}).repairs


@pytest.mark.heavy
@pytest.mark.parametrize("settings", [{}, {"bot.toml": 'entry = "ai.abstraction.LightRush"'}])
def test_an_edited_class_of_the_engines_is_refused_and_not_swapped_for_the_original(build, settings):
    edited = RUSH.replace("mine", "ai.abstraction").replace("NAME", "LightRush")

    with pytest.raises(InputError, match="so rename it"):
        build({"LightRush.java": edited} | settings)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("super(types);", "super(types)", r"Alpha\.java:3: error: ';' expected"),
        ("super(types);", 'super(types); throw new Error("no weights");', "does not start.*no weights"),
    ],
)
def test_a_bot_that_cannot_play_is_refused_at_upload(build, old, new, problem):
    with pytest.raises(InputError, match=problem):
        build({"Alpha.java": RUSH.replace("NAME", "Alpha").replace(old, new)})
