"""Which file of a project is started. No toolchain is needed."""

import re
import struct
import tarfile
import zipfile
import zlib
from io import BytesIO
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.interface import InputError
from tests.workers.arena import LANGUAGES, special, tar_of, zip_of
from workers.building.archives import unpack
from workers.building.projects import tree
from workers.building.uploads import read_source
from workers.contract import Limits

JAVA_MAIN = "package org.bot; public class %s { public static void main(String[] a) {} }"
GO_MAIN = "package main\nfunc main() {}\n"
KOTLIN_MAIN = "package bot\nfun main() {}\n"
CSHARP_MAIN = "class %s { static async Task Main() {} }"
CARGO = '[package]\nname = "bot"\nversion = "0.1.0"\n'
CONSOLE = '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>%s</PropertyGroup>%s</Project>'
POM = '<?xml version="1.0" encoding="UTF-8"?>\n<project xmlns="http://maven.apache.org/POM/4.0.0">%s</project>'
TWO_CLASSES = {f"src/main/java/org/bot/{name}.java": JAVA_MAIN % name for name in ("App", "Tuner")}
WRAPPER_JAR = {"gradle/wrapper/gradle-wrapper.jar": zip_of({"Wrapper.class": ""})}


def source_of(files, filename="bot.zip"):
    return read_source(zip_of(files), filename, Limits(), LANGUAGES)


def refusal(files):
    with pytest.raises(InputError) as caught:
        source_of(files)
    return str(caught.value)


def dependency(name, scope="compile"):
    return f"<dependency><groupId>org</groupId><artifactId>{name}</artifactId><scope>{scope}</scope></dependency>"


PROJECTS = {
    "maven names the class in a property": (
        {"pom.xml": POM % "<properties><start>org.bot.Tuner</start></properties><mainClass>${start}</mainClass>"}
        | TWO_CLASSES,
        "src/main/java/org/bot/Tuner.java",
    ),
    "maven has its own source folder": (
        {"pom.xml": POM % "<build><sourceDirectory>${basedir}/code</sourceDirectory></build>"}
        | {"code/App.java": JAVA_MAIN % "App", "old/Old.java": JAVA_MAIN % "Old"},
        "code/App.java",
    ),
    "a Main.java with no main": (
        {
            "pom.xml": POM % "",
            "src/main/java/Main.java": "class Main {} // main",
            "src/main/java/App.java": JAVA_MAIN % "App",
        },
        "src/main/java/App.java",
    ),
    "gradle in Groovy": (
        {"build.gradle": "// mainClassName = 'org.bot.Tuner'\nmainClassName = 'org.bot.App'"} | TWO_CLASSES,
        "src/main/java/org/bot/App.java",
    ),
    "gradle in Kotlin, with its wrapper": (
        {
            "settings.gradle.kts": "",
            "app/build.gradle.kts": 'application { mainClass.set("bot.AppKt") }',
            "app/src/main/kotlin/App.kt": KOTLIN_MAIN,
            "app/src/main/kotlin/Tuner.kt": KOTLIN_MAIN,
            **WRAPPER_JAR,
        },
        "app/src/main/kotlin/App.kt",
    ),
    "cargo names the path": (
        {"Cargo.toml": CARGO + '[[bin]]\nname = "a"\npath = "src/agent.rs"', "src/agent.rs": "", "src/lib.rs": ""},
        "src/agent.rs",
    ),
    "cargo has a default, and a vendored main.rs": (
        {"Cargo.toml": CARGO + 'default-run = "b"', "src/bin/a.rs": "", "src/bin/b.rs": ""}
        | {"vendor/x/src/main.rs": "", "vendor/x/.cargo-checksum.json": "{}"},
        "src/bin/b.rs",
    ),
    "go has a main.go that is a library's": (
        {"go.mod": "module bot", "ai/main.go": "package ai", "cmd/bot/run.go": GO_MAIN},
        "cmd/bot/run.go",
    ),
    "npm start": (
        {"package.json": '{"main": "a.js", "scripts": {"start": "node -r ./a.js b.js"}}', "a.js": "", "b.js": ""},
        "b.js",
    ),
    "package.json names what tsc would make": (
        {"package.json": '{"main": "dist/app.js"}', "src/app.ts": "", "src/b.ts": "", ".eslintrc.js": ""},
        "src/app.ts",
    ),
    "a C# solution with tests and an install script": (
        {
            "Bot/Bot.csproj": CONSOLE % ("<StartupObject>My.Second</StartupObject>", ""),
            "Bot/A.cs": CSHARP_MAIN % "First",
            "Bot/B.cs": CSHARP_MAIN % "Second",
            "Checks/Checks.csproj": CONSOLE
            % ("", '<ItemGroup><PackageReference Include="Microsoft.NET.Test.Sdk"/></ItemGroup>'),
            "Checks/C.cs": CSHARP_MAIN % "Third",
            "install.sh": "dotnet restore",
        },
        "Bot/B.cs",
    ),
    "top-level statements": ({"a.csproj": CONSOLE % ("", ""), "Program.cs": "", "Brain.cs": ""}, "Program.cs"),
    "a script of pyproject.toml": (
        {"pyproject.toml": '[project.scripts]\nbot = "a.cli:go"', "src/a/cli.py": "", "src/a/__init__.py": ""},
        "src/a/cli.py",
    ),
    "a main.py that __main__.py calls": (
        {"a/main.py": "def main():\n    pass\n", "a/__main__.py": "from .main import main\nmain()"},
        "a/__main__.py",
    ),
    "the only source with a main": ({"a.cc": "int main() {}", "b.cc": "/*\nint main() {}\n*/"}, "a.cc"),
    "MyBot beside another project": ({"MyBot.rb": "", "package.json": "{}", "index.ts": ""}, "MyBot.rb"),
}


