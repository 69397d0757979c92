"""What every kind of question has in common."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from helpers.selfcheck.judging import Verdict

Routine = Callable[..., Any]
R = TypeVar("R", bound=Routine)


@dataclass(frozen=True)
class Student:
    """Whose numbers a calculation uses."""

    assignment: str
    id: str
    salt: str = ""  # from the course's seed


@dataclass(frozen=True)
class HiddenTest:
    """A request to send to the student's process, and the judge of its reply.

    If it `reads_the_code`, the judge is also shown the statements that the answer depends on.
    """

    request: str
    judge: Callable[[dict[str, Any], list[ast.stmt], Student], Verdict]
    has_hidden_inputs: bool = False
    reads_the_code: bool = False


@dataclass(kw_only=True, eq=False)
class Question(ABC):
    name: str  # the variable or function that holds the answer
    title: str
    points: float
    chapter: str = ""  # the page to reread, as its file name without the suffix

    @abstractmethod
    def instructions(self) -> str:
        """Markdown that follows the prompt, so that wording and marking cannot disagree."""


@dataclass(kw_only=True, eq=False)
class AutomaticQuestion(Question):
    hint: str  # for a wrong answer that is none of the known mistakes

    @property
    @abstractmethod
    def hints(self) -> dict[str, str]:
        """The hint of each known mistake, by the mistake's name."""

    @abstractmethod
    def released(self) -> dict[str, Any]:
        """What the self-check may know."""

    @abstractmethod
    def hidden_test(self, rng: np.random.Generator) -> HiddenTest: ...

    @abstractmethod
    def mistaken_answer(self, mistake: str, student: Student) -> str:
        """The answer cell of a student who makes a known mistake."""

    @abstractmethod
    def other_right_answer(self, student: Student) -> str:
        """An answer cell that is right, but written unlike the model answer."""

    def solved_cell(self, written: str) -> str:
        """The model answer's cell, given what the notebook's source holds for it."""
        return written

    def stub(self) -> str:
        """What stands in the student's cell in place of the solution."""
        return "raise NotImplementedError  # replace this line with your code"


@dataclass(kw_only=True, eq=False)
class ComputedQuestion(AutomaticQuestion):
    """A question whose known mistakes are functions, registered with a decorator."""

    mistakes: dict[str, tuple[Routine, str]] = field(default_factory=dict, init=False)

    def mistake(self, hint: str) -> Callable[[R], R]:
        """Register a wrong answer. The function's name is the misconception's name in reports."""

        def register(function: R) -> R:
            self.mistakes[function.__name__] = (function, hint)
            return function

        return register

    @property
    def hints(self) -> dict[str, str]:
        return {name: hint for name, (_, hint) in self.mistakes.items()}
