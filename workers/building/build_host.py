"""What one machine builds and plays with: its sandbox, its cache and its tested toolchains."""

import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from workers.building.compiling import BuildFailed, compile_source, values_of
from workers.building.languages import Language, expand, load_languages, memory_values
from workers.building.toolchains import MissingToolchain, ToolMounts, combined, mounts_for
from workers.building.uploads import Settings, Source
from workers.cache import Cache
from workers.contract import Limits
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.cores import core_count
from workers.sandbox.host import Host
from workers.sandbox.spec import Spec

SELF_TEST_SECONDS = 60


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


@dataclass(frozen=True)
class BuildHost:
    host: Host
    cache: Cache
    languages: Mapping[str, Language] = field(default_factory=load_languages)
    passes: Cache | None = None
    """Where passed self-tests are remembered, if not in `cache`."""
    _known: dict[str, Toolchain | str] = field(default_factory=dict)

    def toolchain(self, slug: str) -> Toolchain:
        """Raises MissingToolchain. A language is tested when first wanted, and again when its tools change."""
        if slug not in self._known:
            try:
                self._known[slug] = self._tested(slug)
            except MissingToolchain as missing:
                self._known[slug] = str(missing)
        if isinstance(known := self._known[slug], str):
            raise MissingToolchain(known)
        return known

    def survey(self) -> dict[str, Toolchain | str]:
        """Every language's toolchain, or what is wrong with it."""

        def look(slug: str) -> None:
            with suppress(MissingToolchain):
                self.toolchain(slug)

        with ThreadPoolExecutor(min(4, core_count())) as pool:
            list(pool.map(look, self.languages))
        return {slug: self._known[slug] for slug in self.languages}

    def _tool_mounts(self, slug: str) -> ToolMounts:
        sandboxed = self.host.means is not None
        parts = [mounts_for(slug, self.languages[slug], sandboxed)]
        if self.languages[slug].uses_every_toolchain:
            for other, language in self.languages.items():
                with suppress(MissingToolchain):
                    parts.append(mounts_for(other, language, sandboxed))
        return combined(parts)

    def _tested(self, slug: str) -> Toolchain:
        if slug not in self.languages:
            raise MissingToolchain(f"no language called {slug} is configured")
        language = self.languages[slug]
        tool_mounts = self._tool_mounts(slug)
        passes = self.passes or self.cache
        key = f"self-test {language.model_dump_json()} {tool_mounts} {self.host.isolation}"
        if version := passes.recall(key):
            return Toolchain(language, tool_mounts, version.decode())
        said = self._output(language.version, tool_mounts, {})
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        if test := language.self_test:
            source = Source({test.file: test.text.encode()}, test.file, slug, Settings(), [])
            limits = Limits(build_seconds=SELF_TEST_SECONDS)
            try:
                files = compile_source(source, language, tool_mounts, self.host, limits, CappedLog(4096)).files
            except BuildFailed as failure:
                raise MissingToolchain(f"its self-test does not build. {failure}") from None
            command = expand(language.run, {**values_of(source, language), **memory_values(limits.memory_mb)})
            if "ok" not in (said := self._output(command, tool_mounts, files)).split():
                raise MissingToolchain(f"its self-test printed {said[:200]!r} rather than ok")
        toolchain = Toolchain(language, tool_mounts, (lines or [language.title])[0][:200])
        with suppress(OSError):
            passes.remember(key, toolchain.version.encode())
        return toolchain

    def _output(self, command: Sequence[str], tool_mounts: ToolMounts, files: Mapping[str, bytes]) -> str:
        output = CappedLog(4096)
        spec = Spec(command, tool_mounts.environment, files=files, mounts=tool_mounts.mounts, merge_output=True)
        with closing(self.host.start(spec)) as box:
            status = run_to_end(box, SELF_TEST_SECONDS, output.add).status
        if status:
            raise MissingToolchain(
                f"{command[0]} ends with status {status} in the sandbox: {output.text[:300].strip()}"
            )
        return output.text
