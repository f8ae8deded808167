"""Calls a Kaggle agent as Kaggle does, inside the agent's own sandbox. Usage: start.py FILE [--describe]

It reads {"observation": …, "configuration": …} on each line, and answers {"action": …}.
"""

import json
import os
import random
import sys
from collections.abc import Callable, Iterable
from io import TextIOBase
from types import TracebackType

from quick_import import defer_kaggle

KAGGLES_FOLDER = "/kaggle_simulations/agent"


class Struct(dict):
    """Its keys are attributes too."""

    def __init__(self, entries: Iterable = (), /, **more: object) -> None:
        super().__init__(entries, **more)
        self.__dict__.update(self)

    def __setattr__(self, name: str, value: object) -> None:
        self.__dict__[name] = self[name] = value


def load(path: str) -> dict[str, Callable]:
    """The file's callables, in the order of their first definition."""
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec")
    sys.path.append(os.path.dirname(path))
    namespace = {}
    exec(code, namespace)
    return {name: value for name, value in namespace.items() if callable(value)}


def argument_count(agent: Callable) -> int:
    return min(getattr(getattr(agent, "__code__", None), "co_argcount", 2), 2)


def plain(value: object) -> object:
    """NumPy's numbers and arrays."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


def play(path: str, questions: TextIOBase, answers: TextIOBase) -> None:
    agent = None
    decoder = json.JSONDecoder(object_pairs_hook=Struct)
    encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=plain)
    for line in questions:
        if agent is None:
            agent = list(load(path).values())[-1]
        question = decoder.decode(line)
        question.configuration["__raw_path__"] = path
        action = agent(*[question.observation, question.configuration][: argument_count(agent)])
        try:
            answer = encoder.encode({"action": action})
        except (TypeError, ValueError, RecursionError) as error:
            print(f"The action cannot be written as JSON: {error}.", file=sys.stderr)
            answer = "{}"
        answers.write(answer + "\n")
        answers.flush()


def describe(path: str, shown: str) -> tuple[int, str]:
    """An exit status, and what to say."""
    import traceback

    try:
        callables = load(path)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.lineno for frame in frames if frame.filename == path]
        place = f"{shown}, line {own[-1]}" if own else shown
        advice = ""
        if isinstance(error, ModuleNotFoundError):
            advice = " Send a folder or an archive that also holds that module, or a requirements.txt that names it."
        elif isinstance(error, NameError) and error.name == "get_ipython":
            advice = " This is a whole notebook. In it, start the agent's cell with `%%writefile main.py`."
        elif isinstance(error, NameError) and error.name == "__file__":
            advice = f" As on Kaggle, there is no __file__. The agent's files are in {KAGGLES_FOLDER}/."
        elif isinstance(error, AttributeError) and "numpy" in str(error):
            advice = " For an older NumPy, put numpy==1.23.5 in a requirements.txt beside it."
        return 1, f"{place}: {type(error).__name__}: {str(error).strip().rstrip('.')[:600]}.{advice}"
    if not callables:
        return 1, f"{shown} defines no function. Define one such as agent(observation, configuration)."
    name, agent = list(callables.items())[-1]
    given = ["no arguments", "the observation", "the observation and the configuration"][argument_count(agent)]
    said = f"The agent is `{name}`, the last callable in {shown}. It is given {given}."
    if isinstance(agent, type):
        said += " It is a class, so each turn's action is a new instance of it."
    if name != "agent" and "agent" in callables:
        said += " If you meant `agent`, move that to the end of the file."
    return 0, said


def report_crash(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    """The traceback starts in the agent's own code."""
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(frames), frames)


def main() -> None:
    shown = os.path.normpath(sys.argv[1])
    is_describing = "--describe" in sys.argv[2:]
    # With --no-sandbox, nothing is mounted at Kaggle's path.
    path = os.path.join(KAGGLES_FOLDER if os.path.isdir(KAGGLES_FOLDER) else os.getcwd(), shown)
    del sys.path[0]
    sys.argv = [path]
    questions = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    if is_describing:
        os.dup2(nothing, 2)
    os.dup2(2, 1)
    random.seed(os.environ.get("RINGSIDE_SEED"))
    defer_kaggle()
    if is_describing:
        status, said = describe(path, shown)
        print(said, file=answers, flush=True)
        os._exit(status)  # The agent may have started threads.
    sys.excepthook = report_crash
    play(path, questions, answers)


main()
