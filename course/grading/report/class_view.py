"""What an assignment's marks say about the class."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from course.grading.record.changes import Change
from course.grading.record.marks import Mark
from course.grading.report.rows import Row


@dataclass
class QuestionView:
    title: str = ""
    written: bool = False
    shares: list[float] = field(default_factory=list)  # of the points, for each marked answer
    outcomes: Counter[str] = field(default_factory=Counter)

    @property
    def earned(self) -> float | None:
        return statistics.fmean(self.shares) if self.shares else None


@dataclass
class ClassView:
    name: str
    rows: list[Row] = field(default_factory=list)
    absent: list[Row] = field(default_factory=list)
    questions: dict[str, QuestionView] = field(default_factory=lambda: defaultdict(QuestionView))
    # How many students hold each (question title, mistake, hint).
    misconceptions: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    # What a regrade that waits for --regrade would move, by student.
    held: dict[str, list[Change]] = field(default_factory=lambda: defaultdict(list))
    # The students whose marks reach no export, by the reason.
    not_exported: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    lost_files: list[str] = field(default_factory=list)

    def add(self, row: Row, marks: list[Mark]) -> None:
        self.rows.append(row)
        for mark in marks if row.score is not None else []:
            question, view = mark.question, self.questions[mark.question.name]
            view.title, view.written = question.title, question.written
            view.outcomes[question.outcome] += 1
            if mark.score is not None and question.points:
                view.shares.append(mark.score / question.points)
            if question.mistake:
                label = question.mistake.replace("_", " ").capitalize()
                self.misconceptions[question.title, label, question.hint] += 1

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def max_score(self) -> float:
        return max((row.max_score or 0 for row in self.rows), default=0)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def distribution(self) -> list[int]:
        """How many students have each whole number of automatic points, from 0 up."""
        most = int(self.max_score)
        counts = Counter(min(max(int(score), 0), most) for score in self.scores)
        return [counts[points] for points in range(most + 1)]

    @property
    def needing_a_look(self) -> list[Row]:
        return [row for row in self.rows if row.score is None or row.flags]

    @property
    def awaiting_marking(self) -> int:
        return sum(row.awaits_marking for row in self.rows)
