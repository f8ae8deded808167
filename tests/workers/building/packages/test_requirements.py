import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.building.test_entries import source_of
from workers.building.packages.requirements import MAX_LINES, read_requirements


def asked(text):
    return [str(line.requirement) for line in read_requirements(text) if line.requirement]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding):
    saved = "# café\r\n\r\n  NumPy == 2.1 \t# fast\r\nrich[jupyter]>=13,\\\r\n  <14\r\n".encode(encoding)

    needs = source_of({"MyBot.py": "", "Requirements.TXT": saved}).project.needs

    assert asked(needs.requirements) == ["NumPy==2.1", "rich[jupyter]<14,>=13"]


def test_what_pip_compile_writes_keeps_its_hashes_and_its_first_lines_number():
    [line] = read_requirements("#\nsix==1.16.0 \\\n    --hash=sha256:AB \\\n    --hash=sha256:cd\n    # via x\n")

    assert (line.number, line.name, line.hashes) == (2, "six", {"ab", "cd"})


@pytest.mark.parametrize(
    "text",
    [
        "-e .",
        ".",
        "../other",
        "-r more.txt",
        "--index-url https://example.invalid/simple",
        "https://example.invalid/a.whl",
        "git+ssh://git@example.invalid/a.git#egg=a",
        "numpy @ file:///tmp/build/numpy",
        "a-1.0-py3-none-any.whl",
        "numpy=1.26.4=py311_0",
        "pip install numpy",
        "six --global-option=x",
        "a; " + "(" * 240,
    ],
)
def test_a_line_that_is_not_a_name_and_version_is_named_and_nothing_else(text):
    first, refused, last = read_requirements(f"first\n{text}\nlast")

    assert (first.name, refused.requirement, last.name) == ("first", None, "last")
    assert refused.refusal("requirements.txt", refused.problem).startswith('requirements.txt, line 2: "' + text[:6])


def test_a_password_in_an_address_is_not_repeated():
    needs = source_of({"MyBot.py": "", "requirements.txt": "https://me:secret@example.invalid/a.whl"}).project.needs
    [line] = read_requirements(needs.requirements)

    assert "secret" not in line.refusal("requirements.txt", line.problem) + needs.shown()


def test_a_very_long_list_is_cut_short_and_says_so():
    lines = read_requirements("a\n" * 5000)

    assert (len(lines), lines[-1].problem) == (MAX_LINES + 1, f"Only the first {MAX_LINES} requirements are read.")


@given(st.lists(st.sampled_from([*"a1-.@/:;#\\\n []=<'\0é", "==", "https://", " --hash=sha256:0", "os_name"])))
def test_any_text_gives_names_or_problems_and_never_an_address(parts):
    for line in read_requirements("".join(parts)):
        assert bool(line.problem) != bool(line.requirement and line.requirement.url is None)
