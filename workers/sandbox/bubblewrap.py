"""The sandbox itself. The package's docstring shows how its processes fit together."""

import fcntl
import json
import os
import resource
import select
import signal
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from games.errors import HostFailure
from workers.sandbox import cgroups, cleanup, delegation, folders, syscalls
from workers.sandbox.procfs import Watcher
from workers.sandbox.spec import SCRATCH, SYSTEM_PATH, WORKING_FOLDER, Collected, Spec, Usage

MB = 1024 * 1024
NOBODY = 65534
START_SECONDS = 60
MAX_SCRATCH_FILES = 120_000
# The gate is a POSIX shell, which can name only descriptors below 10.
GATE = 3
FIRST_DOOR = 4
INFO = 7
MAPPED = 8
FILTER = 9
PASSWD = 10
LIBRARIES = 11
LIBRARY_INDEX = "/etc/ld.so.cache"
LINKS = {
    "/dev/random": "urandom",
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "fd/0",
    "/dev/stdout": "fd/1",
    "/dev/stderr": "fd/2",
    "/dev/shm": f"{SCRATCH}/tmp",
    "/tmp": f"{SCRATCH}/tmp",
}
ENVIRONMENT = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "TMPDIR": "/tmp", "LANG": "C.UTF-8", "USER": "bot"}


@dataclass(frozen=True)
class Confinement:
    """The means that this host gives us."""

    bwrap: str
    parents: cgroups.Parents
    seccomp: bytes | None
    setpriv: str | None
    """Set when we are root. bubblewrap then mounts as root, which can reach private folders, and this drops to
    nobody before the gate. An ordinary user is simply themselves outside and nobody inside."""


@cache
def _system_arguments() -> list[str]:
    """bubblewrap reads the whole mount table after each mount, which is much of its cost. So mounts are few, and the
    host's disks, whose lines in that table can be very long, come last."""
    arguments = ["--dir", "/dev", "--perms", "0755", "--dir", "/etc"]
    for device in ("/dev/null", "/dev/zero", "/dev/urandom"):
        arguments += ["--dev-bind", device, device]
    # Were /proc writable, an ordinary user's program could take over pid 1, which is neither watched nor frozen.
    arguments += ["--proc", "/proc", "--remount-ro", "/proc"]
    for link, target in LINKS.items():
        arguments += ["--symlink", target, link]
    for path in ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives"):
        if os.path.islink(path):
            arguments += ["--symlink", os.readlink(path), path]
        elif os.path.exists(path):
            arguments += ["--ro-bind", path, path]
    return arguments


def _arguments(means: Confinement, spec: Spec, doors: int, library_index: bool) -> list[str]:
    layout = folders.layout_of(spec.folder) if spec.folder else folders.Layout()
    room = spec.scratch_mb * MB + layout.room + folders.room_for(map(len, spec.files.values()))
    arguments = [means.bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    arguments += ["--hostname", "ringside", "--info-fd", str(INFO), "--cap-drop", "ALL", *_system_arguments()]
    arguments += ["--perms", "0644", "--file", str(PASSWD), "/etc/passwd"]
    if library_index:
        arguments += ["--perms", "0644", "--file", str(LIBRARIES), LIBRARY_INDEX]
    arguments += ["--size", str(room), "--tmpfs", SCRATCH, "--dir", WORKING_FOLDER]
    arguments += ["--perms", "01777", "--dir", f"{SCRATCH}/tmp"]
    binds = [(f"{spec.folder}/{path}", path) for path in layout.mounted]
    for source, target in [*binds, *((mount.source, mount.target) for mount in spec.mounts)]:
        target = os.path.join(WORKING_FOLDER, target)
        # Left to itself, bubblewrap would make the folders above a mount private to root.
        arguments += ["--dir", os.path.dirname(target)]
        arguments += ["--ro-bind", str(source), target] if source else ["--perms", "0555", "--dir", target]
    for alias in spec.aliases:
        arguments += ["--dir", os.path.dirname(alias), "--symlink", WORKING_FOLDER, alias]
    for path, size in spec.outputs.items():
        target = os.path.join(WORKING_FOLDER, path)
        arguments += ["--dir", os.path.dirname(target), "--perms", "0777", "--size", str(size), "--tmpfs", target]
    arguments += ["--chdir", WORKING_FOLDER]
    if means.seccomp:
        arguments += ["--seccomp", str(FILTER)]
    if means.setpriv:
        arguments += ["--userns-block-fd", str(MAPPED)]
        arguments += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP"]
        arguments += ["--", means.setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        arguments += ["--inh-caps=-all", "--bounding-set=-all"]
    else:
        # The root folder belongs to whoever started bubblewrap, which here is the program's own user.
        arguments += ["--remount-ro", "/", "--uid", str(NOBODY), "--gid", str(NOBODY)]
    joins = "".join(f"echo 0 >&{FIRST_DOOR + door} && " for door in range(doors))
    closes = " ".join(f"{number}>&-" for number in range(GATE, 10))
    # The program's variables are set last of all, so that none of them can steer a process that is still root.
    variables = [f"{name}={value}" for name, value in {**ENVIRONMENT, **spec.environment}.items()]
    exports = " ".join(f'"${{{number}}}"' for number in range(1, len(variables) + 1))
    wait = f"echo >&{GATE} && read -r _ <&{GATE} && exec {closes}"
    gate = f'{joins}{wait} && export {exports} && shift {len(variables)} && exec "$@"'
    return [*arguments, "--", "/bin/sh", "-c", gate, "sh", *variables, *spec.command]


def _is_inheritable(descriptor: int) -> bool:
    try:
        return os.get_inheritable(descriptor)
    except OSError:
        return False


def _spawn(arguments: Sequence[str], descriptors: Mapping[int, int], group: int) -> int:
    """posix_spawn, unlike subprocess, can choose the child's descriptor numbers without copying our memory."""
    inherited = filter(_is_inheritable, map(int, os.listdir("/proc/self/fd")))
    actions: list[tuple[int, ...]] = [(os.POSIX_SPAWN_CLOSE, number) for number in inherited]
    # Moved out of the way first, or placing one could overwrite another.
    lifted = {number: fcntl.fcntl(ours, fcntl.F_DUPFD_CLOEXEC, 16) for number, ours in descriptors.items()}
    actions += [(os.POSIX_SPAWN_DUP2, ours, number) for number, ours in lifted.items()]
    try:
        return os.posix_spawn(
            arguments[0],
            list(arguments),
            {},
            file_actions=actions,
            setpgroup=group,
            setsigmask=(),
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGTERM, signal.SIGHUP),
        )
    finally:
        for ours in lifted.values():
            os.close(ours)


@cache
def _identity_map(kind: str) -> bytes:
    ranges = [line.split() for line in Path(f"/proc/self/{kind}").read_text().splitlines()]
    return "".join(f"{first} {first} {count}\n" for first, _, count in ranges).encode()


@cache
def counts_processes_by_sandbox() -> bool:
    """Before Linux 5.14, RLIMIT_NPROC counted all of a user's processes on the host."""
    return tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2]) >= (5, 14)


