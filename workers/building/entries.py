"""Which of an upload's files is the bot, and in what language."""

import posixpath
import re
from collections.abc import Mapping

from pydantic import ValidationError

from games.errors import InputError
from games.matches.parameters import Parameters
from games.plurals import listed
from games.toml import read_toml
from games.validation import describe
from workers.building.languages import Language
from workers.building.projects.finding import cannot_be_a_bot, declared_entries, is_tooling
from workers.building.projects.tree import Tree, is_leftover
from workers.building.repairs import SETTINGS, extension_of

NOT_SOURCE = {"txt", "md", "log", "json", "csv", "dat", "toml", "ini", "cfg", "h", "hpp", "o"}
PROJECT_FILES = {"sln", "csproj", "iml", "cabal", "vcxproj", "zip"}
READY_TO_RUN = ("binary", "jar", "shell")
CUSTOMARY = ("Program.cs", "index.js", "index.mjs", "index.ts")
ELF = b"\x7fELF"
MISTAKES = (
    (re.compile(rb"MZ.{0,60}\0", re.DOTALL), "is a Windows program. Bots run on Linux, so send its source"),
    (re.compile(rb"\xcf\xfa\xed\xfe"), "is a macOS program. Bots run on Linux, so send its source"),
    (re.compile(rb"\xca\xfe\xba\xbe"), "is already compiled. Send its source"),
    (re.compile(rb'\{\s*"cells":'), "is a notebook. Export it as MyBot.py"),
)
"""How files start that are sent in place of a bot."""


class Settings(Parameters):
    """bot.toml"""

    entry: str | None = None
    language: str | None = None
    build: str | None = None
    run: str | None = None
    """Shell commands, in place of the language's own."""

    @property
    def parameters(self) -> Parameters:
        return Parameters(args=self.args, environment=self.environment, options=self.options)


def read_settings(files: Mapping[str, bytes]) -> Settings:
    text = next((data for path, data in files.items() if path.lower() == SETTINGS), b"")
    try:
        settings = Settings.model_validate(read_toml(text, SETTINGS))
    except ValidationError as error:
        keys = listed(sorted(Settings.model_fields), most=10)
        raise InputError(f"{SETTINGS}: {describe(error)} Its settings are {keys}.") from None
    commands = (settings.build or "", settings.run or "")
    if any("\0" in command or len(command) > 10_000 for command in commands):
        raise InputError(f"{SETTINGS}: a command must be plain text of at most 10,000 characters.")
    return settings


def _language_of(path: str, data: bytes, languages: Mapping[str, Language]) -> str | None:
    if data.startswith(ELF):
        return "binary" if "binary" in languages and extension_of(path) not in ("o", "so") else None
    return next((slug for slug, language in languages.items() if extension_of(path) in language.extensions), None)


def choose_entry(tree: Tree, filename: str, settings: Settings, read_projects: bool) -> tuple[str, str]:
    """The entry and its language. Without `read_projects`, only the names of files count. Raises InputError."""
    files = tree.files
    languages = tree.languages
    wanted = None
    if settings.language is not None:
        names = {name.lower(): slug for slug, each in languages.items() for name in (each.title, slug)}
        if not (wanted := names.get(settings.language.strip().lower())):
            known = ", ".join(languages)
            raise InputError(f"{SETTINGS} asks for the language {settings.language!r}. The languages are: {known}.")
    programs = {path: slug for path, data in sorted(files.items()) if (slug := _language_of(path, data, languages))}
    if settings.entry is not None:
        named = posixpath.normpath(settings.entry.replace("\\", "/"))
        in_any_case = (path for path in files if path.lower() == named.lower())
        entry = named if named in files else next(in_any_case, None)
        if entry is None:
            raise InputError(f"{SETTINGS} names the entry {named!r}, but {filename} holds {listed(sorted(files))}.")
        if not (slug := wanted or programs.get(entry)):
            raise InputError(f'The language of {entry} is not known. Name it in {SETTINGS}: language = "python"')
        return entry, slug
    if settings.run is not None and wanted:
        return "", wanted
    if settings.run is not None and "shell" in languages:
        return "", "shell"
    if read_projects:
        programs = {path: slug for path, slug in programs.items() if not is_tooling(tree, path)}
    if wanted:
        extensions = languages[wanted].extensions
        # Two languages may share an extension, as Python 2 and 3 do.
        fitting = [path for path, slug in programs.items() if slug == wanted or extension_of(path) in extensions]
        programs = dict.fromkeys(fitting or programs, wanted)
    entries = _project_entries(tree, programs) if read_projects else _entries(files, programs, languages)
    if not programs:
        scripts = [path for path, data in files.items() if _has_entry_name(path) and data.startswith(b"#!")]
        if len(scripts) == 1 and not extension_of(scripts[0]) and "shell" in languages:
            return scripts[0], wanted or "shell"
        _refuse_mistakes(files, filename)
    bot_name = r"(?i)(.*/)?mybot\.\w+" if read_projects and not entries else r"(?i)mybot\.\w+"
    strangers = [path for path in files if re.fullmatch(bot_name, path) and extension_of(path) not in NOT_SOURCE]
    if read_projects:
        strangers = [path for path in strangers if extension_of(path) not in PROJECT_FILES]
    if strangers and not any(map(_has_entry_name, entries)) and not programs.keys() & strangers:
        titles = listed([each.title for each in languages.values()], most=40)
        raise InputError(f"{strangers[0]} is not source in any language here. The languages are {titles}.")
    if len(entries) == 1:
        return entries[0], programs[entries[0]]
    looks_for = "Ringside looks for MyBot.*, main.* or run.sh, and found"
    if entries:
        raise InputError(
            f"More than one entry file in {filename}. {looks_for} {listed(entries)}. "
            f'Remove all but one, or name it in {SETTINGS}: entry = "{entries[0]}"'
        )
    found = sorted(programs or files, key=lambda path: (is_leftover(path), path.count("/"), path))
    if programs:
        advice = f'Rename one, or name it in {SETTINGS}: entry = "{found[0]}"'
    else:
        advice = f"The languages here are {listed([each.title for each in languages.values()], most=40)}."
    raise InputError(f"No entry file in {filename}. {looks_for} {listed(found)}. {advice}")


