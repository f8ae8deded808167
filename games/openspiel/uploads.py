"""Python bots that use OpenSpiel itself. Any other upload is an ordinary bot."""

import posixpath
import re
from pathlib import Path

from games.interface import InputError, Launch, Submission
from games.openspiel.catalogue import Entry

LAUNCHER = Path(__file__).with_name("launcher") / "ringside_openspiel.py"
IMPORTS_OPENSPIEL = re.compile(rb"(?m)^[ \t]*(?:import|from)[ \t]+[\w, ]*\b(?:pyspiel|open_spiel)\b")
DEFINES_A_BOT = re.compile(rb"(?m)^(?:class \w+\([\w., ]*Bot\b|def make_bot\()")
READS_ITS_INPUT = re.compile(rb"\bstdin\b|\binput\(")


def launch_for(entry: Entry, submission: Submission) -> Launch | None:
    """Raises InputError."""
    sources = {path: data for path, data in submission.files.items() if path.lower().endswith(".py")}
    if not any(map(IMPORTS_OPENSPIEL.search, sources.values())) or not (main := _main(submission, list(sources))):
        return None
    if not DEFINES_A_BOT.search(sources[main]) or READS_ITS_INPUT.search(sources[main]):
        return Launch(submission.files, "python", main, uses_runtime=True)
    if not entry.search:
        raise InputError(
            f"{main} defines a pyspiel.Bot, which is given the whole state of the game. In {entry.title} something is "
            "hidden, or seats move at once, so a bot must read the JSON line that the rules describe."
        )
    files = {**submission.files, LAUNCHER.name: LAUNCHER.read_bytes()}
    return Launch(files, "python", LAUNCHER.name, args=[f"./{main}"], uses_runtime=True, check=["--describe"])


def _main(submission: Submission, sources: list[str]) -> str | None:
    if submission.entry:
        named = posixpath.normpath(submission.entry).lower()
        return next((path for path in sources if path.lower() == named), None)
    named_so = [path for path in sources if posixpath.basename(path).lower() in ("mybot.py", "main.py")]
    with_a_bot = [path for path in sources if DEFINES_A_BOT.search(submission.files[path])]
    if any(path.lower() == "run.sh" for path in submission.files):
        return None
    return next((group[0] for group in (named_so, sources, with_a_bot) if len(group) == 1), None)
