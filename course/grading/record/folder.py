"""The layout of a results folder, its secret and its lock."""

import contextlib
import os
import secrets
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from course.errors import CourseError
from course.grading.identity.students import Student
from course.grading.results import Submission

_BY_STUDENT = ("received", "autograded", "feedback", "submitted")
_NBGRADER_CONFIG = """\
from course.grading.nbgrader_plugin import configure

configure(get_config())  # noqa: F821
"""


class FolderInUse(CourseError):
    pass


def write_whole(path: Path, data: bytes) -> None:
    """Write so that a reader, or a crash, finds the old content or the new and nothing between."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def read_secret(folder: Path, has_marks: bool) -> bytes:
    """The seed of the hidden inputs, made at the first grading."""
    path = folder / "secret.key"
    if not path.is_file():
        if has_marks:
            raise CourseError(
                f"{path} is missing, and the marks beside it came from that secret. Restore the "
                "file, or grade into a new folder, which will use other hidden inputs."
            )
        partial = path.with_name(".secret.partial")
        with open(partial, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            stream.write(secrets.token_hex(32))
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    return path.read_bytes().strip()


@dataclass(frozen=True)
class ResultsFolder:
    path: Path

    @property
    def gradebook(self) -> Path:
        return self.path / "gradebook.db"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def received(self, submission: Submission) -> Path:
        """Where a version is kept as it came. Its name is its content, so nothing overwrites it."""
        suffix = PurePosixPath(submission.file).suffix.casefold()
        name = submission.digest[:16] + (suffix if suffix[1:].isalnum() and len(suffix) < 8 else "")
        return self.path / "received" / submission.key / submission.assignment / name

    def holds(self, submission: Submission) -> bool:
        return self.received(submission).is_file()

    def autograded(self, submission: Submission) -> Path:
        name = submission.assignment
        return self.path / "autograded" / submission.key / name / f"{name}.ipynb"

    def feedback(self, student: Student, assignment: str) -> Path:
        return self.path / "feedback" / student.keys[0] / f"{assignment}.html"

    def of_student(self, key: str) -> list[Path]:
        folders = (self.path / name / key for name in _BY_STUDENT)
        return [folder for folder in folders if folder.exists()]

    def require_gradebook(self) -> None:
        if not self.gradebook.is_file():
            raise CourseError(
                f"{self.path} has no gradebook. Give the --out folder of `course grade`."
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Claim the folder, and make it if it is new. If we are killed, the lock is freed."""
        if sys.getfilesystemencoding() != "utf-8":
            raise CourseError(
                "Students' names become file names, which this system's locale cannot spell. "
                "Set PYTHONUTF8=1 in your environment, and run the command again."
            )
        lock = self.path / ".lock"
        ours = lock.exists() or self.gradebook.exists() or (self.path / "secret.key").exists()
        if self.path.exists() and not ours and (self.path.is_file() or any(self.path.iterdir())):
            raise CourseError(f"{self.path} already holds other files. Give --out a new folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            claim = FileLock(lock).acquire(timeout=2)
        except Timeout:
            raise FolderInUse(f"Another run is using {self.path}. Wait for it to end.") from None
        with claim:
            for name, text in ((".gitignore", "*\n"), ("nbgrader_config.py", _NBGRADER_CONFIG)):
                if not (self.path / name).exists():
                    write_whole(self.path / name, text.encode())
            try:
                yield
            except sqlite3.Error as error:
                raise CourseError(
                    f"{self.gradebook} cannot be used: {error}. The marks stored so far are kept."
                ) from None
