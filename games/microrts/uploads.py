"""Bots that extend the engine's ai.core.AI, as jars or as source. Any other upload is an ordinary bot."""

import io
import posixpath
import re
import shlex
import zipfile
from collections.abc import Mapping
from pathlib import Path

from games.bundles import files_in
from games.interface import Launch, Submission
from games.runtimes.unpacking import DAMAGE

HERE = Path(__file__).parent
LAUNCHER_FOLDER = ".microrts"
ENGINE = '"$RINGSIDE_RUNTIME/microrts.jar"'
JAVA = "java -XX:+UseSerialGC -XX:-UsePerfData -Dfile.encoding=UTF-8 -Djava.awt.headless=true"
QUICK_START = "-XX:TieredStopAtLevel=1"
JAVAC = f"javac -J-XX:+UseSerialGC -J{QUICK_START} -encoding UTF-8 -proc:none -cp {ENGINE} -d .classes"
ENGINE_CLASS = re.compile(r"ai(\.\w+)*\.[A-Z]\w*")
SOURCE_USES_ENGINE = re.compile(rb"\b(?:rts\.units\.|ai\.core\.|ai\.abstraction\.)")
CLASS_USES_ENGINE = b"rts/units/UnitTypeTable"
OTHER_PROGRAM = re.compile(r"(?i)run\.sh|(mybot|main)\.(?!java$|jar$|class$)\w+")
LIBRARY = re.compile(r"(?i)(^|/)libs?/")
MAX_CLASS_BYTES = 64 * 1024
MAX_CLASSES = 20_000


def launch_for(submission: Submission) -> Launch | None:
    if not _is_for_the_engine(submission):
        return None
    files = dict(submission.files)
    jars = sorted(path for path in files if path.lower().endswith(".jar") and ":" not in path)
    # The engine comes first: many jars carry copies of its classes, from other versions.
    class_path = f"{ENGINE}:{shlex.quote(':'.join(['.classes', *(f'./{jar}' for jar in jars), '.']))}"
    own_jars = [jar for jar in jars if jar == submission.entry] or [jar for jar in jars if not LIBRARY.search(jar)]
    names = [posixpath.basename(name).partition(".")[0] for name in (*own_jars, submission.filename)]
    arguments = shlex.join([_named_class(submission), *names])
    for path, content in files_in([HERE / "shared", HERE / "launcher"]).items():
        files[f"{LAUNCHER_FOLDER}/{path}"] = content
    builder = f"{JAVA} {QUICK_START} -cp {class_path} ringside.Builder {arguments}"
    build = f"{JAVAC} {LAUNCHER_FOLDER}/ringside/*.java && {builder}"
    run = f'exec {JAVA} -Xmx{{heap_mb}}m -Xss8m -cp {class_path} ringside.Launcher "$@"'
    entry = f"{LAUNCHER_FOLDER}/ringside/Launcher.java"
    return Launch(files, "java", entry, build=build, run=["sh", "-c", run], uses_runtime=True, check=["--describe"])


def _named_class(submission: Submission) -> str:
    """The `entry` of bot.toml may be a class, its source file, or the jar in which to look."""
    entry = submission.entry or ""
    if entry.lower().endswith(".jar"):
        return ""
    return posixpath.basename(entry).removesuffix(".java")


def _is_for_the_engine(submission: Submission) -> bool:
    entry = submission.entry or ""
    if (submission.language or "java").lower() not in ("java", "jar"):
        return False
    if entry in submission.files and not entry.lower().endswith((".java", ".jar")):
        return False
    if not entry and any(map(OTHER_PROGRAM.fullmatch, submission.files)):
        return False
    return bool(ENGINE_CLASS.fullmatch(entry)) or _uses_engine(submission.files)


def _uses_engine(files: Mapping[str, bytes]) -> bool:
    for path, content in files.items():
        suffix = posixpath.splitext(path)[1].lower()
        if suffix == ".java" and SOURCE_USES_ENGINE.search(content):
            return True
        if suffix == ".class" and CLASS_USES_ENGINE in content:
            return True
    jars = [content for path, content in files.items() if path.lower().endswith(".jar")]
    return any(_jar_uses_engine(jar, MAX_CLASSES // len(jars)) for jar in jars)


def _jar_uses_engine(content: bytes, max_classes: int) -> bool:
    """This runs outside any sandbox, so it reads only so much."""
    if content.count(b"PK\x01\x02") > 10 * MAX_CLASSES:
        return False
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as jar:
            # zipfile cannot bound what other kinds of compression give, and Java does not read them.
            plain = [
                each for each in jar.infolist() if each.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            ]
            for member in [each for each in plain if each.filename.endswith(".class")][:max_classes]:
                with jar.open(member) as stream:
                    if CLASS_USES_ENGINE in stream.read(MAX_CLASS_BYTES):
                        return True
    except (*DAMAGE, OSError):
        return False
    return False
