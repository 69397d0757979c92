"""Choose where submissions run. Isolation is given up only on request."""

import importlib.util
import json
from collections.abc import Iterable
from pathlib import Path

from course.errors import CourseError
from course.grading.released import ReleasedNotebook
from course.grading.run import isolation
from course.grading.run.session import Launcher
from course.grading.run.warm_up import Preload
from course.notebook_format import GIVEN_ROLES, AssignmentPaths
from course.settings import load_settings
from helpers.selfcheck.syntax import imported_modules, statements_of


def require_isolation(command_without: str) -> None:
    if reason := isolation.why_unavailable():
        raise CourseError(
            f"Submissions cannot be isolated here: {reason}.\n"
            "Without isolation, a notebook can read, change and send anything that you can, the "
            "solutions and marks included. docs/teaching.md shows how to grade under Linux.\n"
            f"If you trust these notebooks (your own work, say), run:\n\n    {command_without}\n"
        )


def launcher(
    sandbox: bool, root: Path, assignments: Iterable[str], private: Iterable[Path] = ()
) -> Launcher:
    """`private` lists paths to keep closed, beside the course itself."""
    libraries = load_settings(root).libraries
    for library in {name.partition(".")[0] for name in libraries}:
        if not importlib.util.find_spec(library):
            raise CourseError(
                f"course.toml lists the library {library}, which is not installed here. Install "
                "it, or take it off the list."
            )
    if sandbox:
        from course.grading.run.sandbox import Sandbox

        return Sandbox(root, list(private), _preload(root, assignments, libraries))
    from course.grading.run.kernels import Kernels

    return Kernels(root)


def _preload(root: Path, assignments: Iterable[str], libraries: Iterable[str]) -> Preload:
    """What every submission will load: in its given cells, and to have its answers called."""
    sources: list[str] = []
    ready_made: list[list[str]] = []
    for name in assignments:
        cells = ReleasedNotebook(root, name).cells
        sources += [cell.source for key, cell in cells.items() if key.role in GIVEN_ROLES]
        questions = json.loads(AssignmentPaths(root, name).self_check.read_bytes()).values()
        sources += [question.get("probe") or "" for question in questions]
        ready_made += filter(None, (question.get("ready_made") for question in questions))
    modules = dict.fromkeys([*libraries, *imported_modules(statements_of(sources))])
    return Preload(list(modules), ready_made)
