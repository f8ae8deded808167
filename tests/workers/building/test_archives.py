import gzip
import io
import stat
import tarfile
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from games.interface import InputError
from tests.workers.arena import LANGUAGES, special, tar_of, zip_of
from workers.building.archives import unpack
from workers.building.uploads import read_source
from workers.contract import MB, Limits

FILES = {"MyBot.py": b"print('go')\n", "data/book.bin": bytes(range(256))}
SMALL = Limits(upload_mb=1, unpacked_mb=2, upload_files=10)
PACKERS = {
    "zip": zip_of,
    "tar": tar_of,
    "tar.gz": lambda files: tar_of(files, "gz"),
    "tar.bz2": lambda files: tar_of(files, "bz2"),
    "tar.xz": lambda files: tar_of(files, "xz"),
}


def refusal(content, filename="bot.zip", limits=SMALL):
    with pytest.raises(InputError) as caught:
        unpack(content, filename, limits)
    return str(caught.value)


def zip_with(name, content, mode):
    member = zipfile.ZipInfo(name)
    member.external_attr = mode << 16
    return zip_of({"MyBot.py": "pass", member: content})


@pytest.mark.parametrize("filename", ["bot.zip", "BOT.ZIP", "bot.tgz", "bot", "bot.py"])
@pytest.mark.parametrize("kind", PACKERS)
def test_an_archive_is_judged_by_its_content(kind, filename):
    assert unpack(PACKERS[kind](FILES), filename, SMALL).files == FILES


def test_one_source_file_keeps_its_name_without_the_folders_that_a_browser_sent():
    assert unpack(b"pass", "C:\\Users\\me\\MyBot.py", SMALL).files == {"MyBot.py": b"pass"}
    assert unpack(gzip.compress(b"pass"), "MyBot.py.gz", SMALL).files == {"MyBot.py": b"pass"}


def test_windows_paths_become_folders():
    unpacked = unpack(zip_of({"src\\": "", "src\\a.py": "pass"}), "bot.zip", SMALL)

    assert list(unpacked.files) == ["src/a.py"]
    assert "backslashes" in unpacked.repairs[0]


def test_a_link_within_the_folder_becomes_a_copy():
    files = unpack(tar_of({**FILES, "data/again": special(tarfile.SYMTYPE, "book.bin")}), "bot.tar", SMALL).files

    assert files["data/again"] == FILES["data/book.bin"]


def encrypted_zip():
    content = bytearray(zip_of({"MyBot.py": "pass"}))
    content[6] |= 1
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


