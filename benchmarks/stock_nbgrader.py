"""Stock nbgrader, with its own executor, put to the same hidden tests as `course grade`.

One preprocessor adds a cell that asks, and one judges what that cell printed.
"""

import functools
import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute, NbGraderPreprocessor
from traitlets.config import Config

from course.assignment import load_assignment
from course.grading.judge import Judge
from course.grading.released import ReleasedNotebook
from course.grading.repair import steps
from course.grading.repair.mending import repair
from course.grading.run.runner import Run
from course.home import find_root
from course.release.exercises import configure_release

ASKING = """\
import json as _json
from helpers.selfcheck.asking import ask as _ask
from helpers.selfcheck.values import from_json as _from_json
with open("requests.json") as _file:
    _requests = _json.load(_file)
_replies = {name: _ask(globals(), **_from_json(text)) for name, text in _requests.items()}
with open("replies.json", "w") as _file:
    _json.dump(_replies, _file)
"""


def configure(config: Config) -> None:
    configure_release(config)
    stock = Autograde.class_traits()["autograde_preprocessors"].default()
    at = stock.index(Execute)
    config.Autograde.autograde_preprocessors = [*stock[:at], Ask, Execute, Mark, *stock[at + 1 :]]


@functools.cache
def _judge(assignment: str) -> Judge:
    return Judge(load_assignment(find_root(), assignment), Path("secret.key").read_bytes())


class Ask(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        requests = _judge(resources["nbgrader"]["assignment"]).requests
        texts = {name: request.text for name, request in requests.items()}
        Path(resources["metadata"]["path"], "requests.json").write_text(json.dumps(texts))
        nb.cells.append(v4.new_code_cell(ASKING))
        return nb, resources


class Mark(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        nb.cells.pop()
        assignment = resources["nbgrader"]["assignment"]
        replies = json.loads(Path(resources["metadata"]["path"], "replies.json").read_bytes())
        repaired = repair(json.dumps(nb).encode(), ReleasedNotebook(find_root(), assignment))
        at_the_end = {step.name: step for step in repaired.steps if isinstance(step, steps.Ask)}
        result = _judge(assignment).result(repaired, Run(replies, at_the_end))
        right = {question.cell_id for question in result.questions if question.outcome == "right"}
        for cell in nb.cells:
            if cell.id in right:
                cell.outputs = []  # the hidden region has raised, which leaves the others at 0
        return nb, resources
