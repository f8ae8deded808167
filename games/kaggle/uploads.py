"""A Kaggle submission: one Python file, an archive with a main.py at its top, or the notebook that writes them."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

from games.interface import InputError, Launch, Submission
from games.kaggle.notebooks import files_written_by, is_notebook

HERE = Path(__file__).parent
KAGGLES_FOLDER = "/kaggle_simulations/agent"
OUR_FOLDER = "_ringside"
"""Apart from the agent's modules, so that neither hides the other's."""
USUAL_NAMES = ("main.py", "submission.py", "agent.py", "mybot.py")
NAMES_SHOWN = 5
CELL_MAGIC = re.compile(rb"\A(\s*)(%%writefile\b)")


def launch_for(submission: Submission) -> Launch:
    """Raises InputError."""
    submission, notes = _out_of_notebook(submission)
    main = _main(submission)
    ours = (HERE / "launcher/start.py", HERE / "kit/quick_import.py")
    files = {**submission.files, **{f"{OUR_FOLDER}/{path.name}": path.read_bytes() for path in ours}}
    files[main], is_a_cell = CELL_MAGIC.subn(rb"\1# \2", files[main])
    if is_a_cell:
        notes.append(f"Ignored the notebook's %%writefile line in {main}.")
    return Launch(
        files,
        "python",
        f"{OUR_FOLDER}/start.py",
        args=[f"./{main}"],
        paths=[KAGGLES_FOLDER],
        uses_runtime=True,
        notes=notes,
        check=["--describe"],
    )


def _out_of_notebook(submission: Submission) -> tuple[Submission, list[str]]:
    """If the upload's only program is a notebook or its export, the files that it writes take its place."""
    scripts = [path for path in submission.files if path.lower().endswith(".py")]
    programs = scripts or [path for path in submission.files if is_notebook(path)]
    if len(programs) != 1:
        return submission, []
    [notebook] = programs
    written = files_written_by(notebook, submission.files[notebook])
    if not written and is_notebook(notebook):
        raise InputError(
            f"{notebook} has no cell that writes a file, and a notebook is never run. Put the agent and its imports in "
            "one cell that starts with `%%writefile main.py`, or send the submission.py that the notebook makes."
        )
    if not written:
        return submission, []
    rest = {path: content for path, content in submission.files.items() if path != notebook}
    note = (
        f"Took {', '.join(list(written)[:NAMES_SHOWN])} from the %%writefile cells of {notebook}. No other cell is run."
    )
    return replace(submission, files=rest | written), [note]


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
        f"{found_instead}. Rename the agent's file to main.py."
    )
