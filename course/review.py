"""`course review`: nbgrader's formgrader, with the reports rewritten whenever a mark changes."""

import contextlib
import subprocess
import sys
from pathlib import Path

from course.errors import CourseError
from course.grading.record.folder import FolderInUse, ResultsFolder
from course.grading.report.publish import opened
from course.jupyter_server import running_server
from course.notebook_format import SOLUTIONS


def serve(root: Path, results: Path, options: list[str]) -> None:
    folder = ResultsFolder(results.resolve())
    folder.require_gradebook()
    # Formgrader lists assignments, and counts submissions, by the folders that it finds.
    for graded in folder.path.glob("autograded/*/*"):
        for listed in (Path(SOLUTIONS), Path("submitted", graded.parent.name)):
            (folder.path / listed / graded.name).mkdir(parents=True, exist_ok=True)
    options = ["--ServerApp.default_url=/formgrader/gradebook", *options]
    publisher = Republisher(folder)
    try:
        with running_server("jupyter_server", root, folder.path, options) as server:
            while server.poll() is None:
                publisher.catch_up()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server.wait(timeout=1)
    finally:
        _publish(folder)


class Republisher:
    """Marks are safe in the gradebook, so a report that cannot be written must not end marking."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._published: int | None = None
        self._complaint = ""

    def catch_up(self) -> None:
        if (changed := self._folder.gradebook.stat().st_mtime_ns) == self._published:
            return
        try:
            _publish(self._folder)
            self._published, self._complaint = changed, ""
        except FolderInUse:
            return
        except (CourseError, OSError) as error:
            if str(error) != self._complaint:
                print(f"course: {error} You can go on marking.", file=sys.stderr)
            self._complaint = str(error)


def _publish(folder: ResultsFolder) -> None:
    with opened(folder.path):
        pass
