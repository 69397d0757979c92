"""Run a notebook's statements, then ask for its answers. What hangs or dies is left out."""

import builtins
import contextlib
import time
from dataclasses import dataclass, field
from typing import Any

from course.errors import CourseError
from course.grading import limits
from course.grading.repair import Statement
from course.grading.results import NotGraded
from course.grading.run.session import Launcher, Session, Stopped

_START_SECONDS = 120.0


@dataclass
class Run:
    replies: dict[str, dict[str, Any]] = field(default_factory=dict)
    stopped: dict[Statement, str] = field(default_factory=dict)  # completes "It ..."
    errors: dict[Statement, str] = field(default_factory=dict)  # raised before any hidden input
    flooded: list[Statement] = field(default_factory=list)


def run_notebook(
    launcher: Launcher, statements: list[Statement], requests: dict[str, str], seconds: float
) -> Run:
    """After a stop, a fresh process starts from the top without the culprit.

    Hidden inputs are sent only once every statement has run, and neither the process nor its
    folder outlives a stop. So no statement's error message can quote them.
    """
    run = Run()
    deadline = time.monotonic() + limits.SUBMISSION_FACTOR * max(seconds, limits.SECONDS)

    def request(session: Session, message: str) -> dict[str, Any]:
        if time.monotonic() > deadline:
            raise NotGraded("The notebook as a whole ran past the time limit for one submission.")
        return session.request(message, seconds)

    def execute(session: Session, statement: Statement) -> None:
        try:
            reply = request(session, f"run {statement.source}")
        except Stopped as stop:
            run.stopped[statement] = str(stop)
            raise
        run.errors.pop(statement, None)
        if "error" in reply:
            run.errors[statement] = f"{reply['error']}: {reply.get('detail')}"[:250].rstrip(": ")
        if isinstance(printed := reply.get("printed"), int) and printed > limits.PRINTED_CHARACTERS:
            run.flooded.append(statement)

    def answer(session: Session, name: str) -> None:
        try:
            run.replies[name] = _trusted(request(session, f"ask {requests[name]}"))
        except Stopped as stop:
            run.replies[name] = {"status": "stopped", "cause": str(stop)}
            raise

    while len(run.replies) < len(requests):
        with contextlib.closing(launcher.start()) as session:
            _greet(session)
            with contextlib.suppress(Stopped):
                remaining = [statement for statement in statements if statement not in run.stopped]
                for statement in remaining:
                    execute(session, statement)
                for statement in _run_too_early(remaining, run.errors):
                    execute(session, statement)
                for name in [name for name in requests if name not in run.replies]:
                    answer(session, name)
    return run


def _greet(session: Session) -> None:
    try:
        session.request("start", _START_SECONDS)
    except Stopped as stop:  # no student's code has run, so the fault is ours
        raise CourseError(f"A grading process could not start: it {stop}.") from None


def _run_too_early(statements: list[Statement], errors: dict[Statement, str]) -> list[Statement]:
    """Definitions that used a name from further down, as when cells are run out of order."""
    early = []
    bound_later: set[str] = set()
    for statement in reversed(statements):
        binds = statement.binds
        if errors.get(statement, "").startswith("NameError") and binds - bound_later:
            early.append(statement)
        elif statement not in errors:
            bound_later |= binds
    return early[::-1]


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
