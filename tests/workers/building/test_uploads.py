"""What contestants really upload, from the bytes to a game."""

import pytest

from games.interface import InputError
from tests.workers.arena import IDLE_C, IDLE_JAVA, IDLE_PYTHON, IDLE_SHELL, LANGUAGES, built, plays, seat, zip_of
from workers.building.uploads import read_source
from workers.contract import Limits

SHOWS_ITS_DATA = "import sys\nprint(open('book.txt', 'rb').read(), file=sys.stderr)\n" + IDLE_PYTHON
KIT = {
    "example_bots/MyBot.java": "not even Java",
    "example_bots/RageBot.cc": "int main() { not even C++ }",
    "tools/main.py": "print 'Python 2'",
    "tools/PlayGame.jar": zip_of({"Engine.class": ""}),
    "maps/map1.txt": "P 0 0 1 1 1",
    "test/MyBotTest.java": "import org.junit.Test;",
    "MyBotTest.java": "import org.junit.Test;",
    "test_bot.py": "import pytest",
    "planet_test.cc": "#include <gtest/gtest.h>",
    "run.sh": "java -jar tools/PlayGame.jar maps/map1.txt",
}


def source_of(files):
    return read_source(zip_of(files), "bot.zip", Limits(), LANGUAGES)


def refusal(build_host, files):
    with pytest.raises(InputError) as caught:
        built(build_host, files)
    return str(caught.value)


def test_junk_is_dropped_and_then_the_wrapper_folder_is_opened():
    junk = ["__MACOSX/bot/._MyBot.py", ".DS_Store", "._bot", ".git/HEAD", "__pycache__/a.pyc", "bot/v2/.DS_Store"]

    source = source_of({"bot/v2/MyBot.py": "", "bot/v2/data/a": "", "Report.pdf": "", **dict.fromkeys(junk, "x")})

    assert sorted(source.files) == ["MyBot.py", "data/a"]
    assert source.repairs == [
        "Dropped .DS_Store, ._*, .git, __MACOSX and __pycache__.",
        "Unwrapped the folder bot/v2/, leaving out Report.pdf.",
    ]


@pytest.mark.parametrize(
    ("files", "entry", "language"),
    [
        ({"MyBot.py": "", "search.py": ""}, "MyBot.py", "python"),
        ({"main.go": "", "notes.txt": ""}, "main.go", "go"),
        ({"agent.pl": "", "README.md": ""}, "agent.pl", "perl"),
        ({"MYBOT.JAVA": ""}, "MYBOT.java", "java"),
        ({"MyBot (1).java": IDLE_JAVA}, "MyBot.java", "java"),
        ({"MyBot.py.txt": "", "notes.txt": ""}, "MyBot.py", "python"),
        ({"MyBot.c.txt": "", "agent.py": ""}, "agent.py", "python"),
        ({"MyBot": "#!/usr/bin/env python3\r\n"}, "MyBot", "shell"),
        ({"MyBot": "#!/bin/sh\n", "MyBot.py": ""}, "MyBot.py", "python"),
        ({"MyBot.exe": b"MZ\x90\0", "MyBot.c": ""}, "MyBot.c", "c"),
        ({"src/main.rs": "", "Cargo.toml": ""}, "src/main.rs", "rust"),
        ({"src/bot/MyBot.java": "", "old/first/MyBot.java": ""}, "src/bot/MyBot.java", "java"),
        ({"MyBot.cc": "", "MyBot": b"\x7fELF", "MyBot.o": b"\x7fELF"}, "MyBot.cc", "cpp"),
        ({"run.sh": "exec python3 main.py", "main.py": ""}, "run.sh", "shell"),
        ({"bot.toml": 'entry = "Agent.py"', "agent.py": "", "MyBot.py": ""}, "agent.py", "python"),
        ({"bot.toml": 'language = "C++"'.encode("utf-16"), "MyBot.c": ""}, "MyBot.c", "cpp"),
    ],
)
def test_the_entry_file_gives_the_language(files, entry, language):
    source = source_of(files)

    assert (source.entry, source.language) == (entry, language)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"agent.py": "", "search.py": ""}, ["No entry", "MyBot.*, main.* or run.sh", "agent.py and search.py"]),
        ({"MyBot.py": "", "MyBot.java": ""}, ["More than one", "MyBot.*, main.*", "MyBot.java and MyBot.py"]),
        ({"a/MyBot.py": "", "b/MyBot.py": ""}, ["More than one", "a/MyBot.py and b/MyBot.py"]),
        ({"MyBot.scala": "", "plot.py": ""}, ["MyBot.scala is not source in any language here", "Python"]),
        ({"MyBot.exe": b"MZ\x90\0", "book.dat": ""}, ["MyBot.exe is a Windows program", "source"]),
        ({"agent": b"\xcf\xfa\xed\xfe"}, ["agent is a macOS program"]),
        ({"MyBot.class": b"\xca\xfe\xba\xbe"}, ["MyBot.class is already compiled"]),
        ({"bot.ipynb": '{\n "cells": []}'}, ["bot.ipynb is a notebook"]),
        ({"inner.zip": zip_of({"MyBot.py": ""})}, ["only another archive, inner.zip"]),
        ({"bot.toml": 'entry = "gone.py"', "MyBot.py": ""}, ["gone.py", "holds MyBot.py"]),
        ({"bot.toml": 'language = "cobol"', "MyBot.py": ""}, ["cobol", "Python"]),
        ({"bot.toml": "entry = a.py", "a.py": ""}, ["bot.toml is not valid TOML", "line 1"]),
        ({"MyBot.py": "print('go')".encode("utf-16-le")}, ["MyBot.py is not text", "UTF-8"]),
        ({"MyBot.py": b"# \x81\n"}, ["MyBot.py is not text", "UTF-8"]),
        ({"bot.toml": 'main = "a.py"', "a.py": ""}, ["main: there is no such setting", "entry"]),
    ],
)
def test_without_one_clear_entry_the_refusal_says_what_was_expected_and_found(build_host, files, words):
    message = refusal(build_host, files)

    assert [each for each in words if each not in message] == []


