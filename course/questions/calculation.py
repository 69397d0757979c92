"""A hand calculation on the student's own numbers."""

import ast
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from course.errors import CourseError
from course.questions.base import ComputedQuestion, HiddenTest, R, Routine, Student
from helpers.selfcheck.judging import ExpectedOutputs, Verdict, judge
from helpers.selfcheck.personal import personal_numbers
from helpers.selfcheck.values import plain, to_json


def steps(first: float, last: float, step: float) -> list[float]:
    """The values from `first` to `last`, both included, free of floating-point dust."""
    return [round(first + k * step, 10) for k in range(round((last - first) / step) + 1)]


@dataclass(kw_only=True, eq=False)
class Calculation(ComputedQuestion):
    """The oracle and the mistakes take the numbers by name.

    A student gets the same value wherever an assignment repeats a name with the same options.
    """

    numbers: Mapping[str, Sequence[Any]]  # the values that each number can take
    practice: Mapping[str, Any]
    tolerance: float
    _oracle: Routine | None = field(default=None, init=False)

    def oracle(self, function: R) -> R:
        self._oracle = function
        return function

    def numbers_of(self, student: Student) -> dict[str, Any]:
        return personal_numbers(student.id, student.assignment, self.numbers, student.salt)

    def test(self, numbers: Mapping[str, Any]) -> ExpectedOutputs:
        if self._oracle is None:
            raise CourseError(f"Question {self.name} needs a function marked with oracle.")
        mistaken = {name: [plain(wrong(**numbers))] for name, (wrong, _) in self.mistakes.items()}
        return ExpectedOutputs(None, [plain(self._oracle(**numbers))], mistaken, self.tolerance)

    def instructions(self) -> str:
        return (
            "Run the next cell to see the numbers. The check judges the practice answer in full; "
            f"the points go to `{self.name}`, on your own numbers. "
            f"A value within {self.tolerance:g} of the exact one counts."
        )

    def released(self) -> dict[str, Any]:
        return {
            "kind": "calculation",
            "hint": self.hint,
            "hints": self.hints,
            "numbers": self.numbers,
            "practice": self.practice,
            "examples": asdict(self.test(self.practice)),
        }

    def hidden_test(self, rng: np.random.Generator) -> HiddenTest:
        def verdict(reply: dict[str, Any], _: list[ast.stmt], student: Student) -> Verdict:
            result = judge(self.test(self.numbers_of(student)), reply, self.hints, self.hint)
            if result.outcome == "wrong" and result.mistake is None:
                as_practice = judge(self.test(self.practice), reply, {}, "")
                if as_practice.outcome == "right":
                    hint = "This is the practice answer. Repeat the steps on your own numbers."
                    return Verdict("wrong", hint, "hands_in_the_practice_answer")
            return result

        return HiddenTest(to_json({"name": self.name}), verdict)

    def mistaken_answer(self, mistake: str, student: Student) -> str:
        own, practice = self.test(self.numbers_of(student)), self.test(self.practice)
        return self._typed(own.mistaken[mistake][0], practice.mistaken[mistake][0], extra_digits=2)

    def other_right_answer(self, student: Student) -> str:
        own, practice = self.test(self.numbers_of(student)), self.test(self.practice)
        return self._typed(own.expected[0], practice.expected[0], extra_digits=0)

    def solved_cell(self, written: str) -> str:
        return f"{self._first_line}\n\n### BEGIN SOLUTION\n{written}\n### END SOLUTION"

    def stub(self) -> str:
        return f"{self.name}_practice = ...\n{self.name} = ..."

    @property
    def _first_line(self) -> str:
        return f'practice, mine = check.numbers("{self.name}")'

    def _typed(self, own: Any, practice: Any, extra_digits: int) -> str:
        digits = math.ceil(-math.log10(self.tolerance)) + extra_digits
        return (
            f"{self._first_line}\n\n{self.name}_practice = {_rounded(practice, digits)!r}\n"
            f"{self.name} = {_rounded(own, digits)!r}"
        )


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item, digits) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item, digits) for item in value]
    return round(value, digits) if isinstance(value, float) else value