def _wait_readable(descriptor: int, seconds: float) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(seconds * 1000))


class BubblewrapBox:
    """A Box made with bubblewrap."""

    def __init__(self, means: Confinement, spec: Spec, wait: bool = True) -> None:
        """Without `wait` it goes on starting by itself, and is of no use until `wait_until_ready` has returned."""
        self._means = means
        self._spec = spec
        self._held = ExitStack()
        self._descriptors: list[int] = []
        self._monitor = self._init = 0
        self._init_handle: int | None = None
        self._status: int | None = None
        self._released = self._overran = False
        self._kills_before = 0 if means.parents.memory else delegation.kills_in_own_cgroup()
        self.stdin = self.stderr = -1
        with self._starting():
            self._launch(means)
            self._map_users(means)
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        with self._starting():
            self._prepare(self._means)

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            self.stop()
            said = b""
            with suppress(OSError):
                said = os.read(self.stderr, 2000)
            self.close()
            raise HostFailure(f"The sandbox did not start: {said.decode(errors='replace').strip() or error}") from error
        except BaseException:
            self.close()
            raise

    def _keep(self, descriptor: int) -> int:
        self._descriptors.append(descriptor)
        return descriptor

    def _launch(self, means: Confinement) -> None:
        spec = self._spec
        group = cleanup.process_group([f"{folder}/{cgroups.name_prefix()}" for folder in means.parents.folders])
        self._cgroup = self._held.enter_context(
            cgroups.borrowed(means.parents, spec.memory_mb * MB, spec.processes, group)
        )
        theirs: dict[int, int] = {}

        def pipe(number: int, they_read: bool) -> int:
            reader, writer = os.pipe()
            theirs[number], ours = (reader, writer) if they_read else (writer, reader)
            return ours

        try:
            self.stdin = pipe(0, True)
            self.stdout = self._keep(pipe(1, False))
            self.stderr = self._keep(pipe(2, False))
            for stream in (self.stdin, self.stdout, self.stderr):
                os.set_blocking(stream, False)
                # Opening /dev/stderr checks the pipe's own permissions.
                os.fchmod(stream, 0o666)
            self._gate, far_end = socket.socketpair()
            self._held.callback(self._gate.close)
            self._gate.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
            theirs[GATE] = far_end.detach()
            self._info = self._keep(pipe(INFO, False))
            if means.setpriv:
                self._mapped = self._keep(pipe(MAPPED, True))
            passwd = f"bot:x:{NOBODY}:{NOBODY}::/tmp:/bin/sh\n".encode()
            for number, content in ((FILTER, means.seccomp), (PASSWD, passwd)):
                if content:
                    theirs[number] = syscalls.memfd_create("setup")
                    os.pwrite(theirs[number], content, 0)
            with suppress(FileNotFoundError):
                theirs[LIBRARIES] = os.open(LIBRARY_INDEX, os.O_RDONLY)
            given = {**theirs, **dict(enumerate(self._cgroup.doors, FIRST_DOOR))}
            if spec.merge_output:
                given[1] = given[2]
            self._monitor = _spawn(_arguments(means, spec, len(self._cgroup.doors), LIBRARIES in given), given, group)
        finally:
            for descriptor in theirs.values():
                os.close(descriptor)

    def _map_users(self, means: Confinement) -> None:
        info = b""
        while not info.rstrip().endswith(b"}"):
            if not _wait_readable(self._info, START_SECONDS) or not (more := os.read(self._info, 4096)):
                raise OSError("bubblewrap gave no sign of life")
            info += more
        self._init = json.loads(info)["child-pid"]
        self._init_handle = self._keep(syscalls.pidfd_open(self._init))
        if means.setpriv:
            for kind in ("uid_map", "gid_map"):
                with open(f"/proc/{self._init}/{kind}", "wb", buffering=0) as file:
                    file.write(_identity_map(kind))
            os.write(self._mapped, b"\n")

    def _prepare(self, means: Confinement) -> None:
        spec = self._spec
        self._gate.settimeout(START_SECONDS)
        ready, credentials, _, _ = self._gate.recvmsg(1, socket.CMSG_SPACE(12))
        if not ready:
            raise OSError("bubblewrap ended early")
        gate = struct.unpack("3i", credentials[0][2])[0]
        processes = spec.processes + (not means.setpriv) + (0 if counts_processes_by_sandbox() else 8192)
        for limit, most in (
            (resource.RLIMIT_NPROC, processes),
            (resource.RLIMIT_NOFILE, 1024),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(limit)[1]
            resource.prlimit(gate, limit, (most if hard < 0 else min(most, hard),) * 2)
        root = f"/proc/{gate}/root"
        self._folders = {
            path: self._keep(os.open(root + os.path.join(WORKING_FOLDER, path), os.O_RDONLY | os.O_DIRECTORY))
            for path in (".", *spec.outputs)
        }
        folders.fill(self._folders["."], spec.folder, spec.files, NOBODY if means.setpriv else None)
        self._watcher = Watcher(self._keep(os.open(f"{root}/proc", os.O_RDONLY | os.O_DIRECTORY)))

    def resume(self) -> None:
        if self._status is not None:
            return
        if not self._released:
            self._released = True
            try:
                self._gate.send(b"\n")
            except OSError as error:
                raise HostFailure("The sandbox was ended from outside before its program had started.") from error
        elif self._cgroup.freezer is not None:
            os.write(self._cgroup.freezer, b"0")
        else:
            self._signal_group(signal.SIGCONT)

    def freeze(self) -> None:
        if self._status is not None or not self._released:
            return
        if self._cgroup.freezer is not None:
            os.write(self._cgroup.freezer, b"1")
        else:
            self._signal_group(signal.SIGSTOP)

    def _signal_group(self, number: int) -> None:
        # The filter keeps every process in pid 1's group.
        with suppress(ProcessLookupError):
            os.killpg(self._init, number)

    def usage(self) -> Usage:
        cpu = self._cgroup.cpu_seconds()
        waited = self._cgroup.waited_seconds()
        if cpu is not None and waited is not None:
            return Usage(cpu, waited)
        seen = self._watcher.usage()
        return seen if cpu is None else seen._replace(cpu=cpu)

    def out_of_memory(self) -> bool:
        if self._cgroup.events is not None:
            return self._cgroup.killed_for_memory()
        if not self._overran and self._status is None:
            # A tmpfs's size does not bound its number of files, each of which holds kernel memory.
            spaces = [os.fstatvfs(folder) for folder in self._folders.values()]
            crowded = sum(space.f_files - space.f_ffree for space in spaces) > MAX_SCRATCH_FILES
            self._overran = crowded or self._watcher.holds_more_than(self._spec.memory_mb * MB)
        if self._status and not self._overran and delegation.kills_in_own_cgroup() > self._kills_before:
            raise HostFailure(cgroups.HOST_RAN_SHORT)
        return self._overran

    def close_stdin(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def stop(self) -> int:
        if self._status is None:
            self._status = 0
            if self._init_handle is not None:
                with suppress(ProcessLookupError):
                    syscalls.pidfd_send_signal(self._init_handle, signal.SIGKILL)
                # pid 1 is the last to go, so this waits for all of them.
                _wait_readable(self._init_handle, START_SECONDS)
            if self._monitor:
                if not hasattr(self, "_watcher"):
                    os.kill(self._monitor, signal.SIGKILL)
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._monitor, 0)[1])
            if self._init_handle is not None:
                # bubblewrap may leave without reaping pid 1, which then falls to us if we are a subreaper.
                with suppress(OSError):
                    os.waitid(syscalls.P_PIDFD, self._init_handle, os.WEXITED | os.WNOHANG)
        return self._status

    def collect(self, folder: str, max_bytes: int, max_files: int) -> Collected:
        self.stop()
        return folders.collect(self._folders[folder], max_bytes, max_files)

    def close(self) -> None:
        self.stop()
        self.close_stdin()
        # Before its cgroup is judged clean: a folder that we hold open keeps its files in memory.
        while self._descriptors:
            os.close(self._descriptors.pop())
        self._held.close()
