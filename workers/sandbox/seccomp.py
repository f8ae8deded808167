"""The system call filter: no way out of the namespaces, off the core, or out of being frozen."""

import errno
import signal
import socket
from contextlib import suppress
from functools import cache
from typing import Any

from workers.sandbox.syscalls import memfd_create

DENIED = """
    unshare setns mount umount umount2 pivot_root chroot open_tree move_mount fsopen fsconfig fsmount fspick
    mount_setattr ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp keyctl add_key
    request_key bpf perf_event_open userfaultfd open_by_handle_at name_to_handle_at fanotify_init syslog acct
    quotactl swapon swapoff reboot kexec_load kexec_file_load init_module finit_module delete_module iopl ioperm
    modify_ldt migrate_pages move_pages sync syncfs
"""
# Programs fall back from these by themselves. clone3 hides its flags in memory, where a filter cannot look.
ABSENT = "clone3 io_uring_setup io_uring_enter io_uring_register"
# One process group can be stopped with one signal, and a bot that lowered its priority would earn waiting time.
# Nor may it leave its core, but .NET does not start if it is told so.
IGNORED = "setsid setpgid setpriority nice sched_setscheduler sched_setattr sched_setaffinity"
# Memory that belongs to no process, and so is invisible to the watchdog.
UNWATCHABLE = "memfd_create memfd_secret shmget msgget semget mq_open"
NAMESPACE_FLAGS = (0x20000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000)
SIGNAL_ARGUMENT = {
    "kill": 1,
    "tkill": 1,
    "tgkill": 2,
    "rt_sigqueueinfo": 1,
    "rt_tgsigqueueinfo": 2,
    "pidfd_send_signal": 1,
}
F_SETSIG = 10
PR_SET_PDEATHSIG = 1
INT = 0xFFFFFFFF
BINARY_TREE = 2


@cache
def compiled_filter(stopped_by_signal: bool, watched: bool) -> bytes | None:
    """The filter as bubblewrap takes it, or None without libseccomp."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError):
        return None
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    # The kernel tries the filter on every call number as it installs it, which is quicker with a tree than a list.
    with suppress(OSError):
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, BINARY_TREE)

    def refuse(names: str, code: int, *conditions: Any) -> None:
        for name in names.split():
            # An old libseccomp does not know the newest calls.
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
                rules.add_rule(pyseccomp.ERRNO(code), name, *conditions)

    def bits(argument: int, mask: int, value: int) -> Any:
        return pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value)

    refuse(DENIED, errno.EPERM)
    refuse(ABSENT, errno.ENOSYS)
    refuse(IGNORED, 0)
    refuse("socket socketpair", errno.EAFNOSUPPORT, pyseccomp.Arg(0, pyseccomp.NE, socket.AF_UNIX))
    for flag in NAMESPACE_FLAGS:
        refuse("clone", errno.EPERM, bits(0, flag, flag))
    if watched:
        refuse(UNWATCHABLE, errno.ENOSYS)
    if stopped_by_signal:
        # Each of these could deliver SIGCONT during an opponent's turn.
        refuse("timer_create mq_notify", errno.ENOSYS)
        refuse("fcntl", errno.EINVAL, bits(1, INT, F_SETSIG))
        refuse("prctl", errno.EINVAL, bits(0, INT, PR_SET_PDEATHSIG), bits(1, INT, signal.SIGCONT))
        refuse("clone", errno.EPERM, bits(0, 0xFF, signal.SIGCONT))
        for name, argument in SIGNAL_ARGUMENT.items():
            refuse(name, errno.EPERM, bits(argument, INT, signal.SIGCONT))
    with open(memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
