"""What one machine builds and plays with: its sandbox, its cache and its tested toolchains."""

import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from games.runtimes.store import Runtime
from workers.building.compiling import BuildFailed, compile_source, values_of
from workers.building.languages import Language, expand, load_languages, memory_values
from workers.building.packages.sources import PackageSource
from workers.building.runtimes import installed_runtimes, scripts_in
from workers.building.toolchains import MissingToolchain, ToolMounts, combined, mounts_for, runtime_mounts
from workers.building.uploads import Settings, Source
from workers.cache import Cache
from workers.contract import Limits, Program
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.cores import core_count
from workers.sandbox.host import Host
from workers.sandbox.spec import Spec

SELF_TEST_SECONDS = 60
SELF_TEST_BUILD_SECONDS = 180
LISTING_BYTES = 65536


def user_cache() -> Cache:
    try:
        cache = Cache(platformdirs.user_cache_path("ringside") / "bots")
    except OSError:
        # A service's user often has no home folder.
        return Cache(Path(tempfile.mkdtemp(prefix="ringside-cache-")))
    cache.prune_daily()
    return cache


@dataclass(frozen=True)
class Toolchain:
    language: Language
    tool_mounts: ToolMounts
    version: str
    runtimes: tuple[str, ...] = ()
    """The ids of the runtimes that a worker must have in order to play what this builds."""


