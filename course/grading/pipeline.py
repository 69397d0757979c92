"""`course grade`, from the files handed over to the reports."""

import functools
import hashlib
import itertools
import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from course.errors import CourseError
from course.grading import limits
from course.grading.intake.files import list_files
from course.grading.intake.roster import read_roster
from course.grading.intake.sorting import Fate, sort_files
from course.grading.record.folder import ResultsFolder, read_secret, write_whole
from course.grading.record.receive import account_for, receive
from course.grading.record.store import Store
from course.grading.report.publish import Summary, publish
from course.grading.results import Result, Submission
from course.grading.run.launch import launcher
from course.grading.run.session import Launcher
from course.home import PACKAGE, assignment_names, helpers_folder


@dataclass(frozen=True)
class Settings:
    sandbox: bool = True
    seconds: float = limits.SECONDS
    workers: int | None = None  # one a processor, up to eight


@dataclass(frozen=True)
class Outcome:
    newly_graded: int
    fates: list[Fate]
    summary: Summary


def grade(
    root: Path,
    source: Path,
    out: Path,
    settings: Settings,
    student: str | None = None,
    roster: Path | None = None,
) -> Outcome:
    """Take in what is at `source`, then grade whatever in the results folder is out of date."""
    folder = ResultsFolder(out.resolve())
    if source.resolve().is_relative_to(folder.path):
        raise CourseError(f"{source} is inside the results folder. Give --out another folder.")
    with ExitStack() as stack:
        arrivals, fates = sort_files(list_files(source, out, stack), source, root, student)
        if not arrivals:
            raise CourseError(f"{source} holds no notebooks. Check the path.")
        if student and len({a.submission.typed_id for a in arrivals} - {""}) > 1:
            raise CourseError(f"--student names one person, but {source} holds several ids.")
        labels = [arrival.submission.author.label for arrival in arrivals]
        enrolled = read_roster(roster, labels) if roster else None
        stack.enter_context(folder.locked())
        secret = read_secret(folder.path, has_marks=folder.gradebook.exists())

        @functools.cache
        def processes() -> Launcher:
            return stack.enter_context(closing(launcher(settings.sandbox, [root, source, out])))

        if not folder.gradebook.exists():
            processes()  # it loads its libraries while we load ours
            from course.grading.record.structure import create_gradebook

            create_gradebook(folder.gradebook)
        store = stack.enter_context(closing(Store(folder.gradebook)))
        store.require_secret(secret)
        fates += receive(arrivals, folder, store, insisted=student is not None)
        if enrolled:
            store.set("roster", [asdict(entry) for entry in enrolled])
        account_for(fates, store)

        stale = _out_of_date(root, store, settings)
        for submission, fingerprint in stale:
            if submission.problem:
                store.record(
                    submission, Result("not graded", notes=[submission.problem]), fingerprint
                )
        if readable := [job for job in stale if not job[0].problem]:
            _grade_all(root, folder, store, readable, secret, processes(), settings)
        return Outcome(len(stale), fates, publish(folder, store))


def _out_of_date(root: Path, store: Store, settings: Settings) -> list[tuple[Submission, str]]:
    """Submissions whose file, tests or settings have changed, each with its new fingerprint."""
    code = [*PACKAGE.glob("grading/**/*.py"), *PACKAGE.glob("questions/*.py")]
    code += helpers_folder().rglob("*.py")
    shared = _digest(sorted(code)) + repr((settings.sandbox, settings.seconds))
    tests = {
        name: _digest(
            [
                *sorted(root.glob(f"solutions/{name}/*.py")),
                *root.glob(f"exercises/{name}/{name}.ipynb"),
            ]
        )
        for name in assignment_names(root)
    }
    stale = []
    for submission, last in store.submissions():
        if submission.assignment not in tests and not submission.problem:
            continue  # the course has dropped this assignment, and its marks stand
        parts = f"{submission.digest} {tests.get(submission.assignment)} {shared}"
        if (fingerprint := hashlib.sha256(parts.encode()).hexdigest()) != last:
            stale.append((submission, fingerprint))
    return stale


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()


def _grade_all(
    root: Path,
    folder: ResultsFolder,
    store: Store,
    jobs: list[tuple[Submission, str]],
    secret: bytes,
    processes: Launcher,
    settings: Settings,
) -> None:
    # These load NumPy and nbgrader, which a run with nothing to grade should not wait for.
    from course.assignment import load_assignment
    from course.grading.grader import Grader
    from course.grading.record.structure import register

    for name in sorted({submission.assignment for submission, _ in jobs}):
        register(folder.gradebook, load_assignment(root, name))
    grader = Grader(root, secret, processes, settings.seconds)

    def grade_one(job: tuple[Submission, str]) -> tuple[Submission, Result, str | None]:
        submission, fingerprint = job
        try:
            data = folder.received(submission, submission.digest, submission.file).read_bytes()
            result, notebook = grader.grade(submission.assignment, data)
        except CourseError:
            raise
        except Exception as error:  # one odd notebook must not stop the class
            cause = (
                f"The grader itself failed with {type(error).__name__}. The next run tries again."
            )
            return submission, Result("not graded", notes=[cause], flags=[repr(error)[:300]]), None
        write_whole(folder.autograded(submission), json.dumps(notebook, indent=1).encode())
        return submission, result, fingerprint

    workers = settings.workers or min(os.cpu_count() or 1, 8)
    finished = _in_threads(grade_one, jobs, workers)
    for done in tqdm(finished, "Grading", len(jobs), unit=" notebooks", leave=False, disable=None):
        store.record(*done)


def _in_threads(work: Callable[[Any], Any], jobs: list[Any], workers: int) -> Iterator[Any]:
    """Results as they finish. Few jobs wait at a time, so memory stays flat."""
    waiting = iter(jobs)
    running: set[Future[Any]] = set()
    pool = ThreadPoolExecutor(workers)
    try:
        while True:
            more = itertools.islice(waiting, 2 * workers - len(running))
            running |= {pool.submit(work, job) for job in more}
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
