"""Lets plain `nbgrader autograde` repair, run and judge with the code of `course grade`."""

import atexit
import functools
import json
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import AssignLatePenalties, NbGraderPreprocessor, SaveAutoGrades
from traitlets import Bool, Float
from traitlets.config import Config

from course.errors import CourseError
from course.grading import limits
from course.grading.grader import Grader, Job
from course.grading.record.folder import ResultsFolder, read_secret
from course.grading.record.nbgrader_tables import create_gradebook, question_rows, register
from course.grading.run.launch import launcher, require_isolation
from course.home import assignment_names, find_root, use_own_programs
from course.release.exercises import configure_release


def configure(config: Config) -> None:
    """Everything that nbgrader_config.py sets."""
    use_own_programs()
    configure_release(config)
    if ResultsFolder(Path.cwd()).report.is_file():
        # nbgrader would put the folder's whole path into this URL, where a % means something.
        config.CourseDirectory.db_url = "sqlite:///gradebook.db"
    config.Autograde.pre_convert_hook = _register_assignments
    config.Autograde.sanitize_preprocessors = []
    config.Autograde.autograde_preprocessors = [RunAndJudge, SaveAutoGrades, AssignLatePenalties]


class RunAndJudge(NbGraderPreprocessor):
    sandbox = Bool(True, help="Isolate each submission.").tag(config=True)
    seconds = Float(limits.SECONDS, help="Time for one statement or answer.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if self.sandbox:
            command = ["nbgrader", *sys.argv[1:], "--RunAndJudge.sandbox=False"]
            require_isolation(shlex.join(command))
        # nbgrader works in its course directory, beside the gradebook.
        name = resources["nbgrader"]["assignment"]
        job = Job(name, json.dumps(nb).encode(), self.seconds)
        result, notebook = _grader(Path.cwd(), name, self.sandbox).grade(job)
        if result.status == "not graded" or notebook is None:
            raise CourseError(" ".join(result.notes))
        for note in result.notes + result.flags:
            self.log.warning(note)
        return nbformat.from_dict(notebook), resources


@functools.cache
def _grader(folder: Path, assignment: str, sandbox: bool) -> Grader:
    processes = launcher(sandbox, find_root(), [assignment], [folder])
    atexit.register(processes.close)
    return Grader(find_root(), read_secret(folder, has_marks=True), processes)


def _register_assignments(assignment: str, **_: object) -> None:
    _register(Path.cwd(), assignment)


@functools.cache
def _register(folder: Path, wanted: str) -> None:
    """Do the part of `generate_assignment` that grading needs, so that it can be skipped."""
    gradebook = folder / "gradebook.db"
    if not any(folder.glob("autograded/*/*/*.ipynb")):
        read_secret(folder, has_marks=False)
    if not gradebook.exists():
        create_gradebook(gradebook)
    for name in assignment_names(find_root()):
        if wanted in (name, "*"):
            with closing(sqlite3.connect(gradebook, timeout=60)) as database, database:
                register(database, name, question_rows(find_root(), name))
