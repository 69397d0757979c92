"""One student's standing in one assignment: a line of grades.csv."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from course.grading.record.marks import Mark
from course.grading.record.store import Record
from course.grading.results import format_points


@dataclass
class Row:
    """A score of None could not be determined, or is yet to be given."""

    student: str  # by label
    assignment: str
    status: str = "not graded"
    score: float | None = None
    max_score: float | None = None
    written_score: float | None = None
    written_max: float | None = None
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
    def total_max(self) -> float | None:
        return None if self.max_score is None else self.max_score + (self.written_max or 0)

    @property
    def awaits_marking(self) -> bool:
        return self.score is not None and self.written_score is None


def row_of(label: str, record: Record) -> Row:
    submission, result, marks = record.submission, record.result, record.marks
    row = Row(label, submission.assignment, late=submission.late, file=submission.file)
    row.flags = list(submission.flags)
    if result is None:
        row.status, row.notes = "waiting", ["This version has not been graded yet."]
        return row
    row.notes, row.student_ids = result.notes, result.student_ids
    row.flags += [*result.flags, *_doubts(marks)]
    if result.provisional:
        row.flags.append("The clock or the machine may be to blame, so the next run tries again.")
    if marks:
        row.score, row.max_score = _sums([mark for mark in marks if not mark.question.written])
        row.written_score, row.written_max = _sums([m for m in marks if m.question.written])
    if row.score is not None:  # by the grader or, where it could not, by hand
        row.status = "repaired" if result.status == "repaired" else "graded"
    if row.score is not None and row.score < submission.earlier_score:
        earlier = format_points(submission.earlier_score)
        row.flags.append(f"An earlier version earned {earlier} automatic points.")
    return row


def _sums(marks: list[Mark]) -> tuple[float | None, float]:
    scores = [mark.score for mark in marks if mark.score is not None]
    return sum(scores) if len(scores) == len(marks) else None, sum(m.question.points for m in marks)


def _doubts(marks: list[Mark]) -> Iterator[str]:
    for mark in marks:
        name, hand = mark.question.name, mark.hand
        if hand.stale:
            entered = {
                "mark": hand.score is not None,
                "extra credit": hand.extra,
                "comment": hand.comment,
            }
            kept = " and ".join(what for what, is_there in entered.items() if is_there)
            yield f"{name} has changed since it was marked by hand. Check its {kept}."
        if hand.score is not None and not 0 <= hand.score <= mark.question.points:
            yield f"{name} was given {hand.score:g} by hand, out of {mark.question.points:g}."
