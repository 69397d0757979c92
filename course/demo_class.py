"""A made-up class: `perfect`, `blank`, and students who make the questions' known mistakes."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course.assignment import Assignment
from course.errors import CourseError
from course.notebook_format import CellId, Role, answer_cell
from course.release.solved import solved_notebook

_MARKER = "made_up_student"
_EXTRA_MISTAKE_RATE = 0.2


@dataclass(frozen=True)
class MadeUpStudent:
    name: str
    mistakes: dict[str, str]  # by question
    notebook: str


def made_up_class(assignment: Assignment, size: int) -> Iterator[MadeUpStudent]:
    """Every known mistake is made, given as many other students as a question has mistakes."""
    released = assignment.paths.exercise.read_bytes()
    model = {
        cell.id: re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", cell.source).rstrip()
        for cell in solved_notebook(assignment).cells
        if cell.id in map(answer_cell, assignment.questions)
    }

    def student(label: str, answers: dict[str, str], mistakes: dict[str, str]) -> MadeUpStudent:
        notebook = json.loads(released)
        notebook["metadata"][_MARKER] = True
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["id"], "".join(cell["source"]))
            if cell["id"] == str(CellId(Role.STUDENT_ID)):
                cell["source"] = cell["source"].replace('""', f'"{label}"')
        return MadeUpStudent(label, mistakes, json.dumps(notebook, indent=1))

    yield from [student("perfect", model, {}), student("blank", {}, {})][:size]
    for number, mistakes in enumerate(_planned_mistakes(assignment, max(size - 2, 0)), start=1):
        who = assignment.student(f"made-up-{number:03}")
        rng = random.Random(f"{assignment.name} {who.id}")
        answers = dict(model)
        for question in assignment.automatic:
            cell = answer_cell(question.name)
            if question.name in mistakes:
                answers[cell] = question.mistaken_answer(mistakes[question.name], who)
            elif rng.random() < 0.5:
                answers[cell] = question.other_right_answer(who)
        yield student(who.id, answers, mistakes)


def size_for_every_mistake(assignment: Assignment) -> int:
    """`perfect`, `blank`, and a student for each mistake of the question that has most."""
    return 2 + max(len(question.hints) for question in assignment.automatic)


def write_class(assignment: Assignment, size: int, folder: Path) -> None:
    for student in made_up_class(assignment, size):
        path = folder / student.name / f"{assignment.name}.ipynb"
        if path.exists() and _MARKER.encode() not in path.read_bytes():
            raise CourseError(f"{path} is not a made-up notebook, so it stays. Use a new folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(student.notebook, encoding="utf-8")


def _planned_mistakes(assignment: Assignment, size: int) -> list[dict[str, str]]:
    """Deal every mistake out once, then let chance add more, the first-listed most often."""
    plans: list[dict[str, str]] = [{} for _ in range(size)]
    fallible = [question for question in assignment.automatic if question.hints]
    dealt = [(q.name, mistake) for q in assignment.automatic for mistake in q.hints]
    for turn, (question, mistake) in enumerate(dealt if plans else []):
        plans[turn % size].setdefault(question, mistake)
    rng = random.Random(assignment.name)
    for plan in plans:
        for asked in rng.sample(fallible, len(fallible)):
            if not plan or rng.random() < _EXTRA_MISTAKE_RATE * size / (size + 10):
                weights = [1 / rank for rank in range(1, len(asked.hints) + 1)]
                plan.setdefault(asked.name, rng.choices(list(asked.hints), weights)[0])
    return plans
