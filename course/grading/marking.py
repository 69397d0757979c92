"""Bring a results folder's marks up to date, without lowering one unasked.

A new submission's result is stored at once. A regrade is held until the whole assignment has had
it, and is then applied to all or to none.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from course.grading.record.changes import Cause, Change
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.nbgrader_tables import question_rows
from course.grading.record.store import Progress, Regrade, Store
from course.grading.results import Submission, SubmissionResult


@dataclass
class Marking:
    root: Path
    folder: ResultsFolder
    store: Store
    fingerprints: Mapping[str, str]  # of the assignments that the course has today
    new: int = 0
    regraded: int = 0
    changes: list[Change] = field(default_factory=list)
    _registered: set[str] = field(default_factory=set)

    def to_run(self) -> list[Progress]:
        """The submissions that have to be run. What needs no run is settled on the way."""
        jobs = []
        with self.store.transaction():
            for progress in self.store.progress():
                submission = progress.submission
                wanted = self.fingerprints.get(submission.assignment)
                is_current = progress.fingerprint == wanted and not progress.provisional
                if progress.is_graded and wanted and progress.regraded_under == wanted:
                    continue
                self.store.drop_regrade(submission)
                if submission.problem and not progress.is_graded:
                    unreadable = SubmissionResult("not graded", notes=[submission.problem])
                    self._record(submission, unreadable, None, "new submission")
                # The marks of a dropped assignment stand, as do those whose file is gone.
                can_run = wanted and not submission.problem and self.folder.holds(submission)
                if can_run and not (progress.is_graded and is_current):
                    jobs.append(progress)
        return jobs

    def take(self, progress: Progress, result: SubmissionResult, notebook: bytes | None) -> None:
        submission = progress.submission
        wanted = self.fingerprints[submission.assignment]
        with self.store.transaction():
            if not progress.is_graded:
                self._record(submission, result, notebook, "new submission")
                return
            self.regraded += 1
            # A second try under the same rules concerns nobody else.
            if progress.fingerprint == wanted and not self._falls(submission, result):
                self._record(submission, result, notebook, "regrade")
            else:
                self.store.hold_regrade(Regrade(submission, result, wanted), notebook)

    def apply_regrades(self, even_if_marks_fall: bool) -> None:
        for assignment in self.fingerprints:
            falls = (self._falls(r.submission, r.result) for r in self.store.regrades(assignment))
            if even_if_marks_fall or not any(falls):
                with self.store.transaction():
                    for submission, result, _ in self.store.regrades(assignment):
                        notebook = self.store.regraded_notebook(submission)
                        self._record(submission, result, notebook, "regrade")

    def _falls(self, submission: Submission, result: SubmissionResult) -> bool:
        return any(c.falls for c in self.store.changes_from(submission, result, "regrade"))

    def _record(
        self, submission: Submission, result: SubmissionResult, notebook: bytes | None, cause: Cause
    ) -> None:
        name = submission.assignment
        if result.questions and name not in self._registered:
            self.store.register(name, question_rows(self.root, name))
            self._registered.add(name)
        if notebook:
            write_whole(self.folder.autograded(submission), notebook)
        self.changes += self.store.record(
            submission, result, self.fingerprints.get(name, ""), cause
        )
        self.new += cause == "new submission"
