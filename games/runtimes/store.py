"""The runtimes on this machine. Each is made aside and renamed into place, so one that has its name is whole."""

import hashlib
import json
import os
import shutil
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from games.errors import HostFailure, MissingEngine
from games.runtimes import conda
from games.runtimes.pins import Distribution, Package, Pin

FOLDER_VARIABLE = "RINGSIDE_RUNTIMES"
MOUNT_POINTS = "/opt/runtimes"
MANIFEST = "ringside-runtime.json"
UNFINISHED = ".unfinished"
REMINDER_SECONDS = 10

Say = Callable[[str], None]
Download = Callable[[Package | Distribution, Path], None]
"""Puts a pinned file at a path. Raises HostFailure."""


@dataclass(frozen=True)
class Runtime:
    name: str
    summary: str
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def mount_point(self) -> str:
        """Where a sandbox sees it, wherever the host keeps it."""
        return f"{MOUNT_POINTS}/{self.id}"

    @property
    def is_present(self) -> bool:
        return os.path.exists(self.folder / MANIFEST)


def runtimes_folder() -> Path:
    named = os.environ.get(FOLDER_VARIABLE)
    return (Path(named).expanduser() if named else platformdirs.user_data_path("ringside") / "runtimes").absolute()


def installed() -> list[Runtime]:
    """The latest to be installed comes first."""
    found = []
    with suppress(OSError):
        for folder in runtimes_folder().iterdir():
            with suppress(OSError, ValueError, KeyError):
                found.append(((folder / MANIFEST).stat().st_mtime, _runtime_in(folder)))
    return [runtime for _, runtime in sorted(found, key=lambda pair: (-pair[0], pair[1].id))]


def find(pin: Pin) -> Runtime | None:
    runtime = Runtime(pin.name, pin.summary, runtimes_folder() / pin.id)
    return runtime if runtime.is_present else None


def require(pin: Pin | str) -> Runtime:
    """By its pin or its id. Raises MissingEngine."""
    runtime_id = pin if isinstance(pin, str) else pin.id
    with suppress(OSError, ValueError, KeyError):
        return _runtime_in(runtimes_folder() / runtime_id)
    raise MissingEngine(f"The runtime {runtime_id} is not installed. `ringside games install GAME` installs it.")


def read_file(pin: Pin, path: str) -> bytes:
    """One file of an installed runtime, by its path from the top. Raises MissingEngine."""
    folder = require(pin).folder.resolve()
    with suppress(OSError, ValueError):
        if (file := (folder / path).resolve()).is_relative_to(folder):
            return file.read_bytes()
    raise MissingEngine(f"The runtime {pin.id} has no file {path}.")


