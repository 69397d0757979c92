"""Made-up notebooks, and graders to hand them to."""

import csv
import json
import os
import shutil
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from nbgrader.api import Gradebook

from course.assignment import load_assignment
from course.cli import main
from course.demo_class import made_up_class
from course.grading import pipeline, summary
from course.grading.grader import Grader, Job
from course.grading.run.isolation import why_unavailable
from course.grading.run.launch import launcher
from course.home import assignment_names, find_root

SECRET = b"a secret for tests"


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
    with closing(launcher(why_unavailable() is None, root, assignment_names(root))) as started:
        yield started


@pytest.fixture(scope="session")
def graded(root, processes):
    """graded(notebook) gives its result, and the notebook that formgrader would show."""
    usual = Grader(root, SECRET, processes)

    def run(work, seconds=3, assignment="ice-by-hand", launcher=None):
        grader = Grader(root, SECRET, launcher) if launcher else usual
        data = work if isinstance(work, bytes) else work.bytes()
        return grader.grade(Job(assignment, data, seconds))

    return run


class Term:
    """A results folder, graded again and again on processes that are running already."""

    def __init__(self, root, folder):
        self.root, self.folder, self.out = root, folder, folder / "out"
        self.out.mkdir()
        (self.out / "secret.key").write_bytes(SECRET)

    def hand_in(self, files, roster=None, **options):
        """Grade a zip of these files. Returns the rows of grades.csv, by student."""
        with zipfile.ZipFile(source := self.folder / "class.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content if isinstance(content, bytes) else content.bytes())
        if roster:
            options["roster"] = self.folder / "roster.csv"
            options["roster"].write_text(roster, encoding="utf-8")
        self.run = pipeline.grade(self.root, source, self.out, pipeline.Options(**options))
        self.said = "\n".join(summary.describe(self.run, "course grade --regrade"))
        return {row["student"]: row for row in self.table("grades.csv")}

    def table(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as lines:
            return list(csv.DictReader(lines))

    def marks(self):
        return {
            (row["student"], row["assignment"]): row["score"] for row in self.table("grades.csv")
        }

    def exported(self, assignment="ice-by-hand", lms="moodle"):
        """The automatic points in the export, by the LMS's number."""
        name = f"exports/{assignment}-{lms}-automatic.csv"
        rows = self.table(name) if (self.out / name).exists() else []
        if lms == "canvas":
            pairs = [(row["ID"], row[assignment]) for row in rows if row["ID"]]
        else:
            pairs = [(row["Identifier"].split()[1], row["Grade"]) for row in rows]
        assert len(dict(pairs)) == len(pairs), "A number is exported twice."
        return {int(number): float(mark) for number, mark in pairs}

    def page(self, row):
        return (self.out / row["feedback"]).read_text(encoding="utf-8")

    def enter(self, key, question, comment=None, assignment="ice-by-hand", **values):
        """Mark by hand, as formgrader does."""
        with Gradebook(f"sqlite:///{self.out / 'gradebook.db'}") as gradebook:
            cells = gradebook.find_notebook(assignment, assignment).grade_cells
            (cell,) = (cell.name for cell in cells if cell.name.endswith(f"-{question}"))
            grade = gradebook.find_grade(cell, assignment, assignment, key)
            for name, value in values.items():
                setattr(grade, name, value)
            if values:
                grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
            if comment is not None:
                where = (f"answer-{question}", assignment, assignment, key)
                gradebook.find_comment(*where).manual_comment = comment
            gradebook.db.commit()

    def own_copy(self, *assignments):
        """Go on in a copy of these assignments, which the test may change."""
        copy = self.folder / "course"
        for name in assignments:
            for part in (f"solutions/{name}", f"exercises/{name}"):
                shutil.copytree(self.root / part, copy / part)
        shutil.copytree(
            self.root / "helpers/selfcheck/released", copy / "helpers/selfcheck/released"
        )
        self.root = copy


@pytest.fixture
def term(root, processes, monkeypatch, tmp_path):
    shared = SimpleNamespace(start=processes.start, close=lambda: None)
    monkeypatch.setattr(pipeline, "launcher", lambda *_: shared)
    return Term(root, tmp_path)


@pytest.fixture
def worse(notebook):
    """One point short of full marks."""
    return notebook().set("answer-fanning_curves", "fanning_curves = 'no such option'")


@pytest.fixture(scope="session")
def grade():
    """Run `course grade`, and return the rows of grades.csv."""

    def run(source, out, *options):
        unisolated = ["--no-sandbox"] if why_unavailable() else []
        assert main(["grade", str(source), "--out", str(out), *map(str, options), *unisolated]) == 0
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as table:
            return list(csv.DictReader(table))

    return run
