import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.text import decode_text

TEXT = 'name = "Zoë’s Cup"\nrounds = 3\n'


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding, end):
    assert decode_text(TEXT.replace("\n", end).encode(encoding)) == TEXT


def test_a_marked_big_endian_file_is_read():
    assert decode_text(codecs.BOM_UTF16_BE + "星\n".encode("utf-16-be")) == "星\n"


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(content):
    assert b"\r" not in decode_text(content).encode()
