"""Made-up notebooks, and graders to hand them to."""

import csv
import json
import os
from contextlib import closing

import pytest

from course.assignment import load_assignment
from course.cli import main
from course.demo_class import made_up_class
from course.grading.grader import Grader
from course.grading.run.isolation import why_unavailable
from course.grading.run.launch import launcher
from course.home import find_root


class Notebook(dict):
    """A notebook's JSON, with the edits that a student might make."""

    def cell(self, cell_id):
        return next(cell for cell in self["cells"] if cell.get("id") == cell_id)

    def set(self, cell_id, source):
        self.cell(cell_id)["source"] = source
        return self

    def add(self, source, after="student-id", kind="code"):
        cell = {"cell_type": kind, "metadata": {}, "source": source}
        if kind == "code":
            cell |= {"outputs": [], "execution_count": None}
        self["cells"].insert(self["cells"].index(self.cell(after)) + 1, cell)
        return self

    def signed(self, student_id):
        return self.set("student-id", f"STUDENT_ID = {student_id!r}")

    def bytes(self):
        return json.dumps(self).encode()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path


@pytest.fixture(scope="session")
def root():
    return find_root()


@pytest.fixture(scope="session")
def notebook(root):
    """notebook() is a fresh copy of the perfect answer to ice-by-hand, worth 12 points."""
    classes = {}

    def make(student="perfect", assignment="ice-by-hand"):
        if assignment not in classes:
            students = made_up_class(load_assignment(root, assignment), 8)
            classes[assignment] = {made_up.name: made_up.notebook for made_up in students}
        return Notebook(json.loads(classes[assignment][student]))

    return make


@pytest.fixture(scope="session")
def needs_sandbox():
    if reason := why_unavailable():
        assert not os.environ.get("CI"), f"CI must be able to isolate, but {reason}"
        pytest.skip(reason)


@pytest.fixture(scope="session")
def processes(root):
    """The sandbox where there is one, and plain kernels elsewhere."""
    with closing(launcher(why_unavailable() is None, [root])) as started:
        yield started


@pytest.fixture(scope="session")
def grader(root, processes):
    return Grader(root, b"a secret for tests", processes, seconds=3)


@pytest.fixture(scope="session")
def grade():
    """Run `course grade`, and return the rows of grades.csv."""

    def run(source, out, *options):
        unisolated = ["--no-sandbox"] if why_unavailable() else []
        assert main(["grade", str(source), "--out", str(out), *map(str, options), *unisolated]) == 0
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as table:
            return list(csv.DictReader(table))

    return run
