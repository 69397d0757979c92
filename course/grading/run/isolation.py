"""Confine a process for good: Landlock for files, seccomp for system calls, and resource limits."""

import errno
import functools
import os
import site
import socket
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from course.grading import limits

# Version 3 (Linux 6.2) added truncate(2); below it, open(O_RDONLY | O_TRUNC) can empty a library.
LANDLOCK_VERSION_NEEDED = 3

_SYSTEM_FILES = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/dev/urandom", "/proc/cpuinfo"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"),
)
# What computing in Python needs. So there is no network, fork, exec, chmod, ptrace or mount.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate
    open openat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    getdents64 getcwd chdir fchdir readlink readlinkat rename renameat renameat2 unlink unlinkat
    rmdir mmap munmap mremap mprotect madvise brk mbind futex rseq set_robust_list set_tid_address
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    time times getrusage getrlimit getrandom uname sysinfo sched_getaffinity sched_yield getcpu
    getpid getppid gettid getuid geteuid getgid getegid recvfrom sendto exit exit_group
    pipe pipe2 epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
"""
_CLONE_THREAD = 0x10000
_SOCKET_TYPE = 0xF
_HARMLESS_FCNTL = (0, 1, 2, 3, 1030)  # duplicate a descriptor, or read or set its own flags
_HARMLESS_IOCTL = (0x5401, 0x5421, 0x5451)  # TCGETS, FIONBIO and FIOCLEX: open() and asyncio


def why_unavailable() -> str | None:
    """Why this system cannot isolate a submission, or None if it can."""
    if sys.platform != "linux":
        return "isolation needs Linux"
    import py_landlock

    try:
        version = py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return "this Linux kernel has no Landlock, or has it switched off"
    if version < LANDLOCK_VERSION_NEEDED:
        return "this kernel's Landlock is too old (Linux 6.2 or newer is needed)"
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return "the system library libseccomp is not installed"
    return None


def without(folder: Path, private: Iterable[Path]) -> Iterator[tuple[Path, bool]]:
    """Cover `folder` but for the private paths. False marks a folder that may only be listed."""
    inside = [path for path in private if path.is_relative_to(folder)]
    if not inside:
        yield folder, True
    elif folder not in inside:
        yield folder, False
        for child in folder.iterdir():
            if not child.is_symlink():  # a rule on a link would open up its target
                yield from without(child, inside)


class Confinement:
    """Prepared once, and applied in each fork."""

    def __init__(self, own: list[Path], private: list[Path]) -> None:
        prefixes = [Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib")]
        packages = [*site.getsitepackages(), site.getusersitepackages()]
        wanted: list[str | Path] = [
            *_SYSTEM_FILES,
            *prefixes,
            *packages,
            sysconfig.get_path("stdlib"),
            *own,
        ]
        folders = {Path(path).resolve() for path in wanted if Path(path).exists()}
        # An installed course carries its solutions, in this environment or in one beside it.
        installed = [
            path
            for folder in folders
            for pattern in ("course", "*-packages/course", "python*/*-packages/course")
            for path in folder.glob(pattern)
        ]
        hidden = {path.resolve() for path in (*private, *installed)}
        self._files = _file_rules(
            {entry for folder in folders for entry in without(folder, hidden)}
        )
        self._system_calls = _system_call_rules()

    def apply(self, scratch: Path) -> None:
        """Each fork completes its own copy of the rules."""
        import pyseccomp as seccomp
        from py_landlock import AccessFs

        _limit_resources()
        self._files.add_path_rule("/proc/self/maps", access=AccessFs.READ_FILE)
        self._files.allow_read_write(scratch).apply()
        for name in ("kill", "tgkill"):
            self._system_calls.add_rule(
                seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid())
            )
        self._system_calls.load()


def _file_rules(readable: set[tuple[Path, bool]]) -> Any:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    for path, whole in readable:
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=listing | (AccessFs.READ_FILE if whole else 0))
    return rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)


def _limit_resources() -> None:
    import resource

    mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, most in (
        # A backstop above the watched limit, so that a hog leaves room for the code after it.
        (resource.RLIMIT_AS, mapped + limits.MEMORY_BYTES * 5 // 4),
        (resource.RLIMIT_FSIZE, limits.SCRATCH_BYTES + 1),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))


def _system_call_rules() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    allow = functools.partial(rules.add_rule, seccomp.ALLOW)
    for name in _SYSTEM_CALLS.split():
        allow(name)
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot see clone3's flags. Told that it does not exist, libc falls back on clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # asyncio wakes itself through a pair. Unlike a datagram socket, a stream cannot be redirected.
    stream = seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), stream)
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # A folder must stay open to its owner, or it could not be measured and removed.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        allow(name, seccomp.Arg(mode, seccomp.MASKED_EQ, 0o700, 0o700))
    for name, commands in (("fcntl", _HARMLESS_FCNTL), ("ioctl", _HARMLESS_IOCTL)):
        for command in commands:
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    return rules
