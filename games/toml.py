"""TOML from people whom we do not trust. tomllib's cost grows with the square of a key's parts, so that is bounded."""

import re
import tomllib
from typing import Any

from games.errors import InputError
from games.text import decode_text

MAX_KB = 256
MAX_KEY_PARTS = 8
MAX_DOTTED_KEYS = 10_000
MAX_DIGITS = 100

_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DOTTED_KEY = re.compile(rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_PART}\.[ \t]*+){{1,{MAX_KEY_PARTS - 1}}}+{_PART}([.=\]])")
_LONG_NUMBER = re.compile(rf"[=\[,]\s*+[+-]?[0-9]\w{{{MAX_DIGITS}}}")


def read_toml(content: bytes, name: str) -> dict[str, Any]:
    """Raises InputError, which starts with `name`."""
    if len(content) > MAX_KB * 1024:
        raise InputError(f"{name} is larger than the limit of {MAX_KB} kB.")
    return parse_toml(decode_text(content, name), name)


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """For text whose length has been bounded."""
    for count, key in enumerate(_DOTTED_KEY.finditer(text), start=1):
        if key[1] == ".":
            raise InputError(f"{name} has a key of more than {MAX_KEY_PARTS} dotted parts, which is the limit.")
        if count > MAX_DOTTED_KEYS:
            raise InputError(f"{name} has more than {MAX_DOTTED_KEYS:,} dotted keys, which is the limit.")
    too_long = InputError(f"{name} has a number of more than {MAX_DIGITS} digits, which is the limit.")
    if _LONG_NUMBER.search(text):
        raise too_long
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{name} is not valid TOML: its brackets nest too deeply.") from None
    except ValueError:
        raise too_long from None
