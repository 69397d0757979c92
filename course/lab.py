"""`course lab`: a student's copies of the exercises, in JupyterLab."""

import shutil
from pathlib import Path

from course.errors import CourseError
from course.jupyter_server import running_server
from course.notebook_format import EXERCISES


def copy_exercises(root: Path, work: Path) -> tuple[list[Path], list[Path]]:
    """Copy what is not there yet. Returns the new notebooks, and the ones left as they were."""
    released = root / EXERCISES
    if work.resolve().is_relative_to(released):
        raise CourseError(f"Release overwrites {work}. Choose another folder for your work.")
    copied: list[Path] = []
    kept: list[Path] = []
    for original in sorted(released.glob("*/*.ipynb")):
        target = work / original.relative_to(released)
        if target.exists():
            kept.append(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            copied.append(shutil.copyfile(original, target))
    return copied, kept


def serve(root: Path, work: Path, options: list[str]) -> None:
    with running_server("jupyterlab", root, work, options) as server:
        server.wait()
