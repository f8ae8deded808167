"""Projects as their own tools lay them out, from the upload to a game. Each says a word that shows what was built."""

import json

import pytest

from games.interface import InputError
from tests.workers.arena import IDLE_C, IDLE_PYTHON, built, plays, zip_of
from workers.contract import features_needed

JAVA_LOOP = """public static void main(String[] arguments) throws Exception {
    System.err.println(%s);
    var in = new java.util.Scanner(System.in);
    while (in.hasNextLine()) if (in.nextLine().equals("go")) System.out.println("go");
}"""
NODE_LOOP = 'createInterface({ input: process.stdin }).on("line", line => line == "go" && console.log("go"))\n'
RUST_MAIN = """fn main() {
    eprintln!("{}", %s);
    for line in std::io::stdin().lines() { if line.unwrap() == "go" { println!("go") } }
}"""
GO_MAIN = """package main
import ("bufio"; "os"; "example.org/words")
func main() {
    println(words.First + word)
    for in := bufio.NewScanner(os.Stdin); in.Scan(); { if in.Text() == "go" { os.Stdout.WriteString("go\\n") } }
}"""
GO_MODULE = {
    "go.mod": "module example.org/bot\n\ngo 1.99.3\n\ntoolchain go1.99.4\n\nrequire example.org/words v1.0.0\n",
    "cmd/bot/play.go": GO_MAIN,
    "cmd/bot/release.go": '//go:build !debug\n\npackage main\nconst word = "release"',
    "cmd/bot/debug.go": '//go:build debug\n\npackage main\nconst word = "debug"',
}
GO_VENDOR = {
    "vendor/modules.txt": "# example.org/words v1.0.0\n## explicit; go 1.99.0\nexample.org/words\n",
    "vendor/example.org/words/words.go": 'package words\nconst First = "vendored "',
}
PLAY = f"import sys\ndef play():\n    print(open('book.txt').read(), file=sys.stderr)\n    exec({IDLE_PYTHON!r})\n"


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n{more}'


def pom(name, *dependencies):
    each = "<dependency><groupId>org</groupId><artifactId>%s</artifactId></dependency>"
    listed = "".join(each % dependency for dependency in dependencies)
    return f"<project><artifactId>{name}</artifactId><dependencies>{listed}</dependencies></project>"


def refusal(build_host, files):
    with pytest.raises(InputError) as caught:
        built(build_host, files)
    return str(caught.value).splitlines()[0]


def test_one_java_file_plays_whatever_its_class_is_called(build_host):
    files = {"starter.java": "class Cell {}\nclass Player {%s}" % (JAVA_LOOP % '"player"')}

    assert plays(build_host, files) == "player\n"


def test_maven_modules_play_with_their_resources_and_without_their_tests(build_host):
    word = """package core; public class Book { public static String word() throws Exception {
        return new String(Book.class.getResourceAsStream("/words/first.txt").readAllBytes()); } }"""
    files = {
        "pom.xml": "<project><modules><module>bot</module><module>core</module></modules></project>",
        "bot/pom.xml": pom("bot", "core"),
        "bot/src/main/java/org/tools/App.java": "package org.tools; class App {%s}" % (JAVA_LOOP % "core.Book.word()"),
        "bot/src/test/java/Main.java": "import org.junit.Test; class Main { static void main(String[] a) {} }",
        "core/pom.xml": pom("core"),
        "core/src/main/java/core/Book.java": word,
        "core/src/main/resources/words/first.txt": "resource",
    }

    assert plays(build_host, files) == "resource\n"