def _refuse_mistakes(files: Mapping[str, bytes], filename: str) -> None:
    for path in sorted(files, key=lambda path: (not _has_entry_name(path), path)):
        if len(files) == 1 and re.search(r"(?i)\.(zip|tar|tgz|tar\.\w+|rar|7z)$", path):
            raise InputError(f"{filename} holds only another archive, {path}. Send the bot's own files, packed once.")
        for start, advice in MISTAKES:
            if (len(files) == 1 or _has_entry_name(path)) and start.match(files[path]):
                raise InputError(f"{path} {advice}.")


def _has_entry_name(path: str) -> bool:
    return bool(re.fullmatch(r"(?i)(mybot|main)(\.[^.]+)?|run\.sh", posixpath.basename(path)))


def _entries(files: Mapping[str, bytes], programs: Mapping[str, str], languages: Mapping[str, Language]) -> list[str]:
    own = [path for path in programs if not is_leftover(path)]
    named = [path for path in own if _has_entry_name(path)]
    if not named:
        sources = [path for path in own if programs[path] not in READY_TO_RUN]
        return next((group for group in (sources, own, list(programs)) if len(group) == 1), [])
    depth = min(path.count("/") for path in named)
    entries = [path for path in named if path.count("/") == depth]

    def is_side_product(path: str) -> bool:
        """Built from the entry, or a script that starts a whole game, or a source with no main of its own."""
        main = languages[programs[path]].main
        if programs[path] == "shell":
            return b"PlayGame" in files[path] or b"ringside play" in files[path]
        if main and sum(programs[other] == programs[path] for other in entries) > 1:
            return not main.search(files[path].decode(errors="replace"))
        return programs[path] in ("binary", "jar")

    entries = [path for path in entries if not is_side_product(path)] or entries
    # A run.sh that names the others is how they are started.
    for script in (path for path in entries if posixpath.basename(path).lower() == "run.sh"):
        if all(posixpath.basename(path).encode() in files[script] for path in entries if path != script):
            return [script]
    return [path for path in entries if path.startswith("src/")] or entries


def _project_entries(tree: Tree, programs: Mapping[str, str]) -> list[str]:
    """MyBot.* or run.sh; else what a manifest declares; else main.*; else what the language itself would start."""
    named = [path for path in _entries(tree.files, programs, tree.languages) if _has_entry_name(path)]
    if len(named) == 1 or all(posixpath.basename(path).lower().startswith("main") for path in named):
        able = {path: slug for path, slug in programs.items() if not cannot_be_a_bot(tree, path, slug)}
        named = [path for path in _entries(tree.files, able, tree.languages) if _has_entry_name(path)]
    if len(named) == 1 and not posixpath.basename(named[0]).lower().startswith("main"):
        return named
    sources = [path for path in programs if not is_leftover(path) and programs[path] not in READY_TO_RUN]
    try:
        declared = [path for path in declared_entries(tree, named) if path in programs]
    except InputError:
        if named:
            return named
        raise
    if declared or named:
        return declared or named
    started = [path for path in sources if posixpath.basename(path) == "__main__.py" or tree.has_main(path)]
    started = started or [path for path in sources if posixpath.basename(path) in CUSTOMARY]
    depth = min((path.count("/") for path in started), default=0)
    return [path for path in started if path.count("/") == depth] or _entries(tree.files, programs, tree.languages)
