import contextlib
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.access import viewer_of
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.errors import Invalid
from tests.factories import make_bot
from tests.workers.arena import zip_of
from workers.contract import MB


@pytest.fixture
def bot(db):
    bot = make_bot()
    store(bot, b"kept", "old.txt")
    return bot


def store(bot, content, name="DATA.ZIP"):
    try:
        set_starting_data(viewer_of(bot.owner), bot.public_id, [(name, content)])
    finally:
        bot.refresh_from_db()
    return sorted(bot.starting_data)


def test_a_zip_from_a_desktop_is_tidied(bot):
    files = {"data\\a.txt": b"a", "data\\deep\\é.txt": b"b", "data/.DS_Store": b"", "__MACOSX/data/._a.txt": b""}

    assert store(bot, zip_of(files)) == ["a.txt", "deep/é.txt"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (zip_of({"../a": b""}), "leaves the folder"),
        (zip_of({"/etc/a": b""}), "leaves the folder"),
        (zip_of({"a": b"", "a/b": b""}), "both a file and a folder"),
        (zip_of({"big": bytes(10 * MB + 1)}), "the limit for learning data is 10 MB"),
        (zip_of({str(number): b"" for number in range(1001)}), "the limit for learning data is 1,000"),
        (zip_of({"a": b"a"}, zipfile.ZIP_BZIP2), "unusually compressed"),
        (zip_of({}), "holds no files"),
        (b"not a zip", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_and_the_old_data_stays(bot, content, reason):
    with pytest.raises(Invalid, match=reason):
        store(bot, content)

    assert list(bot.starting_data) == ["old.txt"]


def test_a_corrupted_zip_is_refused_or_stays_in_its_folder(bot):
    whole = zip_of({"a/b.txt": b"hello" * 20, "c.txt": b"world"})

    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), min_size=1, max_size=4))
    def check(damage):
        with contextlib.suppress(Invalid):
            store(bot, bytes(damage.get(at, byte) for at, byte in enumerate(whole)))
        assert not any(path.startswith("/") or ".." in path.split("/") for path in bot.starting_data)

    check()
