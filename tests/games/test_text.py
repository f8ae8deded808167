import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.errors import InputError
from games.text import decode_text

TEXT = 'name = "Zoë’s Cup"\nrounds = 3\n'


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding, end):
    assert decode_text(TEXT.replace("\n", end).encode(encoding)) == TEXT


def test_a_marked_big_endian_file_is_read():
    assert decode_text(codecs.BOM_UTF16_BE + "星\n".encode("utf-16-be")) == "星\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "é", "José,Zoë", "José,Zoë\n", "José,\0Zoë", "}{;;$$#@!~^|€\x1a", "# coding: cp1251\né"]
)
def test_short_and_odd_text_is_read(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf_8_is_always_read_as_utf_8(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        "星星".encode("utf-16")[:-1],
        codecs.BOM_UTF8 + TEXT.encode("cp1252"),
        b"caf\x81",
    ],
    ids=["unmarked-le", "unmarked-be", "cut-short", "false-mark", "not-cp1252"],
)
def test_what_cannot_be_read_is_refused_by_name(content):
    with pytest.raises(InputError, match=r"^cup\.toml is not text .* Save it as UTF-8"):
        decode_text(content, "cup.toml")
