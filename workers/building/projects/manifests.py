"""Reading manifests. They come from strangers and are read outside the sandbox, so each is bounded."""

import re
from typing import Any
from xml.etree import ElementTree

import orjson

from games.errors import InputError
from games.text import decode_text
from games.toml import MAX_KB, parse_toml
from workers.building.projects.tree import Tree

MAX_ITEMS = 200
"""How many folders, programs or dependencies are taken from one list."""


def read_text(tree: Tree, path: str) -> str:
    """Raises InputError, as the other readers do."""
    if len(tree.files[path]) > MAX_KB * 1024:
        raise InputError(f"{path} is larger than the limit of {MAX_KB} kB.")
    return decode_text(tree.files[path], path)


def read_toml(tree: Tree, path: str) -> dict[str, Any]:
    return parse_toml(read_text(tree, path), path)


def read_json(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return table(orjson.loads(read_text(tree, path)))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def read_xml(tree: Tree, path: str) -> ElementTree.Element:
    """Its tags have no namespaces."""
    text = read_text(tree, path)
    # An entity or a default attribute can grow without bound, and an entity can name a file of the host.
    if "<!ENTITY" in text or "<!ATTLIST" in text:
        raise InputError(f"{path} declares XML entities or attributes, which Ringside does not read. Remove them.")
    # The parser copies a namespace into the name of every element that is in it.
    if re.search(r"""xmlns(?:[^\s=]{200}|[^\s=]*+\s*+=\s*+(?:"[^"]{200}|'[^']{200}))""", text):
        raise InputError(f"{path} has an XML namespace of more than 200 characters, which is the limit.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The table under these keys. Anything else counts as empty: judging a manifest is left to its own tool."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """One string, or those in a list or among a table's values."""
    if isinstance(value, dict):
        value = list(value.values())
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)][:MAX_ITEMS]
