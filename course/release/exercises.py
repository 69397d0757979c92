"""Generate the student's notebook with nbgrader, and the public data of its self-check."""

import json
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions
from traitlets.config import Config

from course.assignment import Assignment
from course.editions import record_edition
from course.notebook_format import EXERCISES, SOLUTIONS, AssignmentPaths
from course.release.solved import solved_notebook
from course.settings import load_settings
from helpers.selfcheck.check import SETTINGS_KEY
from helpers.selfcheck.values import to_json


class ClearSolutionsToStubs(ClearSolutions):
    """Leaves each question's own stub, so that an untouched notebook runs from top to bottom."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        if "stub" in cell.metadata:
            self.code_stub = {"python": cell.metadata.pop("stub")}
        return super().preprocess_cell(cell, resources, cell_index)


def configure_release(config: Config) -> None:
    stock = GenerateAssignment.class_traits()["preprocessors"].default()
    config.GenerateAssignment.preprocessors = [
        ClearSolutionsToStubs if step is ClearSolutions else step for step in stock
    ]
    config.ClearSolutions.text_stub = "*Double-click here, and replace this line with your answer.*"
    config.CourseDirectory.source_directory = SOLUTIONS
    config.CourseDirectory.release_directory = EXERCISES
    # nbgrader copies every other file beside a notebook, and ours hold the solutions.
    config.CourseDirectory.ignore = [
        *("*.md", "*.py", "*.pyc", "editions.jsonl", "__pycache__", ".ipynb_checkpoints")
    ]


def released_files(assignment: Assignment) -> dict[Path, str]:
    """What release writes for one assignment."""
    settings = load_settings(assignment.root)
    public = {question.name: question.released() for question in assignment.automatic}
    public[SETTINGS_KEY] = {"salt": settings.salt, "libraries": settings.allowed_libraries}
    # Ten digits are far inside every tolerance, and the same on every processor.
    rounded = json.loads(to_json(public), parse_float=lambda text: round(float(text), 10) + 0.0)
    lines = ",\n".join(f"{json.dumps(key)}:{to_json(value)}" for key, value in rounded.items())
    return {
        assignment.paths.exercise: _student_notebook(assignment),
        assignment.paths.self_check: f"{{\n{lines}\n}}\n",
    }


def release(assignment: Assignment) -> None:
    files = released_files(assignment)
    # For instructors to read and run, and for plain nbgrader. Git ignores it.
    files[assignment.paths.solved] = nbformat.writes(solved_notebook(assignment))
    record_edition(assignment.paths)  # the one about to be replaced may not be on record yet
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    record_edition(assignment.paths)


def _student_notebook(assignment: Assignment) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        paths = AssignmentPaths(Path(scratch), assignment.name)
        paths.solved.parent.mkdir(parents=True)
        nbformat.write(solved_notebook(assignment), paths.solved)
        config = Config()
        configure_release(config)
        config.GenerateAssignment.no_database = True
        config.GenerateAssignment.preprocessors = [
            step for step in config.GenerateAssignment.preprocessors if step.__name__ != "SaveCells"
        ]
        folders = CourseDirectory(root=scratch, assignment_id=assignment.name, config=config)
        GenerateAssignment(coursedir=folders, config=config).start()
        return paths.exercise.read_text(encoding="utf-8")
