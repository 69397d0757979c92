"""Choose where submissions run. Isolation is given up only on request."""

from pathlib import Path

from course.errors import CourseError
from course.grading.run import isolation
from course.grading.run.session import Launcher


def require_isolation(command_without: str) -> None:
    if reason := isolation.why_unavailable():
        raise CourseError(
            f"Submissions cannot be isolated here: {reason}.\n"
            "Without isolation, a notebook can read, change and send anything that you can, the "
            "solutions and marks included. docs/teaching.md shows how to grade under Linux.\n"
            f"If you trust these notebooks (your own work, say), run:\n\n    {command_without}\n"
        )


def launcher(sandbox: bool, private: list[Path]) -> Launcher:
    if sandbox:
        from course.grading.run.sandbox import Sandbox

        return Sandbox(private)
    from course.grading.run.kernels import Kernels

    return Kernels()
