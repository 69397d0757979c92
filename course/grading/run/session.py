"""A student's process as the grader sees it: a conversation under limits."""

import contextlib
import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any

import psutil

from course.grading import limits

POLL_SECONDS = 0.1
_LONGEST_POLL = 2.0  # a longer one means that we were suspended, or the whole machine was
_TOO_QUICK_TO_FILL = 0.005  # seconds in which neither memory nor the disk can fill up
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


class Cause(Enum):
    """Why a process was stopped. Each text completes "It ..."."""

    PROCESSOR = "ran for more than {seconds:g} s"
    CLOCK = "ran for more than {seconds:g} s, most of it waiting"
    ENDED = "ended its Python process"
    MEMORY = f"used more than {limits.MEMORY_BYTES // limits.MB} MB of memory"
    REPLY = f"gave a result of more than {limits.REPLY_BYTES // limits.MB} MB"
    DISK = f"wrote more than {limits.SCRATCH_BYTES // limits.MB} MB or {limits.SCRATCH_FILES} files"


class Stopped(Exception):
    def __init__(self, cause: Cause, seconds: float = 0.0) -> None:
        super().__init__(cause.value.format(seconds=seconds))
        # A busy machine keeps any process waiting, and one that is short of memory kills it.
        self.may_be_the_machine = cause in (Cause.CLOCK, Cause.ENDED)


class Session(ABC):
    def __init__(self, pid: int, scratch: Path) -> None:
        self._process = psutil.Process(pid)
        self._scratch = scratch
        self.waited = self.computed = 0.0  # seconds, over all the requests that were not instant

    @abstractmethod
    def _send(self, message: str) -> None: ...

    @abstractmethod
    def _receive(self) -> str | bytes | None:
        """The reply, or None if it has not come within POLL_SECONDS."""

    @abstractmethod
    def close(self) -> None: ...

    def request(self, message: str, seconds: float) -> dict[str, Any]:
        try:
            started = time.monotonic()
            self._send(message)
            reply = self._receive() or self._wait(seconds)
            if time.monotonic() - started > _TOO_QUICK_TO_FILL:
                self._watch_space()  # now, or the next statement would take the blame
            answer = json.loads(reply)
        except (OSError, ValueError, RecursionError, psutil.Error):
            raise Stopped(Cause.ENDED) from None
        if not isinstance(answer, dict):
            raise Stopped(Cause.ENDED)
        if answer.get("error") == "MemoryError":
            raise Stopped(Cause.MEMORY)
        return answer

    def _wait(self, allowed: float) -> str | bytes:
        """Processor time decides, so that a busy or paused grading machine costs no marks."""
        waited = computed = 0.0
        clock, processor = time.monotonic(), self._processor_seconds()
        while not (reply := self._receive()):
            before, clock, processor = (
                (clock, processor),
                time.monotonic(),
                self._processor_seconds(),
            )
            if (passed := clock - before[0]) < _LONGEST_POLL:
                used = max(processor - before[1], 0.0)
                waited, self.waited = waited + passed, self.waited + passed
                computed, self.computed = computed + used, self.computed + used
            if computed > allowed:
                raise Stopped(Cause.PROCESSOR, allowed)
            # Code that only waits uses no processor time, and is stopped by the clock.
            if waited > (allowed if computed < waited / 50 else 10 * allowed):
                raise Stopped(Cause.CLOCK, allowed)
            self._watch_space()
        return reply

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

    def _watch_space(self) -> None:
        if self._total(lambda process: process.memory_info().rss) > limits.MEMORY_BYTES:
            raise Stopped(Cause.MEMORY)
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
            raise Stopped(Cause.DISK)


class Launcher(ABC):
    """Starts a fresh process for each attempt at a submission. Several threads may share it."""

    @abstractmethod
    def start(self) -> Session: ...

    @abstractmethod
    def close(self) -> None: ...
