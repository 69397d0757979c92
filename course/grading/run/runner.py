"""Run a notebook's steps, asking for each answer on the way. What hangs or dies is left out."""

import builtins
import contextlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from course.errors import CourseError
from course.grading import limits
from course.grading.repair.statements import Statement
from course.grading.repair.steps import Ask, Step
from course.grading.results import NotGraded
from course.grading.run.session import Launcher, Session, Stopped

_START_SECONDS = 120.0
_LONGEST_CHAIN = 20  # of statements that each need one from further down
_SETTLED = ("answered", "ready-made")


class Request(NamedTuple):
    text: str
    has_hidden_inputs: bool = False


class Raised(NamedTuple):
    error: str
    detail: str
    undefined: str  # the name that a NameError missed

    def __str__(self) -> str:
        text = f"{self.error}: {self.detail}"[:250].encode(errors="replace").decode()
        return " ".join(text.split()).rstrip(".: ")


@dataclass
class Run:
    replies: dict[str, dict[str, Any]] = field(default_factory=dict)
    asked_at: dict[str, Ask] = field(default_factory=dict)  # where each reply was given
    stopped: dict[Step, Stopped] = field(default_factory=dict)
    errors: dict[Statement, Raised] = field(default_factory=dict)
    flooded: list[Statement] = field(default_factory=list)
    too_early: list[Statement] = field(default_factory=list)

    @property
    def stopped_statements(self) -> dict[Statement, Stopped]:
        return {step: stop for step, stop in self.stopped.items() if isinstance(step, Statement)}


def run_notebook(
    launcher: Launcher, steps: list[Step], requests: dict[str, Request], seconds: float
) -> Run:
    """After a stop, a fresh process starts from the top without the culprit.

    A statement that runs below a hidden test could quote its inputs in an error. So if any such
    statement has something to report, the report comes from a second run that asks nothing.
    """
    runner = _Runner(launcher, requests, seconds)
    runner.run_all(steps)
    if runner.may_have_leaked:
        runner.run.errors, runner.run.flooded, runner.run.too_early = {}, [], []
        runner.run_all([step for step in steps if isinstance(step, Statement)])
    return runner.run


class _Runner:
    def __init__(self, launcher: Launcher, requests: dict[str, Request], seconds: float) -> None:
        self.run = Run()
        self.may_have_leaked = False
        self._launcher, self._requests, self._seconds = launcher, requests, seconds
        self._asked: set[Ask] = set()
        self._stopped_once: set[Step] = set()
        self._waited = self._computed = 0.0  # in the processes that have ended
        self._session: Session
        self._has_seen_hidden_inputs = False

    def run_all(self, steps: list[Step]) -> None:
        while True:
            with contextlib.closing(self._launcher.start()) as self._session:
                self._greet()
                try:
                    return self._from_the_top([s for s in steps if s not in self.run.stopped])
                except Stopped:
                    continue
                finally:
                    self._waited += self._session.waited
                    self._computed += self._session.computed

    def _greet(self) -> None:
        """No student's code has run yet, so any fault is ours, and must not become a mark."""
        self._has_seen_hidden_inputs = False
        try:
            fault = self._session.request("start", _START_SECONDS).get("fault")
        except Stopped as stop:
            fault = f"it {stop}"
        if fault:
            raise CourseError(f"A grading process could not start: {fault}. No mark has changed.")

    def _from_the_top(self, steps: list[Step]) -> None:
        below: dict[str, list[Statement]] = {}  # what binds each name, the nearest last
        for step in reversed(steps):
            for name in step.binds if isinstance(step, Statement) else ():
                below.setdefault(name, []).append(step)  # type: ignore[arg-type]
        for step in steps:
            if isinstance(step, Ask):
                self._ask(step)
                continue
            for name in step.binds:
                below[name].pop()
            self._execute(step)
            if step.binds and self._supply(step, below, []):
                self.run.too_early.append(step)

    def _ask(self, ask: Ask) -> None:
        earlier = self.run.replies.get(ask.name, {}).get("status")
        if ask in self._asked or (ask.is_fallback and earlier in (*_SETTLED, "stopped")):
            return
        request = self._requests[ask.name]
        self._has_seen_hidden_inputs |= request.has_hidden_inputs
        try:
            reply = _trusted(self._request(ask, f"ask {request.text}"))
        except Stopped as stop:
            if ask in self.run.stopped:
                self._keep(ask, {"status": "stopped", "cause": str(stop)})
            raise
        self._keep(ask, reply)

    def _keep(self, ask: Ask, reply: dict[str, Any]) -> None:
        """The last reply that can be judged counts; failing that, the first that says why not."""
        self._asked.add(ask)
        earlier = self.run.replies.get(ask.name, {"status": "missing"})
        if reply["status"] in _SETTLED or earlier["status"] == "missing":
            self.run.replies[ask.name], self.run.asked_at[ask.name] = reply, ask

    def _supply(
        self, statement: Statement, below: dict[str, list[Statement]], tried: list[Statement]
    ) -> bool:
        """Mend a NameError as the student did: run the definition further down, and try again."""
        supplied = False
        while (error := self.run.errors.get(statement)) and len(tried) < _LONGEST_CHAIN:
            source = next(
                (s for s in reversed(below.get(error.undefined, [])) if s not in tried), None
            )
            if source is None:
                break
            tried.append(source)
            self._execute(source)
            self._supply(source, below, tried)
            self._execute(statement)
            supplied = True
        return supplied and statement not in self.run.errors

    def _execute(self, statement: Statement) -> None:
        self.run.errors.pop(statement, None)
        verb = f"run:{statement.output_number}" if statement.output_number else "run"
        reply = self._request(statement, f"{verb} {statement.source}")
        raised = reply.get("error") not in (None, "NotImplementedError")
        printed = reply.get("printed")
        flooded = isinstance(printed, int) and printed > limits.PRINTED_CHARACTERS
        if raised:
            self.run.errors[statement] = Raised(*(str(reply.get(key)) for key in Raised._fields))
        if flooded:
            self.run.flooded.append(statement)
        self.may_have_leaked |= self._has_seen_hidden_inputs and (raised or flooded)

    def _request(self, step: Step, message: str) -> dict[str, Any]:
        waited = self._waited + self._session.waited
        if waited >= limits.SUBMISSION_FACTOR * max(self._seconds, limits.SECONDS):
            raise NotGraded(
                "The notebook as a whole ran past the time limit for one submission.",
                provisional=self._computed + self._session.computed < waited / 2,
            )
        try:
            return self._session.request(message, self._seconds)
        except Stopped as stop:
            if not stop.may_be_the_machine or step in self._stopped_once:
                self.run.stopped[step] = stop
            self._stopped_once.add(step)
            raise


def _trusted(reply: dict[str, Any]) -> dict[str, Any]:
    """Keep only what cannot carry a hidden input into feedback. Outputs go to the judge alone."""
    status, outputs = reply.get("status"), reply.get("outputs")
    if status == "answered" and isinstance(outputs, list) and outputs:
        return {"status": status, "outputs": outputs}
    if status in ("missing", "ready-made"):
        return {"status": status, "detail": ""}
    kind = getattr(builtins, str(reply.get("error")), None)
    known = isinstance(kind, type) and issubclass(kind, BaseException)
    return {"status": "crashed", "error": reply["error"] if known else "an error", "detail": ""}