@pytest.mark.parametrize(("files", "entry"), PROJECTS.values(), ids=PROJECTS)
def test_the_entry_is_found_as_the_language_finds_it(files, entry):
    assert source_of(files).entry == entry


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pom.xml": POM % ""} | TWO_CLASSES, "More than one entry file.*App.java and .*Tuner.java"),
        ({"build.gradle": "", "src/A.java": "", "src/B.java": ""}, "none of its sources has a main method"),
        ({"build.gradle": "", "src/MyBot.groovy": ""} | WRAPPER_JAR, "src/MyBot.groovy is not source in any language"),
        ({"pom.xml": "<project>"} | TWO_CLASSES, "pom.xml is not valid XML.*line 1"),
        ({"pom.xml": '<!DOCTYPE a [<!ENTITY a "aa">]><a>&a;</a>'} | TWO_CLASSES, "declares XML entities"),
        ({"pom.xml": f'<a xmlns="{"a" * 999}"/>'} | TWO_CLASSES, "namespace of more than 200"),
        ({"pom.xml": " " * 300_000} | TWO_CLASSES, "pom.xml is larger than the limit of 256 kB"),
        ({"package.json": "[" * 100_000, "a.js": "", "b.js": ""}, "package.json is not valid JSON"),
        ({"Cargo.toml": "a." * 20 + "a = 1", "a.rs": "", "b.rs": ""}, "Cargo.toml has a key of more than 8"),
    ],
)
def test_a_project_without_one_clear_program_is_refused_with_the_cause(files, words):
    assert re.search(words, refusal(files))


def test_a_project_that_needs_a_file_and_a_folder_of_one_name_is_built_without_its_manifest():
    files = {"build.gradle": "", "MyBot.java": JAVA_MAIN % "MyBot", "lib": "notes", "libs/words.jar": ""}

    source = source_of(files)

    assert source.files.keys() == files.keys()
    assert "both a file and a folder called lib" in source.repairs[0]


def test_a_source_that_many_modules_claim_is_not_scanned_for_each(monkeypatch):
    module = POM % "<build><sourceDirectory>../common</sourceDirectory></build>"
    sources = {"common/App.java": JAVA_MAIN % "App", "common/Cell.java": "class Cell {}"}
    monkeypatch.setattr(tree, "_COMMENT_OR_STRING", scanner := Mock(wraps=tree._COMMENT_OR_STRING))

    source = source_of(sources | {f"module{number}/pom.xml": module for number in range(50)})

    assert source.entry == "common/App.java"
    assert scanner.sub.call_count < 10


def test_a_missing_package_is_found_only_on_the_last_line_of_a_log_of_any_size():
    sign = source_of({"MyBot.py": "", "requirements.txt": "numpy"}).project.needs.sign
    log = "ModuleNotFoundError: No module named 'numpy'" + " " * 4_000_000 + "\n"

    assert re.search(sign, log)
    assert not re.search(sign, log + "Going on without it.")


def test_a_broken_manifest_is_named_but_does_not_stop_a_bot_that_needs_none():
    source = source_of({"src/main.rs": "", "Cargo.toml": "[package"})

    assert source.entry == "src/main.rs"
    assert "Cargo.toml is not valid TOML" in source.repairs[0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('class Cell { String s = "void main( {"; } class Player { static void main(String[] a) {} }', "Player"),
        ("package a.b; class Out { static class In { static void main(String[] a) {} } }", "a.b.Out$In"),
        ("class Tuner { static void main(String[] a) {} } class bot { static void main(String[] a) {} }", None),
        ("class Base { static void main(String[] a) {} } class bot extends Base {}", None),
    ],
)
def test_java_starts_the_class_that_has_main_unless_the_files_own_class_can(text, name):
    assert source_of({"bot.java": text}).project.values.get("class") == name


