"""The sandboxes that a game may ask for: games.machine, on a real host."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from games import bundles
from games.errors import HostFailure
from games.machine import Job, Referee
from workers.building.archives import unpack
from workers.building.build_host import BuildHost, Toolchain
from workers.building.builds import build_upload, pack_artifact
from workers.building.compiling import compile_source
from workers.building.dependencies import DOES_NOT_START
from workers.building.languages import Recipe
from workers.building.launching import command_of
from workers.building.packages.environments import with_packages
from workers.building.packages.game_runtimes import with_game_runtime
from workers.building.toolchains import MissingToolchain, ToolMounts
from workers.building.uploads import Settings, Source
from workers.cache import cached_only
from workers.contract import MB, Limits, Program, digest_of
from workers.logs import CappedLog
from workers.playing.game_process import GameProcess
from workers.playing.relays import Relay
from workers.playing.seats import BotSeat
from workers.sandbox.folders import room_for
from workers.sandbox.spec import Mount, Spec

logger = logging.getLogger(__name__)
REFEREE_LIMITS = Limits(upload_mb=500, unpacked_mb=4096, upload_files=100_000, processes=512, scratch_mb=1024)
_referees: WeakKeyDictionary[Referee, dict[str | None, Program]] = WeakKeyDictionary()
"""By pinned runtime. Building again would find the cached build, but only after packing and hashing the whole game."""


@dataclass(frozen=True)
class GameMachine:
    build_host: BuildHost
    limits: Limits
    held: ExitStack
    """What is started lasts as long as this."""
    on_tick: Callable[[], None]
    seats: Sequence[BotSeat] = ()
    log: CappedLog = field(default_factory=lambda: CappedLog(8192))
    build_limits: Limits = field(default_factory=Limits)
    """A competition's build limits are for uploads, and not for what a game compiles in order to play."""

    def compile(self, job: Job) -> Mapping[str, bytes]:
        cache = self.build_host.cache
        toolchain = self._toolchain(job.language)
        tool_mounts = with_game_runtime(self.build_host, toolchain.tool_mounts, job.runtime)
        tool_mounts = replace(tool_mounts, mounts=(*tool_mounts.mounts, *_mounts(job)))
        files = sorted((path, digest_of(content)) for path, content in job.files.items())
        key = f"compile {job.command} {files} {tool_mounts} {toolchain.version} {self.build_limits.model_dump_json()}"
        with suppress(FileNotFoundError):
            if digest := cache.recall(key):
                return bundles.files_in([cache.tree(digest.decode(), cached_only)])
        language = toolchain.language.model_copy(
            update={"build": [Recipe(command=list(job.command))], "widen_when": None}
        )
        source = Source(job.files, next(iter(job.files)), job.language, Settings(), [])
        made = compile_source(
            source, language, tool_mounts, self.build_host.host, self.build_limits, self.log, self.on_tick
        )
        built = {path: content for path, content in made.files.items() if path.split("/")[0] not in job.mounts}
        cache.remember(key, cache.add(pack_artifact(built)).encode())
        return built

    def unpack(self, content: bytes, name: str) -> Mapping[str, bytes]:
        # Named as a jar, it would be kept whole.
        return unpack(content, f"{name} (as an archive)", self.limits).files

    def start(self, job: Job) -> GameProcess:
        tool_mounts = with_game_runtime(self.build_host, self._toolchain(job.language).tool_mounts, job.runtime)
        limits = self.limits
        room = 2 * limits.learning_mb * MB + room_for([0] * (limits.learning_files + 1))
        saved = {f"{folder}/{path}": data for folder, files in job.saves.items() for path, data in files.items()}
        spec = Spec(
            job.command,
            tool_mounts.environment,
            files={**job.files, **saved},
            mounts=[*tool_mounts.mounts, *_mounts(job)],
            outputs={folder: room + room_for(map(len, files.values())) for folder, files in job.saves.items()},
            memory_mb=job.memory_mb,
            processes=job.processes,
            scratch_mb=limits.scratch_mb,
        )
        box = self.held.enter_context(closing(self.build_host.host.start(spec)))
        return GameProcess(box, limits, self.on_tick, saves=job.saves)

    def start_referee(self, referee: Referee) -> GameProcess:
        program = self._built(referee)
        try:
            tree, tool_mounts = self._unpacked(referee, program)
        except FileNotFoundError:  # The cache has been pruned since, or is another one.
            del _referees[referee]
            program = self._built(referee)
            tree, tool_mounts = self._unpacked(referee, program)
        mounts = list(tool_mounts.mounts)
        relays = []
        if referee.relays:
            folder = self.held.enter_context(self.build_host.cache.scratch())
            seen_as = "/relays" if self.build_host.host.means else str(folder)
            mounts.append(Mount(folder, seen_as))
            for number, seat in enumerate(self.seats):
                relay = Relay(seat, folder / str(number), f"{seen_as}/{number}", self.limits)
                relays.append(self.held.enter_context(closing(relay)))
        limits = REFEREE_LIMITS.model_copy(update={"memory_mb": referee.memory_mb})
        spec = Spec(
            command_of(program.launch, limits),
            tool_mounts.environment,
            folder=tree,
            mounts=mounts,
            memory_mb=limits.memory_mb,
            processes=limits.processes,
            scratch_mb=limits.scratch_mb,
        )
        box = self.held.enter_context(closing(self.build_host.host.start(spec)))
        return GameProcess(box, self.limits, self.on_tick, relays=relays)

    def _unpacked(self, referee: Referee, program: Program) -> tuple[Path, ToolMounts]:
        try:
            tools = self.build_host.toolchain_for(program).tool_mounts
        except MissingToolchain as missing:
            raise HostFailure(f"This game needs {program.language}, but {missing}.") from None
        tools = with_game_runtime(self.build_host, tools, referee.runtime)
        tree = self.build_host.cache.tree(program.artifact, cached_only)
        return tree, with_packages(self.build_host, tools, program.packages, cached_only)

    def _built(self, referee: Referee) -> Program:
        builds = _referees.setdefault(referee, {})
        if (runtime := self.build_host.game_runtime) not in builds:
            packed = pack_artifact(referee.files)
            report = build_upload(
                self.build_host,
                packed,
                "the game's folder",
                REFEREE_LIMITS,
                on_tick=self.on_tick,
                runtime=referee.runtime,
            )
            if report.program is None:
                raise HostFailure(f"The referee does not build. {report.error}\n{report.log[-1500:]}".strip())
            notes = [note for note in report.repairs if "requirements.txt" in note.lower()]
            if lack := [note for note in report.repairs if note.startswith(DOES_NOT_START)]:
                raise HostFailure(" ".join(["The referee lacks a package.", *notes, *lack]))
            for note in notes:
                logger.warning("The referee: %s", note)
            builds[runtime] = report.program
        return builds[runtime]

    def _toolchain(self, language: str) -> Toolchain:
        try:
            return self.build_host.toolchain(language)
        except MissingToolchain as missing:
            raise HostFailure(f"This game needs {language}, but {missing}.") from None


def _mounts(job: Job) -> list[Mount]:
    return [Mount(source, name) for name, source in job.mounts.items()]