@dataclass(frozen=True)
class BuildHost:
    host: Host
    cache: Cache
    languages: Mapping[str, Language] = field(default_factory=load_languages)
    passes: Cache | None = None
    """Where passed self-tests are remembered, if not in `cache`."""
    runtimes: Sequence[Runtime] = field(default_factory=installed_runtimes)
    """Of two with one name, the first is preferred."""
    packages: PackageSource | None = None
    """Without it, no requirements.txt is installed."""
    game_runtime: str | None = None
    """The id of the runtime that a stage has pinned. It stands in for any other of its name."""
    _known: dict[tuple[str, tuple[Runtime, ...]], Toolchain | str] = field(default_factory=dict)

    def toolchain(self, slug: str) -> Toolchain:
        """What builds this language: its runtime, or else the system's tools. Raises MissingToolchain."""
        return self._first_working(slug, self._choices(slug))

    def toolchain_to_build(self, source: Source) -> Toolchain:
        """As `toolchain`. A bot that may use any tools gets only the runtimes that its scripts call, so that it can
        play on a worker without the others."""
        slug = source.language
        if not (slug in self.languages and self.languages[slug].uses_every_toolchain and self.runtimes):
            return self.toolchain(slug)
        scripts = scripts_in(source.files)
        called: set[str] = set()
        for other, language in self.languages.items():
            if language.called_by and language.called_by.search(scripts):
                with suppress(MissingToolchain):
                    called.update(self.toolchain(other).runtimes)
        return self._first_working(slug, [tuple(runtime for runtime in self.runtimes if runtime.id in called)])

    def toolchain_for(self, program: Program) -> Toolchain:
        """What plays this build: the kind of tools that made it, whatever has been installed since."""
        slug = program.language
        if program.runtimes == [_system_id(slug)]:
            return self._first_working(slug, [()])
        if not program.runtimes:
            return self._first_working(slug, sorted(self._choices(slug), key=bool))
        by_id = {runtime.id: runtime for runtime in self.runtimes}
        if missing := [name for name in program.runtimes if name not in by_id]:
            raise MissingToolchain(f"the runtime {missing[0]} is not installed")
        return self._first_working(slug, [tuple(by_id[name] for name in program.runtimes)])

    def survey(self) -> dict[str, Toolchain | str]:
        """Every language's toolchain, or what is wrong with it."""

        def look(slug: str) -> Toolchain | str:
            try:
                return self.toolchain(slug)
            except MissingToolchain as missing:
                return str(missing)

        with ThreadPoolExecutor(min(4, core_count())) as pool:
            return dict(zip(self.languages, pool.map(look, self.languages), strict=True))

    def survey_runtimes(self) -> dict[str, Toolchain | str]:
        """By id, every runtime that a build can name and this host has: its toolchain, or what is wrong with it."""
        found: dict[str, Toolchain | str] = {}
        for slug, language in self.languages.items():
            for runtime in self._runtimes_of(language):
                if not isinstance(found.get(runtime.id), Toolchain):
                    found[runtime.id] = self._outcome(slug, (runtime,))
            if _has_two_implementations(language) and isinstance(system := self._outcome(slug, ()), Toolchain):
                found[_system_id(slug)] = system
        return found

    def libraries(self, toolchain: Toolchain) -> list[str]:
        """What its bots can use besides the standard library, by name."""
        names = {path.name for folder in toolchain.language.libraries for path in folder.glob("[!._]*")}
        if command := toolchain.language.list_libraries:
            with suppress(MissingToolchain):
                names = set(self._output(command, toolchain.tool_mounts, {}, LISTING_BYTES).splitlines())
        return sorted(filter(None, names), key=str.lower)

    def titles_at_hand(self) -> list[str]:
        """Of the languages whose tools are here. It does not wait for their self-tests."""
        titles = []
        for slug, language in self.languages.items():
            with suppress(MissingToolchain):
                if self._runtimes_of(language) or mounts_for(slug, language, self.host.means is not None):
                    titles.append(language.title)
        return titles

    def _runtimes_of(self, language: Language) -> list[Runtime]:
        return [runtime for runtime in self.runtimes if runtime.name == language.runtime]

    def _choices(self, slug: str) -> list[tuple[Runtime, ...]]:
        """The sets of runtimes to try, best first. The empty one means the system's tools."""
        if slug not in self.languages:
            return [()]
        return [*((runtime,) for runtime in self._runtimes_of(self.languages[slug])), ()]

    def _first_working(self, slug: str, choices: Sequence[tuple[Runtime, ...]]) -> Toolchain:
        problems = []
        for runtimes in choices:
            if isinstance(outcome := self._outcome(slug, runtimes), Toolchain):
                return outcome
            problems.append(outcome)
        raise MissingToolchain(problems[0])

    def _outcome(self, slug: str, runtimes: tuple[Runtime, ...]) -> Toolchain | str:
        """A language is tested when first wanted, and again when its tools change."""
        if (slug, runtimes) not in self._known:
            try:
                self._known[slug, runtimes] = self._tested(slug, runtimes)
            except MissingToolchain as missing:
                self._known[slug, runtimes] = str(missing)
        return self._known[slug, runtimes]

    def _tool_mounts(self, slug: str, runtimes: Sequence[Runtime]) -> ToolMounts:
        sandboxed = self.host.means is not None
        everything = self.languages[slug].uses_every_toolchain
        parts = []
        if everything or not runtimes:
            parts.append(mounts_for(slug, self.languages[slug], sandboxed))
        if everything:
            for other, language in self.languages.items():
                with suppress(MissingToolchain):
                    parts.append(mounts_for(other, language, sandboxed))
        # Later parts come earlier on the PATH.
        for other in self.languages if everything else [slug]:
            for runtime in sorted(runtimes, key=lambda runtime: runtime.id):
                if runtime.name == self.languages[other].runtime:
                    parts.append(runtime_mounts(other, self.languages[other].in_runtime(), runtime, sandboxed))
        return combined(parts)

    def _tested(self, slug: str, runtimes: Sequence[Runtime]) -> Toolchain:
        if slug not in self.languages:
            raise MissingToolchain(f"no language called {slug} is configured")
        language = self.languages[slug].in_runtime() if runtimes else self.languages[slug]
        needs = tuple(sorted(runtime.id for runtime in runtimes))
        if not runtimes and _has_two_implementations(language):
            needs = (_system_id(slug),)
        tool_mounts = self._tool_mounts(slug, runtimes)
        passes = self.passes or self.cache
        key = f"self-test {language.model_dump_json()} {tool_mounts} {self.host.isolation}"
        if version := passes.recall(key):
            return Toolchain(language, tool_mounts, version.decode(), needs)
        said = self._output(language.version, tool_mounts, {})
        named = language.version_pattern.search(said)
        if test := language.self_test:
            source = Source({test.file: test.text.encode()}, test.file, slug, Settings(), [])
            limits = Limits(build_seconds=SELF_TEST_BUILD_SECONDS)
            try:
                files = compile_source(source, language, tool_mounts, self.host, limits, CappedLog(4096)).files
            except BuildFailed as failure:
                raise MissingToolchain(f"its self-test does not build. {failure}") from None
            command = expand(language.run, {**values_of(source, language), **memory_values(limits.memory_mb)})
            if "ok" not in (said := self._output(command, tool_mounts, files)).split():
                raise MissingToolchain(f"its self-test printed {said[:200]!r} rather than ok")
        toolchain = Toolchain(language, tool_mounts, named[0].strip()[:200] if named else language.title, needs)
        with suppress(OSError):
            passes.remember(key, toolchain.version.encode())
        return toolchain

    def _output(
        self, command: Sequence[str], tool_mounts: ToolMounts, files: Mapping[str, bytes], max_bytes: int = 4096
    ) -> str:
        output = CappedLog(max_bytes)
        spec = Spec(command, tool_mounts.environment, files=files, mounts=tool_mounts.mounts, merge_output=True)
        with closing(self.host.start(spec)) as box:
            status = run_to_end(box, SELF_TEST_SECONDS, output.add).status
        if status:
            raise MissingToolchain(
                f"{command[0]} ends with status {status} in the sandbox: {output.text[:300].strip()}"
            )
        return output.text


def _has_two_implementations(language: Language) -> bool:
    """As C# has Mono and .NET, neither of which starts what the other built."""
    return "run" in language.with_runtime


def _system_id(slug: str) -> str:
    return f"{slug}-system"