@pytest.mark.parametrize(
    ("files", "entry", "run"),
    [
        ({"v2/src/main.py": "from src.brain import go", "v2/src/brain.py": ""}, "src/main.py", "-m src.main"),
        ({"a/__main__.py": "from . import brain", "a/brain.py": ""}, "a/__main__.py", "-m a"),
        ({"__main__.py": "from .brain import go", "brain.py": ""}, "bot/__main__.py", "-m bot"),
        ({"a/__main__.py": "import brain", "a/brain.py": ""}, "__main__.py", ""),
        ({"random/main.py": "import random", "random/__init__.py": ""}, "main.py", ""),
        ({"src/main.py": "import brain", "src/brain.py": "", "src/check.py": "import src.brain"}, "main.py", ""),
        ({"src/main.py": "try:\n  import src.a\nexcept ImportError:\n  import a", "src/a.py": ""}, "main.py", ""),
        ({"src/main.py": '"""\nimport src.a\n"""', "src/a.py": ""}, "main.py", ""),
    ],
)
def test_a_folder_is_no_wrapper_only_if_the_bot_is_sure_to_import_it(files, entry, run):
    source = source_of(files)

    assert (source.entry, " ".join(source.project.run[2:])) == (entry, run)


@pytest.mark.parametrize(
    ("files", "missing"),
    [
        (
            {
                "pom.xml": POM
                % f"<dependencies>{dependency('a')}{dependency('b')}{dependency('c', 'test')}</dependencies>",
                "lib/b-1.2.jar": "",
                "MyBot.java": JAVA_MAIN % "MyBot",
            },
            "org:a",
        ),
        (
            {
                "build.gradle": "implementation 'org:a:1'\napi group: 'org', name: 'b'\ntestImplementation 'org:c:1'",
                "MyBot.java": JAVA_MAIN % "MyBot",
            },
            "org:a and org:b",
        ),
        (
            {
                "Cargo.toml": CARGO + '[dependencies]\na = "1"\nb = "1"\nc.path = "c"\n[dev-dependencies]\nd = "1"',
                "c/Cargo.toml": '[dependencies]\nrenamed = { package = "e", version = "1" }',
                "vendor/b-1.0.0/.cargo-checksum.json": "{}",
                "src/main.rs": "",
            },
            "a and e",
        ),
        (
            {
                "go.mod": "module m\nrequire (\n\tx.org/a v1.0.0\n\tx.org/b v1.0.0 // indirect\n\tx.org/c v1.0.0\n)\n"
                "require x.org/d v0.1.0\nreplace x.org/c => ./c\n",
                "main.go": GO_MAIN,
            },
            "x.org/a and x.org/d",
        ),
        (
            {"package.json": '{"dependencies": {"a": "1", "@s/b": "1"}}', "node_modules/@s/b/i.js": "", "main.js": ""},
            "a",
        ),
        (
            {
                "a.csproj": CONSOLE
                % ("", '<ItemGroup><PackageReference Include="A"/><PackageReference Include="B"/></ItemGroup>'),
                "lib/B.dll": "",
                "Program.cs": "",
            },
            "A",
        ),
        ({"requirements.txt": "# x\r\na==1\r\nb[c] >= 2 ; os_name\r\n".encode("utf-16"), "main.py": ""}, "a and b[c]"),
        ({"requirements.txt": "a", "run.sh": "python3 a.py", "a.py": ""}, "a"),
        ({"pyproject.toml": '[project]\ndependencies = ["a>=1"]', "main.py": ""}, "a"),
    ],
)
def test_only_the_dependencies_that_the_bot_lacks_are_named(files, missing):
    assert source_of(files).project.needs.shown() == missing


def test_a_csproj_gives_its_sources_and_those_of_the_projects_that_it_refers_to():
    items = r'<ItemGroup><Compile Remove="Old\**"/><ProjectReference Include="..\Core\Core.csproj"/></ItemGroup>'
    old_style = r'<Project><ItemGroup><Compile Include="Maths\used.cs"/></ItemGroup></Project>'
    sources = ["Bot/Program.cs", "Bot/Ai/Brain.cs", "Core/Maths/Used.cs"]
    others = ["Bot/Old/Brain.cs", "Bot/obj/Debug/Made.cs", "Core/Unused.cs", "Other/A.cs"]
    files = {"Bot/Bot.csproj": CONSOLE % ("", items), "Core/Core.csproj": old_style}

    assert source_of(files | dict.fromkeys(sources + others, "")).project.sources == sources