def test_a_java_dependency_is_refused_by_name_until_its_jar_is_bundled(build_host):
    library = {"MyBot.java": "import words.Word; class MyBot { Word word; }"}
    library["words/Word.java"] = 'package words; public class Word { public static String FIRST = "jar"; }'
    classes = build_host.cache.tree(built(build_host, library).program.artifact, None) / ".classes"
    jar = zip_of({"words/Word.class": (classes / "words/Word.class").read_bytes()})
    files = {
        "build.gradle": "dependencies { implementation 'org:words:1.0' }",
        "src/main/java/App.java": "class App {%s}" % (JAVA_LOOP % "words.Word.FIRST"),
    }

    assert (
        "build.gradle asks for org:words, and this site does not install packages. Put their jars in lib/."
        in refusal(build_host, files)
    )
    assert plays(build_host, files | {"libs/words-1.0.jar": jar}) == "jar\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a/__main__.py": "from .brain import play\nplay()", "a/brain.py": PLAY, "a/types.py": "1 / 0"},
        {"src/main.py": "import near\nfrom src.brain import play\nplay()", "src/brain.py": PLAY, "src/near.py": ""},
        {
            "pyproject.toml": '[project.scripts]\nbot = "a.cli:play"',
            "src/a/cli.py": "from a.brain import play",
            "src/a/brain.py": PLAY,
        },
    ],
    ids=["package", "src", "pyproject"],
)
def test_python_packages_play_from_the_top_of_the_upload(build_host, files):
    files = files | {"book.txt": "book"}
    program = built(build_host, files).program

    assert plays(build_host, files) == "book\n"
    # So a worker of release 0.1.0 can play it too.
    assert (program.launch["format"], sorted(program.launch)) == (1, ["format", "run", "values"])
    assert features_needed(program) == set()


def test_requirements_are_never_ignored_where_packages_are_off(build_host):
    files = {"requirements.txt": "no-such-thing==1.0\n", "MyBot.py": f"import no_such_thing\n{IDLE_PYTHON}"}
    said = "requirements.txt asks for no-such-thing, and installing packages is turned off."
    bundled = files | {"no_such_thing/__init__.py": ""}

    lacking = built(build_host, files).repairs
    assert said in lacking[0]
    assert "Besides the standard library, the site offers" in lacking[0]
    assert lacking[1] == "It does not start: ModuleNotFoundError: No module named 'no_such_thing'"
    assert built(build_host, bundled).repairs == lacking[:1]
    assert plays(build_host, bundled) == ""


def test_javascript_may_import_and_a_package_is_refused_by_name_until_it_is_bundled(build_host):
    manifest = {"type": "commonjs", "main": "src/app.js", "dependencies": {"words": "1"}}
    files = {
        "package.json": json.dumps(manifest),
        "src/app.js": f'import {{ createInterface }} from "readline"\nimport "./say.js"\n{NODE_LOOP}',
        "src/say.js": 'import word from "words"\nconsole.error(word)',
    }

    assert "package.json asks for words" in refusal(build_host, files)
    assert plays(build_host, files | {"node_modules/words/index.js": 'module.exports = "bundled"'}) == "bundled\n"


def test_headers_are_found_in_any_folder_and_older_versions_are_left_out(build_host):
    version = {
        "MyBot.c": f'#include "sum.h"\n#include <math.h>\nint use(void) {{ return sum(); }}\n{IDLE_C}',
        "kit/sum.h": "int sum(void);",
        "kit/math.h": "#error not the system's",
        "kit/sum.c": "int sum(void) { return 1; }",
    }
    files = {f"{folder}/{path}": text for folder in ("v1", "v2") for path, text in version.items()}

    assert plays(build_host, files | {"bot.toml": 'entry = "v2/MyBot.c"', "v1/kit/sum.h": "#error old"}) == ""


def test_a_missing_library_is_named_though_the_first_try_only_failed_to_link(build_host):
    files = {"MyBot.c": "int think(void);\nint main(void) { return think(); }", "ai/think.c": "#include <tensors.h>"}

    assert "tensors.h: No such file" in refusal(build_host, files)


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ('(error "The book is missing.")', "The book is missing."),
        ("(defun main () (nowhere:go))", "Package NOWHERE does not exist"),
    ],
)
def test_a_failed_lisp_build_is_headed_by_its_fatal_error(build_host, text, headline):
    message = refusal(build_host, {"MyBot.lisp": f'(format t "caught ERROR: only a warning~%")\n{text}'})

    assert headline in message
    assert "only a warning" not in message


