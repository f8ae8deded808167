"""The files that a notebook's %%writefile cells would write. No cell is run."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator

import orjson

from games.interface import InputError

MAX_NOTEBOOK_MB = 50
MAX_CELLS = 500
KAGGLES_WORKING_FOLDER = "/kaggle/working/"
MAGICS = ("writefile", "file")
CELL = re.compile(rf"\s*%%(?:{'|'.join(MAGICS)})[ \t]+([^\n]*)\n?")
_LITERAL = r"""(?:'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")"""
EXPORTED_CELL = re.compile(
    rf"^get_ipython\(\)\.run_cell_magic\('(?:{'|'.join(MAGICS)})', ({_LITERAL}), ({_LITERAL})\)".encode(), re.MULTILINE
)
"""How `jupyter nbconvert --to script` writes such a cell."""


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def files_written_by(path: str, content: bytes) -> dict[str, bytes]:
    """`path` is a notebook, or a script that may be one's export. Raises InputError."""
    cells = _cells(path, content) if is_notebook(path) else _exported_cells(path, content)
    written: dict[str, list[str]] = {}
    for number, (arguments, body) in enumerate(cells, start=1):
        if number > MAX_CELLS:
            raise InputError(f"{path} has more than {MAX_CELLS} %%writefile cells. Send the files that it makes.")
        words = arguments.split()
        name = _file_name(path, " ".join(word for word in words if word not in ("-a", "--append")))
        if "-a" not in words and "--append" not in words:
            written.pop(name, None)
        written.setdefault(name, []).append(body if body.endswith("\n") else body + "\n")
    return {name: "".join(bodies).encode(errors="replace") for name, bodies in written.items()}


def _cells(path: str, content: bytes) -> Iterator[tuple[str, str]]:
    if len(content) > MAX_NOTEBOOK_MB * 2**20:
        raise InputError(f"{path} is over {MAX_NOTEBOOK_MB} MB. Clear its outputs, and save it again.")
    try:
        cells = orjson.loads(content)["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} cannot be read as a notebook. Download it again, as .ipynb.") from None
    for source in sources:
        if magic := CELL.match(source):
            yield magic[1], source[magic.end() :]


def _exported_cells(path: str, content: bytes) -> Iterator[tuple[str, str]]:
    for cell in EXPORTED_CELL.finditer(content):
        try:
            with warnings.catch_warnings(action="ignore"):
                arguments, body = (ast.literal_eval(literal.decode()) for literal in cell.groups())
        except (ValueError, SyntaxError):
            raise InputError(f"{path} has a %%writefile cell that cannot be read. Send the notebook itself.") from None
        yield arguments, body


def _file_name(path: str, written: str) -> str:
    name = posixpath.normpath(written.strip("'\"")).removeprefix(KAGGLES_WORKING_FOLDER)
    if name.startswith(("/", "../")):
        name = posixpath.basename(name)
    if not re.fullmatch(r"[\w+ -][\w.+ -]{0,59}(/[\w+ -][\w.+ -]{0,59}){0,3}", name, re.ASCII):
        raise InputError(f"A %%writefile cell in {path} names {written[:80]!r}. Give it a plain name, such as main.py.")
    return name
