"""How a new result would move a submission's marks."""

from dataclasses import dataclass
from typing import Literal

from course.grading.record.marks import Mark
from course.grading.results import Submission, format_points

Cause = Literal["new submission", "regrade"]


@dataclass(frozen=True)
class Change:
    """One question's mark. None is no mark: the question is not asked, or not yet marked."""

    key: str
    assignment: str
    question: str
    before: float | None
    after: float | None
    points_before: float | None
    points_after: float | None
    cause: Cause

    @property
    def falls(self) -> bool:
        """Fewer points, or the same points out of more."""
        before, after = self.before or 0.0, self.after or 0.0
        if self.before is None or self.after is None:
            return after < before
        missed_before = (self.points_before or 0.0) - before
        return after < before or (self.points_after or 0.0) - after > missed_before + 1e-9

    def __str__(self) -> str:
        before, after = _text(self.before, self.points_before), _text(self.after, self.points_after)
        return f"{self.question} from {before} to {after}"


def changes_between(
    submission: Submission, old: list[Mark], new: list[Mark], cause: Cause
) -> list[Change]:
    before, after = (
        {m.question.name: (m.score, m.question.points) for m in ms} for ms in (old, new)
    )
    changes = []
    for name in before | after:
        (was, of), (now, now_of) = (marks.get(name, (None, None)) for marks in (before, after))
        if (was, of) != (now, now_of) and (was, now) != (None, None):
            where = submission.key, submission.assignment, name
            changes.append(Change(*where, was, now, of, now_of, cause))
    return changes


def _text(score: float | None, points: float | None) -> str:
    if points is None:
        return "not asked"
    return "no mark" if score is None else f"{format_points(score)} of {format_points(points)}"
