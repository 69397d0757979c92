"""A student's process as the grader sees it: a conversation under limits."""

import contextlib
import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from course.grading import limits

POLL_SECONDS = 0.1
STUDENT_ENVIRONMENT = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory allowed
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Stopped(Exception):
    """The process hung, died or passed a limit. The message completes "It ..."."""


TOO_MUCH_MEMORY = f"used more than {limits.MEMORY_BYTES // limits.MB} MB of memory"
TOO_LARGE_A_RESULT = f"gave a result of more than {limits.REPLY_BYTES // limits.MB} MB"
ENDED = "ended its Python process"


class Session(ABC):
    def __init__(self, pid: int, scratch: Path) -> None:
        self._process = psutil.Process(pid)
        self._scratch = scratch

    @abstractmethod
    def _send(self, message: str) -> None: ...

    @abstractmethod
    def _receive(self) -> str | bytes | None:
        """The reply, or None if it has not come within POLL_SECONDS."""

    @abstractmethod
    def close(self) -> None: ...

    def request(self, message: str, seconds: float) -> dict[str, Any]:
        try:
            started, spent = time.monotonic(), self._processor_seconds()
            self._send(message)
            while (reply := self._receive()) is None:
                self._watch(seconds, time.monotonic() - started, self._processor_seconds() - spent)
            self._watch_space()  # now, or the next statement would take the blame
            answer = json.loads(reply)
        except (OSError, ValueError, RecursionError, psutil.Error):
            raise Stopped(ENDED) from None
        if not isinstance(answer, dict):
            raise Stopped(ENDED)
        if answer.get("error") == "MemoryError":
            raise Stopped(TOO_MUCH_MEMORY)
        return answer

    def _processes(self) -> list[psutil.Process]:
        return [self._process]

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for process in self._processes():
            with contextlib.suppress(psutil.Error):  # it ended while we looked
                total += measure(process)
        return total

    def _processor_seconds(self) -> float:
        return self._total(lambda process: sum(process.cpu_times()[:2]))

    def _watch(self, allowed: float, waited: float, computed: float) -> None:
        # Processor time decides, so that a busy grading machine costs no marks. Code that only
        # waits uses none, and is stopped by the clock.
        idle = computed < waited / 50
        if computed > allowed or waited > (allowed if idle else 10 * allowed):
            raise Stopped(f"ran for more than {allowed:g} s")
        self._watch_space()

    def _watch_space(self) -> None:
        if self._total(lambda process: process.memory_info().rss) > limits.MEMORY_BYTES:
            raise Stopped(TOO_MUCH_MEMORY)
        waiting, files, size = [str(self._scratch)], 0, 0
        while waiting and files <= limits.SCRATCH_FILES:
            try:
                for entry in list(os.scandir(waiting.pop())):
                    files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
            except FileNotFoundError:  # deleted while we looked
                continue
        if files > limits.SCRATCH_FILES or size > limits.SCRATCH_BYTES:
            megabytes = limits.SCRATCH_BYTES // limits.MB
            raise Stopped(f"wrote more than {megabytes} MB or {limits.SCRATCH_FILES} files")


class Launcher(ABC):
    """Starts a fresh process for each attempt at a submission. Several threads may share it."""

    @abstractmethod
    def start(self) -> Session: ...

    @abstractmethod
    def close(self) -> None: ...
