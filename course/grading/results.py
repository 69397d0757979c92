"""What the steps of grading hand to each other. These are also what a results folder stores."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["graded", "repaired", "not graded"]
UNKNOWN_ASSIGNMENT = "unknown"


@dataclass(frozen=True)
class Author:
    """Who handed something in. `label` tells students apart; `name` need not."""

    label: str
    name: str = ""
    lms: Literal["", "moodle", "canvas"] = ""
    lms_id: str = ""


@dataclass(frozen=True)
class Enrolled:
    """One row of a roster."""

    name: str
    ids: list[str]
    logins: list[str]
    lms_id: str = ""

    @property
    def label(self) -> str:
        if self.lms_id:
            return f"{self.name} ({self.lms_id})"
        return (*self.ids, *self.logins, self.name)[0]


@dataclass
class Submission:
    key: str  # the author as a folder name, and as nbgrader's student id
    author: Author
    assignment: str
    file: str  # its path in what was handed over
    digest: str
    typed_id: str = ""
    problem: str = ""  # why it cannot be read
    late: bool = False
    flags: list[str] = field(default_factory=list)  # for the instructor alone
    superseded: list[str] = field(default_factory=list)  # digests of the other versions
    upload: int = 0  # Canvas numbers its uploads in order
    earlier_score: float = 0.0  # the most automatic points of any version that this replaced

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Submission":
        return cls(**{**data, "author": Author(**data["author"])})


@dataclass
class QuestionResult:
    name: str
    title: str
    points: int
    chapter: str
    written: bool
    answer: str  # as the student typed it
    # right, wrong, crashed, stopped or not attempted; "open" if only a person can say
    outcome: str = "open"
    hint: str = ""
    mistake: str | None = None

    @property
    def cell_id(self) -> str:
        """The cell that carries the points, in the notebook and in the gradebook."""
        return f"answer-{self.name}" if self.written else f"check-{self.name}"

    @property
    def score(self) -> float | None:
        if self.outcome == "open":
            return None
        return float(self.points) if self.outcome == "right" else 0.0


@dataclass
class Result:
    status: Status
    questions: list[QuestionResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # the student sees these
    flags: list[str] = field(default_factory=list)  # reasons for the instructor to look
    student_ids: list[str] = field(default_factory=list)  # whose numbers were used
    changed: list[str] = field(default_factory=list)  # cells that changed under a hand mark

    @property
    def automatic_score(self) -> float:
        return sum(question.score or 0.0 for question in self.questions if not question.written)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        return cls(**{**data, "questions": [QuestionResult(**q) for q in data["questions"]]})


class NotGraded(Exception):
    """No result can be determined. The message is the cause, in words for the student too."""
