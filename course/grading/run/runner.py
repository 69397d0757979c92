"""Run a notebook's statements, then ask for its answers. What hangs or dies is left out."""

import builtins
import contextlib
import re
import time
from dataclasses import dataclass, field
from typing import Any

from course.errors import CourseError
from course.grading import limits
from course.grading.results import NotGraded
from course.grading.run.session import ENDED, Launcher, Session, Stopped
from course.grading.statements import Statement

_START_SECONDS = 120.0
_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_LONGEST_CHAIN = 20  # of statements that each need one from further down


@dataclass
class Run:
    replies: dict[str, dict[str, Any]] = field(default_factory=dict)
    stopped: dict[Statement, str] = field(default_factory=dict)  # completes "It ..."
    errors: dict[Statement, str] = field(default_factory=dict)  # raised before any hidden input
    flooded: list[Statement] = field(default_factory=list)
    too_early: list[Statement] = field(default_factory=list)


def run_notebook(
    launcher: Launcher, statements: list[Statement], requests: dict[str, str], seconds: float
) -> Run:
    """After a stop, a fresh process starts from the top without the culprit.

    Hidden inputs are sent only once every statement has run, and neither the process nor its
    folder outlives a stop. So no statement's error message can quote them.
    """
    runner = _Runner(statements, seconds)
    while waiting := [name for name in requests if name not in runner.run.replies]:
        with contextlib.closing(launcher.start()) as session:
            _greet(session)
            with contextlib.suppress(Stopped):
                runner.from_the_top(session)
                for name in waiting:
                    runner.ask(session, name, requests[name])
    return runner.run


class _Runner:
    def __init__(self, statements: list[Statement], seconds: float) -> None:
        self.run = Run()
        self._statements, self._seconds = statements, seconds
        self._deadline = time.monotonic() + limits.SUBMISSION_FACTOR * max(seconds, limits.SECONDS)
        self._died_once: set[Statement | str] = set()

    def from_the_top(self, session: Session) -> None:
        below = [s for s in reversed(self._statements) if s not in self.run.stopped]
        while below:
            statement = below.pop()
            self._execute(session, statement)
            if statement.binds and self._supply(session, statement, below, []):
                self.run.too_early.append(statement)

    def ask(self, session: Session, name: str, request: str) -> None:
        try:
            self.run.replies[name] = _trusted(self._request(session, f"ask {request}"))
        except Stopped as stop:
            if self._is_to_blame(name, stop):
                self.run.replies[name] = {"status": "stopped", "cause": str(stop)}
            raise

    def _supply(
        self, session: Session, statement: Statement, below: list[Statement], tried: list[Statement]
    ) -> bool:
        """Mend a NameError as the student did: run the definition further down, and try again."""
        supplied = False
        while undefined := _UNDEFINED.match(self.run.errors.get(statement, "")):
            source = next((s for s in below if undefined[1] in s.binds and s not in tried), None)
            if source is None or len(tried) == _LONGEST_CHAIN:
                break
            tried.append(source)
            self._execute(session, source)
            self._supply(session, source, below, tried)
            self._execute(session, statement)
            supplied = True
        return supplied and statement not in self.run.errors

    def _execute(self, session: Session, statement: Statement) -> None:
        run = self.run
        run.errors.pop(statement, None)
        try:
            reply = self._request(session, f"run {statement.source}")
        except Stopped as stop:
            if self._is_to_blame(statement, stop):
                run.stopped[statement] = str(stop)
            raise
        if "error" in reply:
            run.errors[statement] = f"{reply['error']}: {reply.get('detail')}"[:250].rstrip(": ")
        if isinstance(printed := reply.get("printed"), int) and printed > limits.PRINTED_CHARACTERS:
            run.flooded.append(statement)

    def _request(self, session: Session, message: str) -> dict[str, Any]:
        if time.monotonic() > self._deadline:
            raise NotGraded("The notebook as a whole ran past the time limit for one submission.")
        return session.request(message, self._seconds)

    def _is_to_blame(self, suspect: Statement | str, stop: Stopped) -> bool:
        """A process can be killed from outside, so a death counts only when it comes again."""
        certain = str(stop) != ENDED or suspect in self._died_once
        self._died_once.add(suspect)
        return certain


def _greet(session: Session) -> None:
    try:
        session.request("start", _START_SECONDS)
    except Stopped as stop:  # no student's code has run, so the fault is ours
        raise CourseError(f"A grading process could not start: it {stop}.") from None


def _trusted(reply: dict[str, Any]) -> dict[str, Any]:
    """Keep only what cannot carry a hidden input into feedback. Outputs go to the judge alone."""
    if (
        reply.get("status") == "answered"
        and isinstance(reply.get("outputs"), list)
        and reply["outputs"]
    ):
        return {"status": "answered", "outputs": reply["outputs"]}
    if reply.get("status") == "missing":
        return {"status": "missing"}
    kind = getattr(builtins, str(reply.get("error")), None)
    known = isinstance(kind, type) and issubclass(kind, BaseException)
    return {"status": "crashed", "error": reply["error"] if known else "an error", "detail": ""}