# Files that release 0.1.0 paid no heed to. Each would start something else, or be refused, if it were read first.
NEWER = {
    "MyBot.ts": "",
    "Main.kt": KOTLIN_MAIN,
    "main.rb": b"\x81\r\n",
    "Main.hs": "",
    "Program.cs": CSHARP_MAIN % "Program",
    "app.csproj": CONSOLE % ("", ""),
    "index.ts": "",
    "package.json": '{"main": "index.ts"}',
    "pom.xml": "<project",
    "build.gradle": "mainClassName = 'bot.MainKt'",
    "Cargo.toml": CARGO,
    "go.mod": "module bot",
    "pyproject.toml": "[project",
    "requirements.txt": b"\x81",
}
BOTS = {"py": "print()", "java": "class A { static void main() {} }", "go": GO_MAIN, "js": "", "rs": "", "c": ""}


@settings(max_examples=150, derandomize=True)
@given(
    st.sampled_from(["MyBot", "main", "agent"]),
    st.sampled_from(list(BOTS)),
    st.sampled_from(["", "src/", "com/vendor/"]),
    st.sets(st.sampled_from(list(NEWER))),
)
def test_what_the_first_release_found_by_name_comes_first(stem, extension, folder, added):
    if stem == "agent":
        added -= {"MyBot.ts"}  # That release refused an upload whose MyBot it did not know.
    entry = f"{folder}{stem}.{extension}"

    source = source_of({entry: BOTS[extension], "book.dat": "", **{name: NEWER[name] for name in added}})

    assert source.entry == entry
    assert source.files.get("main.rb", NEWER["main.rb"]) == NEWER["main.rb"]


@pytest.mark.parametrize(
    ("script", "entry"),
    [
        ("#!/bin/sh\nexec ruby bot.rb\n# the end\n", "submit.sh"),
        ("cd $(dirname $0); ruby bot.rb", "submit.sh"),
        ("make && ./bot\n", "submit.sh"),
        ("ruby -c bot.rb\nzip bot.zip bot.rb\n", "bot.rb"),
        ("./gradlew build", "bot.rb"),
        ("", "bot.rb"),
    ],
)
def test_a_script_named_like_a_tool_is_still_the_entry_if_it_ends_by_starting_a_program(script, entry):
    assert source_of({"submit.sh": script, "bot.rb": ""}).entry == entry


def test_the_author_is_told_when_a_name_beat_the_projects_own_entry():
    source = source_of({"plot.py": "", "Main.kt": KOTLIN_MAIN})

    assert source.repairs == [
        'Took plot.py for the entry. To start Main.kt instead, name it in bot.toml: entry = "Main.kt"'
    ]


@pytest.mark.parametrize("folder", ["bot/env/", "bot/"])
def test_a_virtual_environment_is_dropped_whatever_it_links_to_and_holds(folder):
    environment = {"bin/python": special(tarfile.SYMTYPE, "/usr/bin/python3"), "lib64": special(tarfile.SYMTYPE, "lib")}
    environment |= {f"lib/python3.13/site-packages/pip/{number}.py": "" for number in range(20)} | {"pyvenv.cfg": ""}
    files = {folder + path: content for path, content in environment.items()} | {"bot/a.py": "", "bot/lib/book": ""}

    source = read_source(tar_of(files, "gz"), "bot.tgz", Limits(upload_files=10), LANGUAGES)

    assert sorted(source.files) == ["a.py", "lib/book"]
    assert source.repairs[0] == f"Dropped the virtual environment {folder}."


def test_a_virtual_environment_excuses_no_other_link():
    with pytest.raises(InputError, match="leaves its folder: key"):
        unpack(tar_of({"env/pyvenv.cfg": "", "key": special(tarfile.SYMTYPE, "/etc/x")}), "bot.tar", Limits())


@pytest.mark.parametrize(("text", "count"), [("", 1), ("sys.path.append('env/Lib/site-packages')", 3)])
def test_an_environment_without_links_stays_only_if_the_bot_reaches_into_it(text, count):
    source = source_of({"agent.py": text, "env/pyvenv.cfg": "", "env/Lib/site-packages/pip/main.py": ""})

    assert (source.entry, len(source.files)) == ("agent.py", count)


def zip_with_unicode_path(name, checked=b"???.txt"):
    member = zipfile.ZipInfo("???.txt")
    value = struct.pack("<BI", 1, zlib.crc32(checked)) + name.encode()
    member.extra = struct.pack("<HH4x", 0xCAFE, 4) + struct.pack("<HH", 0x7075, len(value)) + value
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(member, "")
    return packed.getvalue()


def test_a_zips_unicode_path_is_used_unless_it_is_stale_and_is_checked_like_any_name():
    assert list(unpack(zip_with_unicode_path("бот.txt"), "bot.zip", Limits()).files) == ["бот.txt"]
    assert list(unpack(zip_with_unicode_path("бот.txt", b"older"), "bot.zip", Limits()).files) == ["???.txt"]
    with pytest.raises(InputError, match="leaves its folder"):
        unpack(zip_with_unicode_path("../бот.txt"), "bot.zip", Limits())