def test_a_script_and_a_binary_run_without_their_run_bits(build_host):
    binary = build_host.cache.tree(built(build_host, {"MyBot.c": IDLE_C}).program.artifact, None) / "MyBot.bin"

    assert plays(build_host, {"MyBot": binary.read_bytes()}) == ""
    assert plays(build_host, {"run.sh": "#!/bin/sh\nexec ./engine\n", "engine": binary.read_bytes()}) == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("MyBot.py", f"# Zoë’s bot\n{IDLE_PYTHON}"),
        ("MyBot.c", f"/* Zoë’s bot */\n{IDLE_C}"),
        ("run.sh", f"#!/bin/sh\n# Zoë’s bot\n{IDLE_SHELL}"),
    ],
    ids=["python", "c", "shell"],
)
def test_text_as_windows_saves_it_runs(build_host, name, text, encoding):
    files = {name: text.replace("\n", "\r\n").encode(encoding)}

    assert plays(build_host, files) == ""
    assert built(build_host, files).repairs == [f"Converted to UTF-8 with Unix line ends: {name}."]


def test_data_files_are_untouched_and_found_from_the_working_folder(build_host):
    book = b"\xef\xbb\xbfcaf\xe9\r\n\0"

    assert plays(build_host, {"bot/MyBot.py": SHOWS_ITS_DATA, "bot/book.txt": book}) == f"{book}\n"


def test_big_data_files_and_crowded_folders_are_there_too(build_host):
    script = "import os, sys\nprint(os.path.getsize('model.bin'), len(os.listdir('book')), file=sys.stderr)\n"
    files = {"MyBot.py": script + IDLE_PYTHON, "model.bin": bytes(3_000_000), **{f"book/{n}": "x" for n in range(100)}}

    assert plays(build_host, files, scratch_mb=1) == "3000000 100\n"


def test_names_may_have_spaces_accents_and_the_look_of_options(build_host):
    files = {
        "mon bot/MyBot.c": f'#include "Détails\\Maths.h"\n{IDLE_C}\nint use(void) {{ return one(); }} // 行星',
        "mon bot/détails/maths.h": "int one(void);",
        "mon bot/-o $(x) é.c": "int one(void) { return 1; }",
    }

    assert plays(build_host, files) == ""
    assert plays(build_host, {"mon bot à moi.py": IDLE_PYTHON}) == ""


