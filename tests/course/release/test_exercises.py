import ast
import json
import subprocess
import sys

import nbformat
import pytest

from course.assignment import Assignment, load_assignment
from course.editions import read_editions
from course.errors import CourseError
from course.home import assignment_names, find_root
from course.release.exercises import released_files
from course.release.solved import solved_notebook

NAMES = assignment_names(find_root())


def alike(ours, theirs):
    """Equal, but for the last digits that another processor or library version may change."""
    if isinstance(ours, dict):
        return list(ours) == list(theirs) and all(alike(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(alike, ours, theirs))
    if isinstance(ours, float):
        return ours == pytest.approx(theirs, rel=1e-5, abs=1e-5, nan_ok=True)
    if isinstance(ours, str) and "\npublic = " in ours:  # ast.unparse varies with Python's version
        return ast.dump(ast.parse(ours)) == ast.dump(ast.parse(theirs))
    return ours == theirs


@pytest.mark.parametrize("name", NAMES)
def test_what_is_released_is_in_step_with_the_solutions(root, name):
    for path, text in released_files(load_assignment(root, name)).items():
        kept = json.loads((root / path).read_bytes())
        assert alike(json.loads(text), kept), f"{path} is out of date: run `course release`"


@pytest.mark.parametrize("name", NAMES)
def test_a_blank_notebook_runs_to_its_end_and_says_not_attempted(root, name, capsys):
    notebook = nbformat.read(root / "exercises" / name / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    namespace = {"display": print}  # which a kernel provides
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
            said = capsys.readouterr().out.casefold()
            assert ("not attempted" in said) == cell.id.startswith("check-"), cell.id


def test_the_first_cell_says_how_to_install_helpers(root, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    first = next(
        cell.source
        for cell in solved_notebook(load_assignment(root, "ice-by-hand")).cells
        if cell.cell_type == "code"
    )
    monkeypatch.setitem(sys.modules, "helpers.selfcheck", None)
    with pytest.raises(ImportError, match="%pip install"):
        exec(first, {})


def test_the_first_cell_names_a_students_own_helpers_file(root, tmp_path):
    (tmp_path / "helpers.py").touch()
    first = solved_notebook(load_assignment(root, "ice-by-hand")).cells[1].source
    done = subprocess.run(
        [sys.executable, "-c", first], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Your own `helpers`" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", NAMES)
def test_the_released_edition_is_on_record(root, name):
    paths = load_assignment(root, name).paths
    assert len(read_editions(paths)) == len(paths.editions.read_bytes().splitlines())


def test_a_question_without_its_cells_is_refused(root):
    whole = load_assignment(root, "ice-by-hand")
    fewer = Assignment(root, whole.name, dict(list(whole.questions.items())[1:]))
    with pytest.raises(CourseError, match="has prompt cells for"):
        solved_notebook(fewer)


def test_the_bank_is_large_enough(root):
    assert sum(len(load_assignment(root, name).automatic) for name in NAMES) >= 55
