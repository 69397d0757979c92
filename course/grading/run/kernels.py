"""Grading without isolation, on ordinary Jupyter kernels, for systems that have no sandbox."""

import ast
import contextlib
import os
import queue
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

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
from course.home import course_variables

_NO_INSTALLS = {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1", "CONDA_DRY_RUN": "1"}
# A socket's path may hold 103 bytes on macOS, and TMPDIR can be longer than that.
_SHORT_PATH = None if sys.platform == "win32" else "/tmp"


def serve_expression(message: str) -> str:
    """Python that answers a message inside a kernel, whatever names the notebook has changed."""
    return f"__import__('{__package__}.student_side', fromlist=['serve']).serve({message!r})"


class _ThisPython(KernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        options = ["--HistoryManager.enabled=False", "--IPKernelApp.capture_fd_output=False"]
        return KernelSpec(argv=command + options, language="python")


class KernelSession(Session):
    def __init__(self, root: Path, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._folder = tempfile.TemporaryDirectory(
            prefix="course-scratch-", dir=_SHORT_PATH, ignore_cleanup_errors=True
        )
        scratch = Path(self._folder.name, "work")
        scratch.mkdir()
        self._manager = _ThisPython(connection_file=str(scratch.with_name("kernel.json")))
        if sys.platform != "win32":  # files, unlike ports, cannot be taken by another kernel
            self._manager.transport, self._manager.ip = "ipc", str(scratch.with_name("k"))
        # A profile of its own keeps the instructor's start-up files out of the marks.
        own = {**course_variables(root), "IPYTHONDIR": str(scratch.with_name("profile"))}
        self._manager.start_kernel(
            cwd=scratch,
            env={**os.environ, **STUDENT_ENVIRONMENT, **_NO_INSTALLS, **own},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        super().__init__(self._manager.provisioner.pid, scratch)  # type: ignore[union-attr]
        self._client = self._manager.blocking_client()
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def _processes(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]

    def _send(self, message: str) -> None:
        expressions = {"reply": serve_expression(message)}
        self._client.execute("", silent=True, user_expressions=expressions, allow_stdin=False)

    def _receive(self) -> str | None:
        if self._stopping.is_set():
            raise CourseError("Grading has stopped.")
        try:
            content = self._client.get_shell_msg(timeout=POLL_SECONDS)["content"]
        except queue.Empty:
            if self._manager.is_alive():
                return None
            raise Stopped(Cause.ENDED) from None
        text = (
            content.get("user_expressions", {}).get("reply", {}).get("data", {}).get("text/plain")
        )
        if text is None:
            raise Stopped(Cause.ENDED)
        if len(text) > limits.REPLY_BYTES:
            raise Stopped(Cause.REPLY)
        return str(ast.literal_eval(text))

    def close(self) -> None:
        self._client.shell_channel.stop()
        with contextlib.suppress(psutil.Error):
            for process in self._processes()[1:]:
                process.kill()
        self._manager.shutdown_kernel(now=True)
        self._client.context.destroy(linger=0)
        self._folder.cleanup()


class Kernels(Launcher):
    def __init__(self, root: Path) -> None:
        self._root, self._stopping = root, threading.Event()

    def start(self) -> Session:
        return KernelSession(self._root, self._stopping)

    def close(self) -> None:
        self._stopping.set()
