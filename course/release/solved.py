"""Build an assignment's solved notebook, with nbgrader's metadata, from its text and questions."""

import re
from collections.abc import Iterator
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from course.assignment import Assignment
from course.errors import CourseError
from course.notebook_format import CellId, Role
from course.questions.base import AutomaticQuestion, Question
from course.questions.choice import Choice

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
HOW_TO_WORK = """\
Work from the top down. Put each answer in the cell made for it, and run the `check` under it. It \
judges functions and practice numbers, with a hint if they are wrong; of a choice or your own \
numbers it checks only the form. Add cells of your own as you like. When you are done, choose \
**Kernel > Restart Kernel and Run All Cells**, read the checks once more, save, and hand in this \
file."""
SETUP = """\
try:
    from helpers.selfcheck import SelfCheck
except ImportError as error:
    import os

    if os.path.exists("helpers.py") or os.path.exists("helpers/__init__.py"):
        advice = "Your own `helpers` beside this notebook hides it. Rename yours, and restart."
    else:
        advice = "Put the pack's .whl file beside this notebook, and run  %pip install ./NAME.whl"
    raise ImportError(f"The course's helpers package cannot be loaded. {{advice}}") from error

check = SelfCheck("{name}", globals())"""
STUDENT_ID = """\
# Type your student id between the quotes. Your own numbers depend on it.
STUDENT_ID = \"\""""
# Without the judge of nbgrader_config.py, an autograder must give nothing rather than everything.
CHECK = """\
check("{name}")
### BEGIN HIDDEN TESTS
raise RuntimeError("This answer is judged by `course grade`, or through nbgrader_config.py.")
### END HIDDEN TESTS"""


def solved_notebook(assignment: Assignment) -> NotebookNode:
    opening, *rest = jupytext.read(assignment.paths.source, fmt="md:myst").cells
    _require_every_question(assignment, rest)
    cells = [
        _markdown(
            CellId(Role.OPENING), f"{opening.source}\n\n{_summary(assignment)}\n\n{HOW_TO_WORK}"
        ),
        _code(CellId(Role.SETUP), SETUP.format(name=assignment.name), locked=True),
        _code(CellId(Role.STUDENT_ID), STUDENT_ID),
    ]
    for position, cell in enumerate(rest, start=1):
        cells += _expanded(assignment, cell, position)
    metadata = {"kernelspec": KERNEL, "course": {"assignment": assignment.name}}
    return v4.new_notebook(cells=cells, metadata=metadata)


def _expanded(assignment: Assignment, cell: NotebookNode, position: int) -> Iterator[NotebookNode]:
    if name := cell.metadata.get("prompt"):
        question = assignment.questions[name]
        number = list(assignment.questions).index(name) + 1
        heading = f"## Question {number}. {question.title} ({_points(question.points)})"
        text = f"{heading}\n\n{cell.source}\n\n{question.instructions()}".strip()
        yield _markdown(CellId(Role.PROMPT, name), text)
        if isinstance(question, Choice):
            yield from _answer(question, "")
    elif name := cell.metadata.get("answer"):
        yield from _answer(assignment.questions[name], cell.source)
    elif cell.cell_type == "markdown":
        yield _markdown(CellId(Role.TEXT, str(position)), cell.source)
    elif "explore" in cell.metadata.get("tags", []):
        yield _code(CellId(Role.EXPLORE, str(position)), cell.source)
    else:
        yield _code(CellId(Role.GIVEN, str(position)), cell.source, locked=True)


def _answer(question: Question, written: str) -> Iterator[NotebookNode]:
    name, points = question.name, question.points
    if not isinstance(question, AutomaticQuestion):
        yield _markdown(
            CellId(Role.ANSWER, name), written, solution=True, grade=True, points=points
        )
        return
    cell = _code(CellId(Role.ANSWER, name), question.solved_cell(written), solution=True)
    if "### BEGIN SOLUTION" not in cell.source:
        raise CourseError(f"The answer to {name} has no ### BEGIN SOLUTION region.")
    cell.metadata["stub"] = question.stub()
    yield cell
    yield _code(
        CellId(Role.CHECK, name), CHECK.format(name=name), grade=True, locked=True, points=points
    )


def _require_every_question(assignment: Assignment, cells: list[NotebookNode]) -> None:
    typed = [name for name, q in assignment.questions.items() if not isinstance(q, Choice)]
    for role, wanted in (("prompt", list(assignment.questions)), ("answer", typed)):
        found = [cell.metadata[role] for cell in cells if role in cell.metadata]
        if found != wanted:
            raise CourseError(
                f"{assignment.paths.source} has {role} cells for {found}, but questions.py asks "
                f"for {wanted}, in that order."
            )


def _summary(assignment: Assignment) -> str:
    points = f"{sum(question.points for question in assignment.automatic):g} checked automatically"
    if written := sum(question.points for question in assignment.written):
        points += f", and {written:g} for writing, marked by your instructor"
    titles = [re.sub(r"^(\d+)\. ", r"\1 ", title) for title in assignment.readings.values()]
    reading = f"**Chapters to read first:** {' · '.join(titles)}\n\n" if titles else ""
    return f"{reading}**Points:** {points}."


def _points(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


def _markdown(cell_id: CellId, source: str, **grading: Any) -> NotebookNode:
    return v4.new_markdown_cell(source, id=str(cell_id), metadata=_metadata(cell_id, grading))


def _code(cell_id: CellId, source: str, **grading: Any) -> NotebookNode:
    return v4.new_code_cell(source, id=str(cell_id), metadata=_metadata(cell_id, grading))


def _metadata(cell_id: CellId, grading: dict[str, Any]) -> dict[str, Any]:
    if not grading:
        return {}
    roles = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": str(cell_id), **roles, **grading}}
