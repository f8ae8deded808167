"""A Box with no walls, for authors who try their own bots where there can be no sandbox. Any POSIX system."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from games.errors import HostFailure
from workers.sandbox import folders
from workers.sandbox.spec import Collected, Spec, Usage


class UnsandboxedBox:
    def __init__(self, spec: Spec) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="ringside-", ignore_cleanup_errors=True)
        self._folder = Path(self._temporary.name, "bot")
        self._status: int | None = None
        try:
            self._fill(spec)
            redirect = "1>&2" if spec.merge_output else ""
            # It stops itself at once, so that it starts on its own clock and a missing program is its own crash.
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", f'kill -STOP $$; exec "$@" {redirect}', "sh", *spec.command],
                cwd=self._folder,
                env={**os.environ, "TMPDIR": self._temporary.name, **spec.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            self._temporary.cleanup()
            raise HostFailure(f"The program could not be started: {error}") from error
        os.waitpid(self._process.pid, os.WUNTRACED)
        self._streams = [each for each in (self._process.stdin, self._process.stdout, self._process.stderr) if each]
        self.stdin, self.stdout, self.stderr = (stream.fileno() for stream in self._streams)
        for descriptor in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(descriptor, False)

    def _fill(self, spec: Spec) -> None:
        if spec.folder:
            shutil.copytree(spec.folder, self._folder)
        for mount in spec.mounts:
            if mount.source is None:
                (self._folder / mount.target).mkdir(parents=True)
            elif not os.path.isabs(mount.target):
                (shutil.copytree if mount.source.is_dir() else shutil.copy)(mount.source, self._folder / mount.target)
        for path in (".", *spec.outputs):
            (self._folder / path).mkdir(parents=True, exist_ok=True)
        top = os.open(self._folder, os.O_RDONLY)
        try:
            folders.fill(top, None, spec.files, None)
        finally:
            os.close(top)

    def _signal(self, number: int) -> None:
        if self._status is None:
            # macOS answers EPERM for a group of zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def usage(self) -> Usage:
        """Nothing is known, so the wall clock alone is charged."""
        return Usage(0.0, 0.0)

    def out_of_memory(self) -> bool:
        return False

    def close_stdin(self) -> None:
        self._streams[0].close()
        self.stdin = -1

    def stop(self) -> int:
        if self._status is None:
            self._signal(signal.SIGKILL)
            code = self._process.wait()
            self._status = code if code >= 0 else 128 - code
        return self._status

    def collect(self, folder: str, max_bytes: int, max_files: int) -> Collected:
        self.stop()
        try:
            top = os.open(self._folder / folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            return Collected({}, [])
        try:
            return folders.collect(top, max_bytes, max_files)
        finally:
            os.close(top)

    def close(self) -> None:
        self.stop()
        for stream in self._streams:
            stream.close()
        self._temporary.cleanup()
