"""A submission's marks: the automatic ones, with those entered by hand on top."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from course.grading.record.store import HandMark, Record
from course.grading.results import Author, QuestionResult, Result


@dataclass(frozen=True)
class Mark:
    question: QuestionResult
    hand: HandMark
    comment: str

    @property
    def score(self) -> float | None:
        given = self.question.score if self.hand.score is None else self.hand.score
        return None if given is None else given + self.hand.extra


@dataclass
class Row:
    """One line of grades.csv. A score of None could not be determined, or is yet to be given."""

    author: Author
    assignment: str
    status: str = "not graded"
    score: float | None = None
    max_score: int | None = None
    written_score: float | None = None
    written_max: int | None = None
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    name: str = ""
    student_ids: list[str] = field(default_factory=list)
    late: bool = False
    file: str = ""
    feedback: str = ""

    @property
    def total(self) -> float | None:
        if self.score is None or self.written_score is None:
            return None
        return self.score + self.written_score

    @property
    def total_max(self) -> int | None:
        return None if self.max_score is None else self.max_score + (self.written_max or 0)

    @property
    def awaits_marking(self) -> bool:
        return self.score is not None and self.written_score is None


def marks_of(record: Record) -> list[Mark]:
    return [
        Mark(
            q, record.marks.get(q.cell_id, HandMark()), record.comments.get(f"answer-{q.name}", "")
        )
        for q in (record.result.questions if record.result else [])
    ]


def row_of(record: Record, marks: list[Mark]) -> Row:
    submission = record.submission
    result = record.result or Result("not graded", notes=["Grading was interrupted. Run it again."])
    row = Row(
        submission.author,
        submission.assignment,
        notes=result.notes,
        flags=[*submission.flags, *result.flags, *_doubts(marks)],
        name=submission.author.name,
        student_ids=result.student_ids,
        late=submission.late,
        file=submission.file,
    )
    if marks:
        row.score, row.max_score = _sums([mark for mark in marks if not mark.question.written])
        row.written_score, row.written_max = _sums([m for m in marks if m.question.written])
    if row.score is not None:  # by the grader or, where it could not, by hand
        row.status = "repaired" if result.status == "repaired" else "graded"
    if row.score is not None and row.score < submission.earlier_score:
        row.flags.append(
            f"An earlier version earned {submission.earlier_score:g} automatic points."
        )
    return row


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):g}"


def _sums(marks: list[Mark]) -> tuple[float | None, int]:
    scores = [mark.score for mark in marks if mark.score is not None]
    return sum(scores) if len(scores) == len(marks) else None, sum(m.question.points for m in marks)


def _doubts(marks: list[Mark]) -> Iterator[str]:
    for mark in marks:
        name, score = mark.question.name, mark.hand.score
        if mark.hand.stale:
            yield f"{name} has changed since it was marked by hand. The mark is kept; check it."
        if score is not None and not 0 <= score <= mark.question.points:
            yield f"{name} was given {score:g} by hand, out of {mark.question.points}."