@pytest.mark.heavy
def test_a_cargo_workspace_plays_with_its_library_and_vendored_crates(host_with):
    build_host = host_with("rust")
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["bot", "referee"]\nresolver = "2"',
        "referee/Cargo.toml": crate("referee", '[dependencies]\nclap = "4"'),
        "referee/src/lib.rs": "",
        "bot/Cargo.toml": crate("my-bot", '[dependencies]\nwords = "1"\n[dev-dependencies]\ncriterion = "0.5"'),
        "bot/src/lib.rs": "pub use words::FIRST;",
        "bot/src/main.rs": RUST_MAIN % "my_bot::FIRST",
    }
    vendor = {
        "vendor/words/Cargo.toml": crate("words"),
        "vendor/words/src/lib.rs": 'pub const FIRST: &str = "vendored";\r\n',
        "vendor/words/.cargo-checksum.json": json.dumps({"files": {"src/lib.rs": "0" * 64}, "package": "0" * 64}),
    }

    assert "bot/Cargo.toml asks for words, and this site does not install packages. Run `cargo vendor`" in refusal(
        build_host, files
    )
    assert plays(build_host, files | vendor) == "vendored\n"


def test_a_crate_that_the_bot_does_not_use_does_not_stop_it(build_host):
    files = {"Cargo.toml": crate("bot", '[dependencies]\nrand = "0.8"'), "src/main.rs": RUST_MAIN % '"alone"'}

    assert plays(build_host, files) == "alone\n"
    assert "It was built without rand" in built(build_host, files).repairs[0]


def test_a_go_module_plays_on_an_older_go_with_its_tags_and_vendored_modules(build_host):
    assert "go.mod asks for example.org/words" in refusal(build_host, GO_MODULE)
    assert plays(build_host, GO_MODULE | GO_VENDOR) == "vendored release\n"


@pytest.mark.heavy
def test_a_gradle_project_plays_with_kotlin_java_and_resources(host_with):
    files = {
        "build.gradle.kts": 'application { mainClass = "bot.AppKt" }',
        "src/main/kotlin/App.kt": """package bot
            fun main() {
                System.err.println(Book.word())
                generateSequence(::readLine).filter { it == "go" }.forEach(::println)
            }""",
        "src/main/kotlin/Tuner.kt": "package tuning\nfun main() {}",
        "src/main/java/bot/Book.java": """package bot;
            public class Book { public static String word() throws Exception {
            return new String(Book.class.getResourceAsStream("/word.txt").readAllBytes()); } }""",
        "src/main/resources/word.txt": "resource",
        "src/test/kotlin/Checks.kt": "import kotlin.test.Nothing",
    }

    assert plays(host_with("kotlin"), files) == "resource\n"


@pytest.mark.heavy
def test_a_dotnet_solution_plays_with_top_level_statements_and_a_second_project(host_with):
    files = {
        "Bot/Bot.csproj": """<Project Sdk="Microsoft.NET.Sdk">
            <PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
            <ItemGroup><ProjectReference Include="../Core/Core.csproj" /><Using Include="Core" /></ItemGroup>
            </Project>""",
        "Bot/Program.cs": """Console.Error.WriteLine(Book.Word);
            while (Console.ReadLine() is {} line) if (line == "go") Console.WriteLine("go");""",
        "Bot/obj/Debug/Stale.cs": "not C#",
        "Core/Core.csproj": '<Project Sdk="Microsoft.NET.Sdk" />',
        "Core/Book.cs": 'namespace Core; public static class Book { public const string Word = "core"; }',
    }

    assert plays(host_with("csharp"), files) == "core\n"


@pytest.mark.heavy
def test_a_typescript_package_plays_from_the_source_of_its_main_file(host_with):
    files = {
        "package.json": '{"type": "module", "main": "dist/app.js", "dependencies": {"words": "1"}}',
        "src/app.ts": f'import {{ createInterface }} from "node:readline"\nimport "./say.js"\n{NODE_LOOP}',
        "src/say.ts": 'import word from "words"\nconsole.error(word as string)',
        "node_modules/words/index.js": 'module.exports = "bundled"',
        "eslint.config.js": "",
    }

    assert plays(host_with("typescript"), files) == "bundled\n"
