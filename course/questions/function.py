"""Questions whose answer is a function: compared with an oracle, or judged by its behaviour."""

import ast
import warnings
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from course.errors import CourseError
from course.questions.base import ComputedQuestion, HiddenTest, R, Routine, Student
from course.questions.excerpt import as_answer, as_public
from helpers.selfcheck.asking import ask
from helpers.selfcheck.check import PUBLIC_SEED
from helpers.selfcheck.judging import Criteria, ExpectedOutputs, Trial, Verdict, judge
from helpers.selfcheck.syntax import calls_into
from helpers.selfcheck.values import from_json, to_json


@dataclass(kw_only=True, eq=False)
class CalledQuestion(ComputedQuestion):
    # probe(answer, **inputs) runs in the student's process and is public. It builds whatever is
    # not plain data, such as a model, calls the answer and returns what is to be judged.
    probe: Routine | None = None
    ready_made: Sequence[str] = ()  # functions or modules that would do the task for the student
    # With `ready_made`, every method of `helpers` is switched off for the answer, but for these.
    allowed: Sequence[str] = ()
    _also_right: Routine | None = field(default=None, init=False)

    def also_right(self, function: R) -> R:
        """Register a right answer that is written unlike the model answer."""
        self._also_right = function
        return function

    @abstractmethod
    def test(self, rng: np.random.Generator) -> ExpectedOutputs | Criteria: ...

    def instructions(self) -> str:
        if not self.ready_made:
            return ""
        names = " or ".join(f"`{name}`" for name in self.ready_made)
        allowed = " and ".join(f"`{name}`" for name in self.allowed)
        return (
            f"Write the method yourself: an answer that uses {names}, or another ready-made "
            f"method, earns no points.{f' You may use {allowed}.' if allowed else ''}"
        )

    def released(self) -> dict[str, Any]:
        return {"hint": self.hint, "hints": self.hints, **self._rules}

    def hidden_test(self, rng: np.random.Generator) -> HiddenTest:
        test = self.test(rng)

        def verdict(reply: dict[str, Any], needed: list[ast.stmt], _: Student) -> Verdict:
            # Only Python functions can be switched off, so the code is read for the names too.
            if calls_into(needed, self.ready_made):
                reply = {"status": "ready-made", "detail": ""}
            return judge(test, reply, self.hints, self.hint)

        request = to_json({"name": self.name, "calls": test.calls, **self._rules})
        return HiddenTest(
            request, verdict, has_hidden_inputs=True, reads_the_code=bool(self.ready_made)
        )

    def mistaken_answer(self, mistake: str, student: Student) -> str:
        return as_answer(self.mistakes[mistake][0], self.name)

    def other_right_answer(self, student: Student) -> str:
        if self._also_right is None:
            raise CourseError(f"Question {self.name} needs a function marked with also_right.")
        return as_answer(self._also_right, self.name)

    def reply_of(self, function: Routine, calls: list[dict[str, Any]] | None) -> dict[str, Any]:
        """Ask one of our own functions exactly as a student's would be asked."""
        with warnings.catch_warnings(action="ignore"):
            copies = from_json(to_json(calls))
            return ask({self.name: function}, self.name, copies, self._probe_source)

    @property
    def _rules(self) -> dict[str, Any]:
        """How an answer is called, in the self-check and in grading alike."""
        return {"probe": self._probe_source, "ready_made": self.ready_made, "allowed": self.allowed}

    @property
    def _probe_source(self) -> str | None:
        return as_public(self.probe) if self.probe else None


@dataclass(kw_only=True, eq=False)
class Function(CalledQuestion):
    """A function that must agree with `oracle` on each set of inputs from `draw`."""

    draw: Callable[[np.random.Generator], list[dict[str, Any]]]
    tolerance: float = 1e-3  # lets an answer round to three decimals
    relative: float = 1e-4
    _oracle: Routine | None = field(default=None, init=False)

    def oracle(self, function: R) -> R:
        """Register the reference. It has the answer's signature, and is never released."""
        self._oracle = function
        return function

    def test(self, rng: np.random.Generator) -> ExpectedOutputs:
        if self._oracle is None:
            raise CourseError(f"Question {self.name} needs a function marked with oracle.")
        calls = self.draw(rng)
        mistaken = {name: self._outputs(wrong, calls) for name, (wrong, _) in self.mistakes.items()}
        expected = self._outputs(self._oracle, calls)
        return ExpectedOutputs(calls, expected, mistaken, self.tolerance, self.relative)

    def released(self) -> dict[str, Any]:
        examples = self.test(np.random.default_rng(PUBLIC_SEED))
        return {"kind": "function", **super().released(), "examples": asdict(examples)}

    def _outputs(self, function: Routine, calls: list[dict[str, Any]]) -> list[Any]:
        reply = self.reply_of(function, calls)
        if reply["status"] != "answered":
            raise CourseError(f"{function.__name__} of question {self.name} failed: {reply}")
        return reply["outputs"]


@dataclass(kw_only=True, eq=False)
class Behaviour(CalledQuestion):
    """A construction, repair or rule. `draw` and `criteria` are public; the hidden seed is not."""

    draw: Callable[[np.random.Generator], list[Trial]]
    criteria: Callable[[list[Trial], list[Any]], None]

    def test(self, rng: np.random.Generator) -> Criteria:
        return Criteria(self.draw(rng), self.criteria)

    def released(self) -> dict[str, Any]:
        public = {"draw": as_public(self.draw), "criteria": as_public(self.criteria)}
        return {"kind": "behaviour", **super().released(), **public}
