"""Make nbgrader's gradebook, and tell it which assignments and questions there are."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from alembic.script import ScriptDirectory
from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR

from course.assignment import Assignment


def create_gradebook(path: Path) -> None:
    partial = path.with_name(".gradebook.partial")
    partial.unlink(missing_ok=True)
    # Left to stamp the version, nbgrader runs `alembic` with a settings file that holds its own
    # path, which cannot be read back if the path has an accent and the locale is not UTF-8.
    version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with closing(sqlite3.connect(partial)) as database, database:
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.execute("INSERT INTO alembic_version VALUES (?)", [version])
    Gradebook(f"sqlite:///{partial}").close()
    partial.replace(path)


def register(path: Path, assignment: Assignment) -> None:
    """Unlike `generate_assignment`, this can change questions that already have marks."""
    name = assignment.name
    with Gradebook(f"sqlite:///{path}") as gradebook:
        gradebook.update_or_create_assignment(name)
        kernel = json.dumps({"name": "python3", "language": "python"})
        notebook = gradebook.update_or_create_notebook(name, name, kernelspec=kernel)
        current = {f"check-{q.name}": (q.points, "code") for q in assignment.automatic}
        current |= {f"answer-{q.name}": (q.points, "markdown") for q in assignment.written}
        # A withdrawn question keeps its rows, and any mark given by hand, but counts for nothing.
        withdrawn = {cell.name: (0, cell.cell_type) for cell in notebook.grade_cells}
        for cell, (points, kind) in (withdrawn | current).items():
            gradebook.update_or_create_grade_cell(
                cell, name, name, max_score=points, cell_type=kind
            )
        for question in assignment.questions:
            gradebook.update_or_create_solution_cell(f"answer-{question}", name, name)