@pytest.mark.parametrize(
    "own",
    [
        {"MyBot.py": IDLE_PYTHON},
        {"MyBot.java": f"\ufeff// Zoë\r\n{IDLE_JAVA}"},
        {
            "MyBot.cc": f"int one();\nint unused = one();\n{IDLE_C}",
            "maths.c": "int one() { return 1; }",
            "OtherBot.cc": "int main() {}",
        },
    ],
    ids=["python", "java", "cpp"],
)
def test_what_the_starter_kit_left_behind_is_ignored(build_host, own):
    assert plays(build_host, KIT | own) == ""


def test_sources_that_only_look_like_leftovers_are_built_when_the_bot_needs_them(build_host):
    files = {
        "MyBot.c": f"int one(void), two(void);\nint three(void) {{ return one() + two(); }}\n{IDLE_C}",
        "HitTest.c": "int one(void) { return 1; }",
        "tools/maths.c": "int two(void) { return 2; }",
    }

    assert plays(build_host, files) == ""


def test_cpp_of_1998_builds_and_the_log_names_that_standard(build_host):
    files = {"MyBot.cc": f'void old() throw (int) {{ strlen(""); }}\n{IDLE_C}'}

    assert plays(build_host, files) == ""
    assert "built as C++98" in built(build_host, files).log


@pytest.mark.parametrize("text", ["print 'go'\n", "while raw_input():\n    print('go')\n", "import helper\n"])
def test_python_2_is_named_where_there_is_none(build_host, text):
    without = type(build_host)(build_host.host, build_host.cache, {"python": LANGUAGES["python"]})
    helper = "try:\n    pass\nexcept ValueError, error:\n    pass\n"

    assert "looks like Python 2, and there is no Python 2 here" in refusal(
        without, {"MyBot.py": text, "helper.py": helper}
    )


def test_an_ordinary_syntax_error_is_not_called_python_2(build_host):
    message = refusal(build_host, {"MyBot.py": "def broken(:\n"})

    assert "SyntaxError" in message
    assert "Python 2" not in message


def test_warnings_are_shown_and_the_build_succeeds(build_host):
    bot = built(build_host, {"MyBot.c": f"#warning mind the gap\n{IDLE_C}"})

    assert "mind the gap" in bot.warnings[0]


def test_a_compile_error_is_quoted_with_its_line(build_host):
    assert "MyBot.c:2:" in refusal(build_host, {"MyBot.c": "\nint main( {"}).splitlines()[0]


def test_a_crash_at_start_comes_with_the_command_runtime_status_and_log(build_host):
    files = {"MyBot.py": "import no_such_module\n"}

    program, report = built(build_host, files).program, seat(build_host, files)

    assert (program.command, program.runtime[:8]) == ("python3 -u ./MyBot.py", "Python 3")
    assert (report.fault, report.exit_status) == ("crash", 1)
    assert "No module named 'no_such_module'" in report.log


@pytest.mark.parametrize(
    ("script", "fault", "note"),
    [
        ("echo 'plan: attack'; echo go", "illegal", "last answer on standard output was 'plan: attack'"),
        ("printf '1 2 3\\ngo'", "timeout", "which began '1 2 3', 'go'"),
        ("true", "timeout", "needs to flush"),
    ],
)
def test_the_private_log_shows_what_a_faulty_bot_wrote_and_the_public_verdict_does_not(build_host, script, fault, note):
    report = seat(build_host, {"run.sh": f"{script}; sleep 30"}, turn_seconds=0.1)

    assert (report.fault, report.log_marks) == (fault, [(1, 0)])
    assert note in report.log
    assert "attack" not in report.detail


def test_replies_may_end_in_crlf(build_host):
    assert plays(build_host, {"MyBot.py": IDLE_PYTHON.replace('print("go"', 'print("go\\r"')}) == ""


def test_a_traceback_at_the_end_of_input_is_not_a_fault(build_host, tmp_path):
    files = {"MyBot.py": "while True:\n    if input() == 'go':\n        print('go')\n"}

    assert plays(build_host, files, learning=[tmp_path, None]).endswith("which is not a fault.]\n")


def test_what_a_bot_writes_beside_itself_is_gone_next_match(build_host):
    script = "echo line >> debug.txt; echo more >> shipped.txt; cat debug.txt shipped.txt >&2\n"
    files = {"run.sh": script + IDLE_SHELL, "shipped.txt": "first\n"}

    assert [plays(build_host, files) for _ in range(2)] == ["line\nfirst\nmore\n"] * 2
