"""Write every page and table of a results folder from its gradebook."""

import io
import zipfile
from dataclasses import dataclass

from course.grading.intake.sorting import Fate
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.store import Store
from course.grading.report.class_view import ClassView
from course.grading.report.identity import apply_roster, flag_shared_ids
from course.grading.report.marks import Row, marks_of, row_of
from course.grading.report.pages import render
from course.grading.report.tables import files_table, grades_table, lms_tables
from course.grading.results import UNKNOWN_ASSIGNMENT, Enrolled


@dataclass(frozen=True)
class Summary:
    assignments: list[ClassView]
    exports: list[str]


def publish(folder: ResultsFolder, store: Store) -> Summary:
    views: dict[str, ClassView] = {}
    pages = set()
    for record in store.records():
        marks = marks_of(record)
        row = row_of(record, marks)
        pages.add(page := folder.feedback(record.submission))
        row.feedback = page.relative_to(folder.path).as_posix()
        write_whole(page, render("feedback.html", row=row, marks=marks))
        views.setdefault(row.assignment, ClassView(row.assignment)).add(row, marks)
    for outdated in set(folder.path.glob("feedback/*/unknown.html")) - pages:
        outdated.unlink()

    roster = [Enrolled(**entry) for entry in store.setting("roster", [])]
    exports: dict[str, bytes] = {}
    for view in views.values():
        flag_shared_ids(view.rows)
        view.absent = apply_roster(view.rows, roster)
        if view.name == UNKNOWN_ASSIGNMENT:
            continue
        exports |= lms_tables(view.rows)
        if on_moodle := [row for row in view.rows if row.author.lms == "moodle"]:
            exports[f"{view.name}-moodle-feedback.zip"] = _moodle_feedback(folder, on_moodle)
    for name, content in exports.items():
        write_whole(folder.path / "exports" / name, content)

    fates = [Fate(**fate) for fate in store.setting("files", [])]
    rows = [row for view in views.values() for row in view.rows + view.absent]
    write_whole(folder.path / "grades.csv", grades_table(rows))
    write_whole(folder.path / "files.csv", files_table(fates))
    write_whole(folder.report, render("report.html", views=views.values(), fates=fates))
    return Summary(list(views.values()), list(exports))


def _moodle_feedback(folder: ResultsFolder, rows: list[Row]) -> bytes:
    """For Moodle's "Upload multiple feedback files in a zip", which reads its own file names."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for row in rows:
            # Moodle reads the id alone, and would skip a name that starts with a full stop.
            name = f"Participant_{row.author.lms_id}_assignsubmission_file_feedback.html"
            page = (folder.path / row.feedback).read_bytes()
            archive.writestr(zipfile.ZipInfo(name), page, zipfile.ZIP_DEFLATED)
    return content.getvalue()
