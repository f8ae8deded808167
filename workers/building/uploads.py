"""From an upload's bytes to a tidy source tree with a known entry file and language."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

from games.errors import InputError
from games.interface import Launch, Launcher, Submission
from workers.building.archives import folders_of, unpack
from workers.building.entries import Settings, choose_entry, read_settings
from workers.building.languages import Language
from workers.building.projects.finding import cannot_be_a_bot, project_of
from workers.building.projects.project import Project
from workers.building.projects.python import imported_folder
from workers.building.projects.tree import Tree, is_leftover
from workers.building.repairs import (
    INCLUDE,
    clean_text,
    drop_txt,
    extension_of,
    lower_extensions,
    match_includes,
    name_after_class,
    unwrapped,
    without_environments,
    without_reserved,
)
from workers.contract import Limits


class Reach(IntEnum):
    """Which sources are compiled with the entry. Each is tried if the one before left a name undefined."""

    FOLDER = auto()
    ALL_FOLDERS = auto()
    LEFTOVERS_TOO = auto()


@dataclass(frozen=True)
class Source:
    files: Mapping[str, bytes]
    entry: str
    language: str
    settings: Settings
    repairs: list[str]
    project: Project = field(default_factory=Project)
    launch: Launch | None = None
    """Set if its game's launcher starts it."""


def read_source(
    content: bytes, filename: str, limits: Limits, languages: Mapping[str, Language], launcher: Launcher | None = None
) -> Source:
    """Raises InputError."""
    unpacked = unpack(content, filename, limits)
    unwrapping = unwrapped(unpacked.files)
    source = _launched(launcher, unwrapping.files, filename, languages) if launcher else None
    source = source or _with_entry(unwrapping.files, filename, languages)
    kept = ""
    has_own_commands = bool(source.settings.build or source.settings.run or source.launch)
    if source.language == "python" and not has_own_commands:
        kept = imported_folder(Tree(source.files, languages), source.entry, unwrapping.folder, filename)
        files = {kept + path: data for path, data in source.files.items()}
        source = replace(source, files=files, entry=kept + source.entry)
    repairs = [*unpacked.repairs, *unwrapping.repairs(kept), *source.repairs]
    try:
        project = project_of(Tree(source.files, languages), source.entry, source.language)
        _refuse_clashes({**source.files, **project.files})
    except InputError as error:
        project = Project()
        repairs.append(f"Went on without a manifest. {error}")
    if has_own_commands:
        project = Project(needs=project.needs)
    return replace(source, files={**source.files, **project.files}, repairs=repairs, project=project)


def _launched(
    launcher: Launcher, unpacked: Mapping[str, bytes], filename: str, languages: Mapping[str, Language]
) -> Source | None:
    repairs: list[str] = []
    files = without_environments(without_reserved(unpacked, repairs), repairs)
    drop_txt(files, languages, repairs)
    clean_text(files, languages, repairs)
    settings = read_settings(files)
    launch = launcher(Submission(files, filename, settings.entry, settings.language))
    if launch is None:
        return None
    files = without_reserved(launch.files, repairs)
    _refuse_clashes(files)
    if settings.build or settings.run:
        repairs.append("This game starts the bot itself, so `build` and `run` in bot.toml are not used.")
    settings = settings.model_copy(update={"build": launch.build, "run": None})
    rest = replace(launch, files={})
    return Source(files, launch.entry, launch.language, settings, [*repairs, *launch.notes], launch=rest)


def _refuse_clashes(files: dict[str, bytes]) -> None:
    """No sandbox could be filled with them, and that would count as a failure of the worker."""
    if clashes := folders_of(files) & files.keys():
        raise InputError(f"The project would need both a file and a folder called {min(clashes)}.")


def _with_entry(files: Mapping[str, bytes], filename: str, languages: Mapping[str, Language]) -> Source:
    """Release 0.1.0 went by names alone, and knew fewer languages. What it found stands, if that can be a bot."""
    first = {slug: language for slug, language in languages.items() if not language.secondary}
    try:
        by_name = _tidied(files, filename, first, read_projects=False)
    except InputError:
        return _tidied(files, filename, languages, read_projects=True)
    is_chosen = bool(by_name.settings.entry or by_name.settings.build or not by_name.entry)
    if not is_chosen and cannot_be_a_bot(Tree(by_name.files, first), by_name.entry, by_name.language):
        try:
            return _tidied(files, filename, languages, read_projects=True)
        except InputError:
            # A bot may be called install.sh, but Gradle's own jar is never one.
            if by_name.language in ("jar", "java", "go"):
                raise
    elif not is_chosen and not re.match(r"(?i)mybot\b|run\.sh", posixpath.basename(by_name.entry)):
        with suppress(InputError):
            other = _tidied(files, filename, languages, read_projects=True)
            if other.entry != by_name.entry:
                advice = f'To start {other.entry} instead, name it in bot.toml: entry = "{other.entry}"'
                by_name.repairs.append(f"Took {by_name.entry} for the entry. {advice}")
    return by_name


def _tidied(
    unpacked: Mapping[str, bytes], filename: str, languages: Mapping[str, Language], read_projects: bool
) -> Source:
    repairs: list[str] = []
    files = without_environments(without_reserved(unpacked, repairs), repairs)
    drop_txt(files, languages, repairs)
    clean_text(files, languages, repairs)
    settings = read_settings(files)
    entry, slug = choose_entry(Tree(files, languages), filename, settings, read_projects)
    entry = lower_extensions(files, entry, languages[slug], repairs)
    match_includes(files, languages[slug], repairs)
    entry = name_after_class(files, entry, languages[slug], repairs)
    return Source(files, entry, slug, settings, repairs)


def sources_of(source: Source, language: Language, reach: Reach) -> list[str]:
    """What to compile: the entry, then its companions. Other programs are left out."""
    folder = posixpath.dirname(source.entry)
    texts = {
        path: data.decode(errors="replace")
        for path, data in sorted(source.files.items())
        if extension_of(path) in language.extensions + language.also_compiles
    }
    included = {posixpath.basename(name) for text in texts.values() for name in re.findall(INCLUDE, text)}
    # A MyBot.cc with no main of its own relies on another file's.
    main = language.main if language.main and language.main.search(texts.get(source.entry, "")) else None
    # A folder with an entry of the same name holds another version of the bot.
    name = posixpath.basename(source.entry)
    copies = (path.removesuffix(name) for path in texts if posixpath.basename(path) == name)
    versions = tuple(other for other in copies if not source.entry.startswith(other))
    companions = [
        path
        for path, text in texts.items()
        if path != source.entry
        and (reach > Reach.FOLDER or posixpath.dirname(path) == folder)
        and (reach is Reach.LEFTOVERS_TOO or not is_leftover(path.removeprefix(folder + "/")))
        and (reach is Reach.LEFTOVERS_TOO or not path.startswith(versions))
        and posixpath.basename(path) not in included
        and not (main and main.search(text))
    ]
    return [f"./{path}" for path in (source.entry, *companions)]
