"""Write every page and table of a results folder from its gradebook."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from course.errors import CourseError
from course.grading.identity import doubts
from course.grading.identity.enrolment import Rosters, lms_accounts, match_roster
from course.grading.identity.students import Student, Students
from course.grading.record.changes import Change
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.store import Progress, Store
from course.grading.report import exports
from course.grading.report.class_view import ClassView
from course.grading.report.pages import render
from course.grading.report.rows import Row, row_of
from course.grading.report.tables import changes_table, files_table, grades_table
from course.grading.results import UNKNOWN_ASSIGNMENT


@dataclass
class Published:
    assignments: list[ClassView] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)
    held_open: list[Path] = field(default_factory=list)  # by another program, and so out of date

    def require_whole(self) -> None:
        if self.held_open:
            raise CourseError(
                f"{', '.join(map(str, self.held_open))} could not be brought up to date. Close it "
                "in any other program, such as Excel. The marks are stored, and reach it next time."
            )


@contextlib.contextmanager
def opened(results: Path) -> Iterator[tuple[ResultsFolder, Store]]:
    """A results folder to change. Its pages and tables are written afresh afterwards."""
    folder = ResultsFolder(results.resolve())
    folder.require_gradebook()
    with folder.locked(), contextlib.closing(Store(folder.gradebook)) as store:
        yield folder, store
        publish(folder, store).require_whole()


def publish(folder: ResultsFolder, store: Store) -> Published:
    return _Publisher(folder, store).publish()


class _Publisher:
    def __init__(self, folder: ResultsFolder, store: Store) -> None:
        self._folder, self._store = folder, store
        self._students, self._rosters = store.students(), store.rosters()
        self._title = store.setting("title", "")
        self._written: set[Path] = set()
        self._published = Published()

    def publish(self) -> Published:
        work: dict[str, dict[Student, Progress]] = defaultdict(dict)
        handed_in: dict[Student, set[str]] = defaultdict(set)
        for progress in self._store.progress():
            student = self._students.owner(progress.submission.key)
            work[progress.submission.assignment][student] = progress
            handed_in[student].add(progress.submission.assignment)
        kept_apart = dict(doubts.kept_apart(self._students, handed_in))
        views = self._published.assignments = [
            self._assignment(*item, kept_apart) for item in work.items()
        ]

        path, files = self._folder.path, self._store.files()
        log = [(time, self._label(change), change) for time, change in self._store.change_log()]
        self._write(
            path / "grades.csv", grades_table([r for v in views for r in v.rows + v.absent])
        )
        self._write(path / "files.csv", files_table(files))
        self._write(path / "changes.csv", changes_table(log))
        self._write(
            self._folder.report, render("report.html", course=self._title, views=views, files=files)
        )
        self._remove_outdated()
        return self._published

    def _assignment(
        self, name: str, work: dict[Student, Progress], kept_apart: dict[Student, str]
    ) -> ClassView:
        view, rows = ClassView(name), {}
        for student in sorted(work, key=lambda one: (one.label.casefold(), one.label)):
            record = self._store.record_of(work[student])
            rows[student] = row = row_of(student.label, record)
            page = self._folder.feedback(student, name)
            row.name, row.feedback = student.name, page.relative_to(self._folder.path).as_posix()
            self._write(
                page, render("feedback.html", course=self._title, row=row, marks=record.marks)
            )
            view.add(row, record.marks)
            row.flags += [kept_apart[student]] if student in kept_apart else []
            if not record.submission.problem and not self._folder.holds(record.submission):
                kept = self._folder.received(record.submission)
                view.lost_files.append(lost := kept.relative_to(self._folder.path).as_posix())
                row.flags.append(
                    f"{lost} is gone, so it cannot be graded again. Hand it over anew."
                )
        for student, flag in doubts.shared_ids({s: row.student_ids for s, row in rows.items()}):
            rows[student].flags.append(flag)
        view.absent = _apply_roster(name, rows, self._students, self._rosters)
        for regrade in self._store.regrades(name):
            for change in self._store.changes_from(regrade.submission, regrade.result, "regrade"):
                view.held[self._label(change)].append(change)
        if name != UNKNOWN_ASSIGNMENT:
            self._export(view, rows)
        return view

    def _export(self, view: ClassView, rows: dict[Student, Row]) -> None:
        enrolment = lms_accounts(view.name, list(rows), self._students, self._rosters)
        for student, row in rows.items():
            if (reason := enrolment.left_out.get(student)) and row.score is not None:
                row.flags.append(f"Not in the export, since {reason}.")
                view.not_exported[reason].append(student.label)
        numbered = [
            (row, enrolment.accounts[s]) for s, row in rows.items() if s in enrolment.accounts
        ]
        for name, content in exports.lms_files(view.name, numbered, self._folder.path):
            self._write(self._folder.path / "exports" / name, content)
            self._published.exports.append(name)

    def _label(self, change: Change) -> str:
        return self._students.owner(change.key).label

    def _write(self, path: Path, data: bytes) -> None:
        self._written.add(path)
        try:
            write_whole(path, data)
        except PermissionError:  # Windows will not replace a file that Excel has open
            self._published.held_open.append(path)

    def _remove_outdated(self) -> None:
        """An export that is no longer right must not stay to be uploaded."""
        patterns = ["feedback/*/*.html", *(f"exports/*-{suffix}" for suffix in exports.SUFFIXES)]
        for path in {
            p for pattern in patterns for p in self._folder.path.glob(pattern)
        } - self._written:
            try:
                path.unlink()
            except PermissionError:
                self._published.held_open.append(path)
            with contextlib.suppress(OSError):  # unless something else is in it
                path.parent.rmdir()


def _apply_roster(
    assignment: str, rows: dict[Student, Row], students: Students, rosters: Rosters
) -> list[Row]:
    """Name the rows. Returns a row for each student on the roster who handed in nothing."""
    roster = rosters.latest
    if roster and roster[0].lms == "moodle":
        roster = rosters.worksheets.get(assignment, roster)
    if not roster:
        return []
    entries = match_roster(roster, assignment, list(rows), students)
    used = {student: row.student_ids for student, row in rows.items()}
    for student, flag in doubts.against_roster(used, entries):
        rows[student].flags.append(flag)
    for student in rows.keys() & entries.keys():
        rows[student].name = entries[student].name or student.name
    if assignment == UNKNOWN_ASSIGNMENT:
        return []
    unmatched = rows.keys() - entries.keys()
    note = "Handed in nothing" + (" that could be matched with the roster." if unmatched else ".")
    known = {id(entry): student for student, entry in entries.items()}
    return [
        Row((known.get(id(entry)) or entry).label, assignment, notes=[note], name=entry.name)
        for entry in roster
        if known.get(id(entry)) not in rows
    ]
