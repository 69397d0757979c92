"""`course grade`, from the files handed over to the reports."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.grading import limits
from course.grading.fingerprint import fingerprint
from course.grading.identity.roster import read_roster
from course.grading.intake.files import list_files
from course.grading.intake.sorting import sort_files
from course.grading.marking import Marking
from course.grading.record.changes import Change
from course.grading.record.folder import ResultsFolder, read_secret
from course.grading.record.nbgrader_tables import create_gradebook
from course.grading.record.receive import receive
from course.grading.record.store import Progress, Store
from course.grading.report.publish import Published, publish
from course.grading.results import FileStatus
from course.grading.run.launch import launcher
from course.grading.run.session import Launcher
from course.home import assignment_names
from course.settings import load_settings


@dataclass(frozen=True)
class Options:
    student: str | None = None
    roster: Path | None = None
    sandbox: bool = True
    seconds: float | None = None  # for the assignments handed over, and remembered for each
    workers: int | None = None  # one a processor, up to eight
    regrade: bool = False  # even where a mark falls


@dataclass(frozen=True)
class RunSummary:
    files: list[FileStatus]
    new: int
    regraded: int
    changes: list[tuple[str, Change]]  # with the student's label
    published: Published


def grade(root: Path, source: Path, out: Path, options: Options) -> RunSummary:
    """Take in what is at `source`, then grade whatever in the results folder is out of date."""
    folder, settings = ResultsFolder(out.resolve()), load_settings(root)
    if source.resolve().is_relative_to(folder.path):
        raise CourseError(f"{source} is inside the results folder. Give --out another folder.")
    roster = read_roster(options.roster) if options.roster else None
    with ExitStack() as stack:
        files = list_files(source, out, stack)
        candidates, others = sort_files(files, source, root, one_student=bool(options.student))
        if not candidates:
            raise CourseError(f"{source} holds no notebooks. Check the path.")
        stack.enter_context(folder.locked())
        secret = read_secret(folder.path, has_marks=folder.gradebook.exists())
        if not folder.gradebook.exists():
            create_gradebook(folder.gradebook)
        store = stack.enter_context(closing(Store(folder.gradebook)))
        with store.transaction():
            store.require_secret(secret)
            store.set("title", settings.title)
            statuses = receive(candidates, others, folder, store, options.student, roster)
            handed_over = {candidate.assignment for candidate in candidates}
            seconds = _time_limits(root, store, handed_over, options.seconds)

        fingerprints = {n: fingerprint(root, n, options.sandbox, seconds[n]) for n in seconds}
        marking = Marking(root, folder, store, fingerprints)
        if jobs := marking.to_run():
            names = sorted({job.submission.assignment for job in jobs})
            with closing(launcher(options.sandbox, root, names, [source, out])) as processes:
                _run(jobs, marking, secret, processes, seconds, options.workers)
        marking.apply_regrades(options.regrade)
        students = store.students()
        changes = [(students.owner(change.key).label, change) for change in marking.changes]
        return RunSummary(statuses, marking.new, marking.regraded, changes, publish(folder, store))


def _time_limits(
    root: Path, store: Store, handed_over: set[str], given: float | None
) -> dict[str, float]:
    remembered = store.setting("time limits", {})
    if given:
        remembered |= dict.fromkeys(handed_over, given)
        store.set("time limits", remembered)
    return {name: remembered.get(name, limits.SECONDS) for name in assignment_names(root)}


def _run(
    waiting: list[Progress],
    marking: Marking,
    secret: bytes,
    processes: Launcher,
    seconds: Mapping[str, float],
    workers: int | None,
) -> None:
    # These load NumPy, which a run with nothing to grade should not wait for.
    from tqdm import tqdm

    from course.grading.grader import Grader, Job

    def jobs() -> Iterator[tuple[Progress, Job]]:
        for progress in waiting:
            submission, name = progress.submission, progress.submission.assignment
            last = marking.store.last_result(submission) if progress.is_graded else None
            marked_on = [question.name for question in last.questions] if last else []
            data = marking.folder.received(submission).read_bytes()
            yield progress, Job(name, data, seconds[name], marked_on)

    grader = Grader(marking.root, secret, processes)
    graded = grader.grade_all(jobs(), workers or min(os.cpu_count() or 1, 8))
    with closing(graded):
        bar = tqdm(graded, "Grading", len(waiting), unit=" notebooks", leave=False, disable=None)
        for progress, (result, notebook) in bar:
            marking.take(progress, result, json.dumps(notebook).encode() if notebook else None)
