import csv
import shutil
import subprocess
import sys

import pytest

from course.assignment import load_assignment
from course.demo_class import write_class
from course.errors import CourseError
from course.grading import nbgrader_plugin
from course.grading.run import isolation


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_plain_nbgrader_gives_the_same_scores_in_isolation(
    root, tmp_path, grade, notebook, needs_sandbox
):
    write_class(load_assignment(root, "ice-by-hand"), 4, tmp_path / "class")
    course = tmp_path / "course"
    intruder = notebook().signed("x").add(f"open({str(course / 'left')!r}, 'w').close()")
    intruder.save(tmp_path / "class" / "writer" / "ice-by-hand.ipynb")
    for student in (tmp_path / "class").iterdir():
        shutil.copytree(student, course / "submitted" / student.name / "ice-by-hand")
    shutil.copy(root / "nbgrader_config.py", course)

    nbgrader(course, "autograde", "ice-by-hand")
    nbgrader(course, "export")

    with (course / "grades.csv").open() as table:
        theirs = {row["student_id"]: float(row["score"]) for row in csv.DictReader(table)}
    ours = {
        row["student"]: float(row["score"]) for row in grade(tmp_path / "class", tmp_path / "out")
    }
    assert theirs == ours
    assert (ours["perfect"], ours["blank"]) == (12, 0)
    assert not (course / "left").exists()


def test_plain_nbgrader_refuses_to_run_without_isolation(monkeypatch):
    monkeypatch.setattr(isolation, "why_unavailable", lambda: "isolation needs Linux")
    monkeypatch.setattr(sys, "argv", ["nbgrader", "autograde", "ice-by-hand"])
    with pytest.raises(CourseError, match="autograde ice-by-hand --RunAndJudge.sandbox=False"):
        nbgrader_plugin.RunAndJudge().preprocess({}, {})
