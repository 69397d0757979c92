"""What the steps of grading hand to each other. These are also what a results folder stores."""

from dataclasses import dataclass, field
from typing import Any, Literal

from course.notebook_format import points_cell

Status = Literal["graded", "repaired", "not graded"]
# An answer is "open" if only a person can say what it is worth.
AnswerStatus = Literal["right", "wrong", "crashed", "stopped", "not attempted", "open"]
UNKNOWN_ASSIGNMENT = "unknown"


@dataclass
class Submission:
    """The version that counts, of one student's work on one assignment."""

    key: str  # one of the student's: a folder name, and nbgrader's student id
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


@dataclass(frozen=True)
class FileStatus:
    """One line of the account of files."""

    file: str
    status: Literal["graded", "superseded", "ignored", "refused"]
    reason: str = ""
    student: str = ""  # by label
    assignment: str = ""


@dataclass
class QuestionResult:
    name: str
    title: str
    points: float
    chapter: str
    written: bool
    answer: str  # as the student typed it
    outcome: AnswerStatus = "open"
    hint: str = ""
    mistake: str | None = None
    pictures: list[str] = field(default_factory=list)  # of a written answer, as data URLs

    @property
    def cell_id(self) -> str:
        return points_cell(self.name, self.written)

    @property
    def score(self) -> float | None:
        if self.outcome == "open":
            return None
        return float(self.points) if self.outcome == "right" else 0.0


@dataclass
class SubmissionResult:
    status: Status
    questions: list[QuestionResult] = field(default_factory=list)  # those that the notebook had
    notes: list[str] = field(default_factory=list)  # the student sees these
    flags: list[str] = field(default_factory=list)  # reasons for the instructor to look
    student_ids: list[str] = field(default_factory=list)  # whose numbers were used
    provisional: bool = False  # the clock or the machine had a part in it, so it is tried again

    @property
    def automatic_score(self) -> float:
        return sum(question.score or 0.0 for question in self.questions if not question.written)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "SubmissionResult":
        return cls(**{**data, "questions": [QuestionResult(**q) for q in data["questions"]]})


class NotGraded(Exception):
    """No result can be determined. The message is the cause, in words for the student too."""

    def __init__(self, cause: str, provisional: bool = False) -> None:
        super().__init__(cause)
        self.provisional = provisional


def format_points(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):g}"
