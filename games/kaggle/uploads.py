"""A Kaggle submission: one Python file, or an archive with a main.py at its top."""

import posixpath
import re
from pathlib import Path

from games.interface import InputError, Launch, Submission

HERE = Path(__file__).parent
KAGGLES_FOLDER = "/kaggle_simulations/agent"
OUR_FOLDER = "_ringside"
"""Apart from the agent's modules, so that neither hides the other's."""
USUAL_NAMES = ("main.py", "submission.py", "agent.py", "mybot.py")
NAMES_SHOWN = 5
CELL_MAGIC = re.compile(rb"\A(\s*)(%%writefile\b)")


def launch_for(submission: Submission) -> Launch:
    """Raises InputError."""
    main = _main(submission)
    ours = (HERE / "launcher/start.py", HERE / "kit/quick_import.py")
    files = {**submission.files, **{f"{OUR_FOLDER}/{path.name}": path.read_bytes() for path in ours}}
    files[main], is_a_cell = CELL_MAGIC.subn(rb"\1# \2", files[main])
    return Launch(
        files,
        "python",
        f"{OUR_FOLDER}/start.py",
        args=[f"./{main}"],
        paths=[KAGGLES_FOLDER],
        uses_runtime=True,
        notes=[f"Ignored the notebook's %%writefile line in {main}."] if is_a_cell else [],
        check=["--describe"],
    )


def _main(submission: Submission) -> str:
    sources = sorted(path for path in submission.files if path.lower().endswith(".py"))
    if submission.entry:
        named = posixpath.normpath(submission.entry).lower()
        if found := [path for path in sources if path.lower() == named]:
            return found[0]
        raise InputError(f"bot.toml names {submission.entry} as the entry, but there is no such Python file.")
    at_top = {path.lower(): path for path in sources if "/" not in path}
    for name in USUAL_NAMES:
        if name in at_top:
            return at_top[name]
    for group in (list(at_top.values()), sources):
        if len(group) == 1:
            return group[0]
    found_instead = ", ".join((sources or sorted(submission.files))[:NAMES_SHOWN])
    raise InputError(
        f"A Kaggle agent is one Python file, or an archive with main.py at its top. {submission.filename} has "
        f"{found_instead}. Rename the agent's file to main.py; from a notebook, save its cell as that file."
    )
