"""Grade one notebook: repair, run, judge. `course grade` and plain nbgrader both come here."""

import functools
import threading
from pathlib import Path
from typing import Any

from course.assignment import load_assignment
from course.errors import CourseError
from course.grading.annotate import annotated_notebook
from course.grading.judge import Judge
from course.grading.notebook import released_cells
from course.grading.repair import Repaired, repair
from course.grading.results import NotGraded, Result
from course.grading.run.runner import run_notebook
from course.grading.run.session import Launcher


class Grader:
    def __init__(self, root: Path, secret: bytes, launcher: Launcher, seconds: float) -> None:
        self._root, self._secret, self._launcher, self._seconds = root, secret, launcher, seconds
        self._judge = functools.cache(self._make_judge)
        self._lock = threading.Lock()

    def grade(self, assignment: str, data: bytes) -> tuple[Result, dict[str, Any]]:
        """The result, and a notebook that shows it in formgrader."""
        with self._lock:
            judge = self._judge(assignment)
        repaired = Repaired()
        try:
            repaired = repair(data, released_cells(self._root, assignment))
            run = run_notebook(self._launcher, repaired.statements, judge.requests, self._seconds)
            result = judge.result(repaired, run)
        except NotGraded as cause:
            result = judge.undetermined(repaired, str(cause))
        return result, annotated_notebook(self._root, assignment, repaired, result)

    def _make_judge(self, name: str) -> Judge:
        assignment = load_assignment(self._root, name)
        released = [c.id for c in released_cells(self._root, name) if c.id.startswith("answer-")]
        if released != [f"answer-{question}" for question in assignment.questions]:
            raise CourseError(f"The questions of {name} have changed. Run `course release` first.")
        return Judge(assignment, self._secret)
