"""Start Jupyter for a student (`course lab`) or for an instructor (`course review`)."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from course.errors import CourseError
from course.grading.record.folder import ResultsFolder
from course.grading.record.store import Store
from course.grading.report.publish import publish
from course.home import PACKAGE, import_path, use_own_programs


def copy_exercises(root: Path, work: Path) -> tuple[list[Path], list[Path]]:
    """Copy what is not there yet. Returns the new notebooks, and the ones left as they were."""
    if work.resolve().is_relative_to(root / "exercises"):
        raise CourseError(f"Release overwrites {work}. Choose another folder for your work.")
    copied: list[Path] = []
    kept: list[Path] = []
    for original in sorted(root.glob("exercises/*/*.ipynb")):
        target = work / original.relative_to(root / "exercises")
        if target.exists():
            kept.append(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            copied.append(shutil.copyfile(original, target))
    return copied, kept


def lab(work: Path, options: list[str]) -> None:
    # labconfig/ hides nbgrader's Validate button, which would call a blank notebook a success.
    with _server("jupyterlab", work, options, JUPYTER_CONFIG_PATH=str(PACKAGE)) as server:
        server.wait()


def review(results: Path, root: Path, options: list[str]) -> None:
    """Serve formgrader, and rewrite the reports whenever a mark changes."""
    folder = ResultsFolder(results.resolve())
    if not folder.gradebook.is_file():
        raise CourseError(f"{results} has no gradebook. Give the --out folder of `course grade`.")
    # Formgrader lists assignments, and counts submissions, by the folders that it finds.
    for graded in folder.path.glob("autograded/*/*"):
        for listed in (Path("solutions"), Path("submitted", graded.parent.name)):
            (folder.path / listed / graded.name).mkdir(parents=True, exist_ok=True)
    options = ["--ServerApp.default_url=/formgrader/gradebook", *options]
    try:
        with _server("jupyter_server", folder.path, options, COURSE_ROOT=str(root)) as server:
            published = None
            while server.poll() is None:
                if (changed := folder.gradebook.stat().st_mtime_ns) != published:
                    with contextlib.suppress(CourseError):  # a grading run has it; try again
                        _publish(folder)
                        published = changed
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server.wait(timeout=1)
    finally:
        _publish(folder)


def _publish(folder: ResultsFolder) -> None:
    with folder.locked(), closing(Store(folder.gradebook)) as store:
        publish(folder, store)


@contextlib.contextmanager
def _server(
    module: str, folder: Path, options: list[str], **variables: str
) -> Iterator[subprocess.Popen[bytes]]:
    use_own_programs()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server goes with us
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    server = subprocess.Popen(
        [
            sys.executable,
            "-m",
            module,
            "-y",
            "--log-level=WARN",
            *options,
            *["--allow-root"] * as_root,
        ],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": import_path(), **variables},
    )
    try:
        yield server
    except KeyboardInterrupt:
        return
    finally:
        server.terminate()
        server.wait()
    if server.returncode:
        raise CourseError("Jupyter stopped with an error; its own message is above.")
