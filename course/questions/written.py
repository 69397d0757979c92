"""A written answer, marked by a person in formgrader."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from course.questions.base import Question


@dataclass(kw_only=True, eq=False)
class Written(Question):
    rubric: Sequence[str]  # a point each; students see it, so it must not hold the answer
    points: float = field(init=False)

    def __post_init__(self) -> None:
        self.points = len(self.rubric)

    def instructions(self) -> str:
        listed = "\n".join(f"- {criterion}" for criterion in self.rubric)
        return f"Your instructor marks this answer, with a point for each of these:\n\n{listed}"
