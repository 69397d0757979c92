"""The grader's end of the fork server."""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from course.errors import CourseError
from course.grading import limits
from course.grading.run.session import (
    POLL_SECONDS,
    STUDENT_ENVIRONMENT,
    Cause,
    Launcher,
    Session,
    Stopped,
)
from course.grading.run.warm_up import Preload
from course.home import PACKAGE, course_variables

# Needed to load the libraries, and dropped in each fork.
_INHERITED = (
    "HOME",
    "LD_LIBRARY_PATH",
    "MPLCONFIGDIR",
    "OPENBLAS_CORETYPE",
    "TMPDIR",
    "XDG_CACHE_HOME",
)


class SandboxSession(Session):
    def __init__(
        self, pid: int, scratch: Path, channel: socket.socket, end: Callable[[], object]
    ) -> None:
        super().__init__(pid, scratch)
        self._channel, self._end = channel, end
        self._received = bytearray()
        channel.settimeout(limits.SECONDS)

    def _send(self, message: str) -> None:
        data = message.encode()
        self._channel.sendall(b"%d\n%s" % (len(data), data))

    def _receive(self) -> bytes | None:
        if not select.select([self._channel], [], [], POLL_SECONDS)[0]:
            return None
        if not (chunk := self._channel.recv(limits.MB)):
            raise Stopped(Cause.ENDED)
        self._received += chunk
        if len(self._received) > limits.REPLY_BYTES:
            raise Stopped(Cause.REPLY)
        if not chunk.endswith(b"\n"):
            return None
        reply, self._received = bytes(self._received), bytearray()
        return reply

    def close(self) -> None:
        self._channel.close()
        self._end()


class Sandbox(Launcher):
    """`private` lists paths that stay closed even if they lie among the libraries."""

    def __init__(self, root: Path, private: list[Path], preload: Preload) -> None:
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        closed = [path.resolve() for path in (PACKAGE, root, *private)]
        with theirs:
            self._server = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    f"{__package__}.fork_server",
                    str(theirs.fileno()),
                    json.dumps(preload),
                    *closed,
                ],
                env={
                    **inherited,
                    **STUDENT_ENVIRONMENT,
                    **course_variables(root),
                    "PATH": os.defpath,
                },
                cwd="/",
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                # Out of reach of Ctrl+C, so that it can tidy up when the grader goes.
                start_new_session=True,
            )

    def start(self) -> Session:
        ours, theirs = socket.socketpair()
        with theirs, self._lock:
            try:
                socket.send_fds(self._control, [b"fork"], [theirs.fileno()])
                pid, _, scratch = self._control.recv(8192).partition(b" ")
            except OSError:
                pid = b""
        if not pid:
            raise CourseError(
                "The sandbox has stopped. Marks so far are kept; run the command again."
            )
        return SandboxSession(int(pid), Path(os.fsdecode(scratch)), ours, lambda: self._end(pid))

    def _end(self, pid: bytes) -> None:
        try:
            self._control.send(pid)
        except OSError:  # the server is gone, and its forks have died with it
            return

    def close(self) -> None:
        self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._server.wait()