def pin_of(runtime_id: str) -> Pin | None:
    """What an installed runtime was made from. One that an earlier release installed does not say."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        pin = Pin.from_json(json.loads((runtimes_folder() / runtime_id / MANIFEST).read_bytes())["pin"])
        return pin if pin.id == runtime_id else None
    return None


def install(pins: Iterable[Pin], say: Say = lambda _: None, download: Download | None = None) -> list[Runtime]:
    """Fetches those that are missing. Raises HostFailure, and keeps those that were finished by then.

    Without `download`, their files come straight from conda-forge and the package index.
    """
    root = runtimes_folder()
    wanted = [(pin, Runtime(pin.name, pin.summary, root / pin.id)) for pin in pins]
    if not all(runtime.is_present for _, runtime in wanted):
        with _workspace(root, say) as workspace:
            for pin, runtime in wanted:
                if not runtime.is_present:
                    origin = "conda-forge" if pin.packages else "the package index"
                    say(f"Fetching {pin.summary} from {origin} ({pin.download_mb} MB).")
                    with reminders(say, f"Still fetching and unpacking {pin.name}"):
                        _make(pin, runtime, workspace, download)
    return [runtime for _, runtime in wanted]


@contextmanager
def reminders(say: Say, doing: str) -> Iterator[None]:
    """Says every so often that a step which reports no progress is going on."""
    done = threading.Event()

    def remind() -> None:
        seconds = REMINDER_SECONDS
        while not done.wait(REMINDER_SECONDS):
            say(f"{doing} ({seconds:g} s).")
            seconds += REMINDER_SECONDS

    thread = threading.Thread(target=remind, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def hold(runtime: Runtime) -> None:
    """Until this process and its forks end, `remove` refuses."""
    with suppress(OSError):
        _lock(os.open(runtime.folder / MANIFEST, os.O_RDONLY), shared=True)


def remove(runtime: Runtime, say: Say = lambda _: None) -> None:
    """Raises HostFailure."""
    with _workspace(runtime.folder.parent, say) as workspace:
        if not runtime.is_present:
            return
        with open(runtime.folder / MANIFEST) as manifest:
            try:
                _lock(manifest.fileno(), wait=False)
            except BlockingIOError:
                raise HostFailure(f"A worker is using {runtime.id}. Stop the worker, then remove it.") from None
            runtime.folder.rename(workspace / runtime.id)


def _lock(descriptor: int, shared: bool = False, wait: bool = True) -> None:
    """Raises BlockingIOError if it would have to wait, and may not."""
    import fcntl  # Windows lacks it, and needs this module to list games and to make a bot.

    fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))


def _runtime_in(folder: Path) -> Runtime:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    return Runtime(manifest["name"], manifest["summary"], folder)


@contextmanager
def _workspace(root: Path, say: Say) -> Iterator[Path]:
    """One process at a time has it. What a killed one left there is deleted."""
    workspace = root / UNFINISHED
    try:
        root.mkdir(parents=True, exist_ok=True)
        with open(root / ".lock", "a") as lock:
            try:
                _lock(lock.fileno(), wait=False)
            except BlockingIOError:
                say("Waiting for another installation to finish.")
                _lock(lock.fileno())
            shutil.rmtree(workspace, ignore_errors=True)
            workspace.mkdir(exist_ok=True)
            try:
                yield workspace
            finally:
                shutil.rmtree(workspace, ignore_errors=True)
    except OSError as error:
        raise HostFailure(
            f"Runtimes cannot be kept in {root}: {error.strerror}. Set {FOLDER_VARIABLE} to another folder."
        ) from None


def _make(pin: Pin, runtime: Runtime, workspace: Path, download: Download | None) -> None:
    folder = workspace / pin.id
    try:
        folder.mkdir()
        if pin.packages:
            _add_conda_packages(pin, folder, runtime.mount_point, download)
        for each in pin.distributions:
            _add_distribution(each, folder, download)
    except HostFailure as failure:
        if download:
            raise
        raise HostFailure(
            f"Could not fetch {pin.name} ({str(failure).rstrip('.')}). Nothing of it was kept. Check the network and "
            f"the room in {workspace.parent}, and run this again. On a machine with no network, copy the folder "
            f"{pin.id} there from one that has it."
        ) from None
    for path, target in pin.links.items():
        link = folder / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(folder / target, link.parent))
    (folder / MANIFEST).write_text(json.dumps({"name": pin.name, "summary": pin.summary, "pin": asdict(pin)}))
    open_to_all(folder)
    # A folder of this name that has no manifest was left by a copy or a deletion that was cut short.
    shutil.rmtree(runtime.folder, ignore_errors=True)
    folder.rename(runtime.folder)


def _add_conda_packages(pin: Pin, folder: Path, seen_as: str, download: Download | None) -> None:
    channel = folder.with_name("channel")
    if download:
        for package in pin.packages:
            (channel / package.subdir).mkdir(parents=True, exist_ok=True)
            _download_checked(download, package, channel / package.subdir / package.file)
    conda.install(pin.packages, folder, seen_as, folder.with_name("downloads"), channel.as_uri() if download else "")
    # It names the mirror, perhaps with a password, and bots can read the runtime.
    shutil.rmtree(folder / "conda-meta")


def _add_distribution(wanted: Distribution, folder: Path, download: Download | None) -> None:
    # Every command imports this module, and few need these.
    from games.runtimes import downloads, unpacking

    archive = folder.with_name(wanted.file)
    _download_checked(download or downloads.download, wanted, archive)
    try:
        if wanted.unpack:
            unpacking.unpack_parts(archive, wanted.unpack, folder)
        else:
            unpacking.install_wheel(archive, folder)
    except unpacking.BadArchive as problem:
        raise HostFailure(f"{wanted.file} {problem}.") from None
    archive.unlink()


def _download_checked(download: Download, wanted: Package | Distribution, target: Path) -> None:
    download(wanted, target)
    with target.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != wanted.sha256:
            raise HostFailure(f"{wanted.file} does not match its checksum.")


def open_to_all(top: Path) -> None:
    """Under root, bots run as nobody, who must be able to read it whatever the umask or a package's own modes."""
    for folder, _, names in os.walk(top):
        os.chmod(folder, 0o755)
        for name in names:
            path = os.path.join(folder, name)
            if stat.S_ISREG(mode := os.lstat(path).st_mode):
                os.chmod(path, 0o755 if mode & stat.S_IXUSR else 0o644)
