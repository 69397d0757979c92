"""Grade notebooks: repair, run, judge. `course grade` and plain nbgrader both come here."""

import functools
import itertools
import json
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from course.assignment import load_assignment
from course.errors import CourseError
from course.grading.annotate import annotated_notebook
from course.grading.judge import Judge
from course.grading.released import ReleasedNotebook
from course.grading.repair.mending import Repaired, repair
from course.grading.results import NotGraded, SubmissionResult
from course.grading.run.runner import Run, run_notebook
from course.grading.run.session import Launcher
from course.settings import load_settings
from helpers.selfcheck.check import SETTINGS_KEY

Tag = TypeVar("Tag")


class Job(NamedTuple):
    assignment: str
    data: bytes
    seconds: float
    marked_on: Collection[str] = ()  # the questions of this same file's last grading


class Graded(NamedTuple):
    result: SubmissionResult
    notebook: dict[str, Any] | None  # shows the result in formgrader


class Grader:
    def __init__(self, root: Path, secret: bytes, launcher: Launcher) -> None:
        self._root, self._secret, self._launcher = root, secret, launcher
        self._load = functools.cache(self._released_and_judge)

    def grade(self, job: Job) -> Graded:
        repaired, run = self._prepare(job)
        return self._finish(job, repaired, run)

    def grade_all(
        self, jobs: Iterable[tuple[Tag, Job]], workers: int
    ) -> Generator[tuple[Tag, Graded]]:
        """Results as they finish. Few jobs wait at a time, so memory stays flat.

        The threads only talk to students' processes. Parsing and judging stay in this one, since
        neither is safe in several at once, and so Ctrl+C reaches them.
        """
        waiting = iter(jobs)
        running: dict[Future[Run], tuple[Tag, Job, Repaired]] = {}
        pool = ThreadPoolExecutor(workers)
        try:
            while True:
                for tag, job in itertools.islice(waiting, 2 * workers - len(running)):
                    repaired, run = self._prepare(job)
                    running[pool.submit(run)] = tag, job, repaired
                if not running:
                    return
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    tag, job, repaired = running.pop(done)
                    yield tag, self._finish(job, repaired, done.result)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _prepare(self, job: Job) -> tuple[Repaired, Callable[[], Run]]:
        released, judge = self._load(job.assignment)
        try:
            repaired = repair(job.data, released, job.marked_on)
        except Exception as error:  # `_finish` deals with it, as with any from the run
            return Repaired(released.questions), functools.partial(_raise, error)
        steps, requests = repaired.steps, judge.requests
        return repaired, lambda: run_notebook(self._launcher, steps, requests, job.seconds)

    def _finish(self, job: Job, repaired: Repaired, run: Callable[[], Run]) -> Graded:
        released, judge = self._load(job.assignment)
        try:
            try:
                result = judge.result(repaired, run())
            except NotGraded as cause:
                result = judge.undetermined(repaired, cause)
            return Graded(result, annotated_notebook(released, repaired, result))
        except CourseError:
            raise
        except Exception as error:  # one odd notebook must not stop the class
            note = (
                f"The grader itself failed with {type(error).__name__}. The next run tries again."
            )
            flag = repr(error)[:300]
            return Graded(
                SubmissionResult("not graded", [], [note], [flag], provisional=True), None
            )

    def _released_and_judge(self, name: str) -> tuple[ReleasedNotebook, Judge]:
        assignment, released = load_assignment(self._root, name), ReleasedNotebook(self._root, name)
        if released.questions != list(assignment.questions):
            raise CourseError(f"The questions of {name} have changed. Run `course release` first.")
        settings = json.loads(assignment.paths.self_check.read_bytes()).get(SETTINGS_KEY, {})
        if settings.get("salt") != load_settings(self._root).salt:
            raise CourseError(
                f"{name} was released with another seed, or by an older version. If students have "
                "worked on it, put the seed in course.toml back. Then run `course release`."
            )
        return released, Judge(assignment, self._secret)


def _raise(error: Exception) -> Run:
    raise error
