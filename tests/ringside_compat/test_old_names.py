"""Each line of the two lists was read from release 0.1.0: a module and its names, or a callable and its arguments."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import ringside_compat
from games.registry import ENTRY_POINTS
from workers import contract

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def listed(file):
    lines = Path(__file__).with_name(file).read_text().splitlines()
    return {first: rest for first, *rest in map(str.split, lines)}


def find(dotted):
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module), name)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_every_released_module_still_has_its_names():
    missing = []
    for path, names in listed("names-0.1.0.txt").items():
        module = import_module(path)
        missing += [f"{path}.{name}" for name in names if not hasattr(module, name)]

    assert missing == []


def test_public_functions_and_dataclasses_take_their_released_arguments_in_order():
    for dotted, released in listed("arguments-0.1.0.txt").items():
        today = list(inspect.signature(find(dotted)).parameters.values())
        added = today[len(released) :]

        assert [argument.name for argument in today[: len(released)]] == released, dotted
        assert all(argument.default is not argument.empty for argument in added), dotted


def test_an_old_name_is_the_same_object_as_the_new_one():
    for old, new in ringside_compat.MODULES.items():
        assert import_module(old) is import_module(new)
    for old, new in ringside_compat.NAMES.items():
        with pytest.warns(DeprecationWarning, match=f"is now {new}"):
            assert find(old) is find(new)


def test_a_program_is_warned_at_its_own_line():
    warned = run_python("import workers.contract\nfrom workers.herald import Herald").stderr

    assert "<string>:2: DeprecationWarning: workers.herald is now workers.service.heartbeat." in warned
    assert "<string>:2: DeprecationWarning: Herald is now workers.service.heartbeat.Heartbeat." in warned


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError):
        from orchestrator.access import Blindness  # noqa: F401


def test_names_that_other_processes_rely_on_stay():
    assert (contract.PLAY_TASK, contract.BUILD_TASK) == ("ringside.play", "ringside.build")
    assert ENTRY_POINTS == "ringside.games"
    assert callable(import_module("workers.__main__").main)
