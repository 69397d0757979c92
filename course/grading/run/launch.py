"""Choose where submissions run. Isolation is given up only on request."""

import importlib.util
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from course.errors import CourseError
from course.grading.released import ReleasedNotebook
from course.grading.run import isolation
from course.grading.run.session import Launcher
from course.notebook_format import GIVEN_ROLES, AssignmentPaths
from course.settings import load_settings
from helpers.selfcheck.ready_made import EXPLAINERS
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

        given = [module for name in assignments for module in _imported_by(root, name)]
        return Sandbox(root, list(private), list(dict.fromkeys([*libraries, *given])))
    from course.grading.run.kernels import Kernels

    return Kernels(root)


def _imported_by(root: Path, assignment: str) -> Iterator[str]:
    """The modules that every submission will load: in given cells, and to call its answers."""
    released = ReleasedNotebook(root, assignment)
    sources = [cell.source for key, cell in released.cells.items() if key.role in GIVEN_ROLES]
    for question in json.loads(AssignmentPaths(root, assignment).self_check.read_bytes()).values():
        sources.append(question.get("probe") or "")
        if question.get("ready_made"):
            yield from EXPLAINERS
    yield from imported_modules(statements_of(sources))