UNUSABLE = {
    "rar": (b"Rar!\x1a\x07\x01\x00 and so on", "rar archive"),
    "7z": (b"7z\xbc\xaf\x27\x1c and so on", "7z archive"),
    "encrypted": (encrypted_zip(), "encrypted"),
    "half a zip": (zip_of(FILES)[:200], "truncated"),
    "half a tar.gz": (tar_of(FILES, "gz")[:200], "truncated"),
    "a tar cut between files": (tar_of(FILES)[:1024], "truncated"),
    "a web page": (b"<html>Sign in</html>", "not a zip"),
    "no bytes": (b"", "empty"),
    "an empty zip": (zip_of({}), "empty"),
    "an empty tar.gz": (tar_of({}, "gz"), "empty"),
    "only junk": (zip_of({".DS_Store": "x"}), "empty"),
    "dots": (zip_of({"../out.py": "x"}), "leaves its folder"),
    "dots with backslashes": (zip_of({"a\\..\\..\\out.py": "x"}), "leaves its folder"),
    "dots under junk": (tar_of({".git/../../out.py": "x"}), "leaves its folder"),
    "absolute": (tar_of({"/out.py": "x"}), "absolute path"),
    "a drive": (zip_of({"C:\\out.py": "x"}), "absolute path"),
    "a link out": (tar_of({**FILES, "out": special(tarfile.SYMTYPE, "../x")}), "link that leaves"),
    "a hard link out": (tar_of({**FILES, "out": special(tarfile.LNKTYPE, "/x")}), "link that leaves"),
    "a zipped link out": (zip_with("out", "/x", stat.S_IFLNK), "link that leaves"),
    "a link out of a wrapper": (tar_of({"a/b.py": "", "a/c": special(tarfile.SYMTYPE, "../x")}), "link that leaves"),
    "a device": (tar_of({**FILES, "null": special(tarfile.CHRTYPE)}), "device"),
    "a zipped pipe": (zip_with("pipe", "", stat.S_IFIFO), "device or pipe"),
    "a file that is a folder": (zip_of({"a": "", "a/b": ""}), "both a file and a folder"),
    "a long name": (zip_of({"a" * 300: ""}), "limit of 240 bytes"),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_a_refusal_names_the_cause(case):
    content, cause = UNUSABLE[case]

    assert cause in refusal(content)


def test_an_upload_may_reach_its_limit_and_no_further():
    assert unpack(b"#" * MB, "MyBot.py", SMALL).files
    assert "upload limit of 1 MB" in refusal(b"#" * (MB + 1), "MyBot.py")


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_what_it_unpacks_to_may_reach_each_limit_and_no_further(kind):
    full = {"a": bytes(MB), "b": bytes(MB), **{f"empty{number}": b"" for number in range(8)}}

    assert len(unpack(PACKERS[kind](full), "bot", SMALL).files) == 10
    assert "limit of 2 MB" in refusal(PACKERS[kind]({**full, "empty0": b"x"}))
    assert "limit of 10 files" in refusal(PACKERS[kind]({**full, "one more": b""}))


def test_a_huge_member_is_refused_by_its_header_before_any_of_it_is_read():
    member = tarfile.TarInfo("huge")
    member.size = 2**40

    assert "limit of 2 MB" in refusal(gzip.compress(member.tobuf()))


def test_links_cannot_multiply_a_file_past_the_limit():
    links = {name: special(tarfile.SYMTYPE, "big") for name in "abc"}

    assert "limit of 2 MB" in refusal(tar_of({"big": bytes(MB), **links}, "gz"))


def test_a_zip_that_understates_a_size_is_not_inflated_past_it():
    content = bytearray(zip_of({"MyBot.py": bytes(20 * MB)}))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (10).to_bytes(4, "little")

    assert "damaged" in refusal(bytes(content))


plain_names = st.text("abé Z-", min_size=1, max_size=5).map("f{}".format)
trees = st.dictionaries(
    st.builds("{}{}.x".format, st.sampled_from(["", "d/", "d/e/"]), plain_names), st.binary(max_size=50), min_size=1
)
pieces = st.sampled_from(["..", ".", "/", "\\", "a", "C:", "MyBot.py", "main.C", "bot.toml", ".git", "read", "\n", "é"])
odd_names = st.lists(pieces, min_size=1, max_size=6).map("".join)
members = st.binary(max_size=20) | st.builds(special, st.sampled_from([tarfile.SYMTYPE, tarfile.LNKTYPE]), odd_names)


def assert_contained(paths):
    for path in paths:
        assert not {"", ".", ".."} & set(path.split("/"))
        assert "\\" not in path


def checked_files(content):
    """What it unpacks to, once that is shown to be safe. None if it is refused."""
    try:
        files = unpack(content, "bot", SMALL).files
    except InputError:
        return None
    assert len(files) <= SMALL.upload_files
    assert sum(map(len, files.values())) <= SMALL.unpacked_mb * MB
    assert_contained(files)
    try:
        source = read_source(content, "bot", SMALL, LANGUAGES)
    except InputError:
        return files  # A sound archive need not hold a bot.
    assert_contained(source.files)
    return files


def is_harmless(name, member):
    return isinstance(member, bytes) and name in ("a", "aa", "é", "MyBot.py", "main.C", "bot.toml")


@given(trees, st.sampled_from(["zip", "tar", "tar.gz"]))
def test_any_plain_tree_comes_back_as_it_was_packed(files, kind):
    assert unpack(PACKERS[kind](files), "bot", Limits()).files == files


@settings(max_examples=300)
@given(st.dictionaries(odd_names, members, min_size=1, max_size=4))
@example({"a": special(tarfile.SYMTYPE, "a"), "MyBot.py": b""})
@example({"a": b"data", "é": b""})
def test_no_names_or_links_lead_outside_and_harmless_ones_are_kept(files):
    files = {"MyBot.py": b"", **files}
    regular = {name: data for name, data in files.items() if isinstance(data, bytes)}
    harmless = {"MyBot.py": b""} | {name: data for name, data in files.items() if is_harmless(name, data)}

    checked_files(tar_of(files))
    checked_files(zip_of(regular))

    assert checked_files(tar_of(harmless)) == harmless
    assert checked_files(zip_of(harmless)) == harmless


@settings(max_examples=400)
@given(st.sampled_from([pack(FILES) for pack in PACKERS.values()]), st.data())
def test_damage_anywhere_gives_a_refusal_or_safe_files(whole, data):
    content = io.BytesIO(whole)
    for _ in range(data.draw(st.integers(1, 4))):
        content.seek(data.draw(st.integers(0, min(len(whole), 1600) - 1)))
        content.write(data.draw(st.binary(min_size=1, max_size=4)))

    checked_files(content.getvalue()[: data.draw(st.none() | st.integers(0, len(whole)))])

    assert checked_files(whole) == FILES
