"""A submission's marks: the automatic ones, with those entered by hand on top."""

from collections.abc import Mapping
from dataclasses import dataclass

from course.grading.results import QuestionResult, SubmissionResult


@dataclass(frozen=True)
class HandEntry:
    """What a marker has entered for one question."""

    score: float | None = None
    extra: float = 0.0
    comment: str = ""
    stale: bool = False  # the answer, or its verdict, has changed since

    @property
    def content(self) -> list[object]:
        return [self.score, self.extra, self.comment]

    def __bool__(self) -> bool:
        return self.score is not None or bool(self.extra or self.comment)


@dataclass(frozen=True)
class Mark:
    question: QuestionResult
    hand: HandEntry

    @property
    def score(self) -> float | None:
        given = self.question.score if self.hand.score is None else self.hand.score
        return None if given is None else given + self.hand.extra


def marks_of(result: SubmissionResult | None, by_hand: Mapping[str, HandEntry]) -> list[Mark]:
    return [Mark(q, by_hand.get(q.name, HandEntry())) for q in (result.questions if result else [])]
