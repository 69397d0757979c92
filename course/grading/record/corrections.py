"""What an instructor can do to the list of students: remove one, or join two."""

import shutil
from dataclasses import replace
from pathlib import PurePosixPath

from course.errors import CourseError
from course.grading.identity.students import Student
from course.grading.record.folder import ResultsFolder
from course.grading.record.store import Store
from course.grading.results import FileStatus


def forget(folder: ResultsFolder, store: Store, label: str) -> None:
    students, rosters = store.students(), store.rosters()
    if not students.find(label) and rosters.lists(label):
        students.add(label).aliases.append(label)  # they have handed in nothing
    student = students.require(label)
    # The files go first, so that after an interruption the same command can finish the job.
    for path in (path for key in student.keys for path in folder.of_student(key)):
        shutil.rmtree(path)
    with store.transaction():
        rosters.forget(student, students)
        students.remove(student)
        for key in student.keys:
            store.delete_work(key)
        store.save_students(students)
        store.save_rosters(rosters)
        store.save_files(_without(student, store.files()))
    store.erase_deleted()


def merge(store: Store, label: str, into: str) -> None:
    students = store.students()
    other, kept = students.require(label), students.require(into)
    if other is kept:
        raise CourseError("--student and --into name the same student.")
    submissions = [progress.submission for progress in store.progress()]
    work = [{s.assignment for s in submissions if s.key in one.keys} for one in (other, kept)]
    if both := sorted(work[0] & work[1]):
        raise CourseError(
            f"Both have handed in {', '.join(both)}, and joining them would drop a mark. If they "
            "are one person, grade the files that count with --student, and forget the other."
        )
    students.merge(other, kept)
    with store.transaction():
        store.save_students(students)
        files = store.files()
        store.save_files(
            replace(f, student=kept.label) if f.student == other.label else f for f in files
        )


def _without(student: Student, files: list[FileStatus]) -> list[FileStatus]:
    """Backups and system files have no owner on record, but their paths name the student too."""
    shared: set[str] = set()
    for entry in (entry for entry in files if entry.student not in ("", student.label)):
        shared.update(PurePosixPath(entry.file).parts)
    own: set[str] = set()
    for entry in (entry for entry in files if entry.student == student.label):
        parts = [part for part in PurePosixPath(entry.file).parts if part not in shared]
        own.update(PurePosixPath(part).stem for part in parts[:1])

    def names_the_student(path: str) -> bool:
        stems = (PurePosixPath(part.removeprefix("._")).stem for part in PurePosixPath(path).parts)
        return any(stem.removesuffix("-checkpoint") in own for stem in stems)

    return [
        entry
        for entry in files
        if entry.student != student.label and (entry.student or not names_the_student(entry.file))
    ]
