"""Whatever happened to cells and metadata, right answers keep their points."""

import codecs
import copy
import json
import random

import pytest

from course.grading.released import ReleasedNotebook
from course.grading.repair.mending import repair

ESSAY = "Opposite slopes can cancel in the average."


def source(nb, cell_id):
    return "".join(nb.cell(cell_id)["source"])


def delete(nb, *cell_ids):
    for cell_id in cell_ids:
        nb["cells"].remove(nb.cell(cell_id))
    return nb


def move(nb, cell_id, position):
    cell = nb.cell(cell_id)
    delete(nb, cell_id)["cells"].insert(position, cell)


def merge(nb, first, *rest):
    nb.set(first, "\n\n".join(source(nb, cell_id) for cell_id in (first, *rest)))
    return delete(nb, *rest)


def retype(nb, cell_id, kind):
    nb.cell(cell_id)["cell_type"] = kind
    return nb


def edit(nb, cell_id, form):
    return nb.set(cell_id, form.format(source(nb, cell_id)))


def strip(nb):
    for cell in nb["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)
    return nb


def duplicate(nb):
    nb["cells"] = [twin for cell in nb["cells"] for twin in (cell, copy.deepcopy(cell))]


def helper_below(nb):
    first, helper, last = source(nb, "answer-ice_points").replace("\n\n\n", "\n\n").split("\n\n")
    nb.set("answer-ice_points", f"{first}\n{last}").add(helper, after="check-fanning_curves")


def split_at_blank_lines(nb):
    first, *rest = source(nb, "answer-pdp_point").split("\n\n")
    for part in reversed(rest):
        nb.set("answer-pdp_point", first).add(part, after="answer-pdp_point")


def colab(nb):
    nb.add("from google.colab import drive\ndrive.mount('/content/drive')")
    for number, cell in enumerate(strip(nb)["cells"]):
        cell["metadata"] = {"id": f"Xy{number}", "colab": {}}


def vs_code(nb):
    for number, cell in enumerate(nb["cells"]):
        text = "".join(cell["source"]).replace("\n", "\r\n")
        cell.update(id=f"{number:08x}", source=text.splitlines(keepends=True))


def broken_metadata(nb):
    for cell in nb["cells"]:
        cell.update(metadata={"nbgrader": [1]}, id=7, outputs=None)
    nb["cells"].append(None)


CHOICE, CURVES, LAST = "answer-fanning_curves", "answer-ice_curves", "check-fanning_curves"
DAMAGE = {
    "duplicated": (duplicate, "duplicated"),
    "check deleted": (lambda nb: delete(nb, "check-ice_curves"), "check-ice_curves"),
    "given deleted": (lambda nb: delete(nb, "setup", "given-1"), "given cell"),
    "given as text": (lambda nb: retype(nb, "given-1", "markdown"), "given cell"),
    "metadata lost": (strip, "metadata"),
    "metadata broken": (broken_metadata, "metadata"),
    "colab": (colab, "google"),
    "vs code": (vs_code, ""),
    "moved above the setup": (lambda nb: move(nb, "answer-ice_points", 0), "further down"),
    "helper further down": (helper_below, "further down"),
    "reversed": (lambda nb: nb["cells"].reverse(), ""),
    "split": (split_at_blank_lines, ""),
    "merged": (lambda nb: merge(nb, CURVES, "check-ice_curves", "answer-pdp_curve"), "deleted"),
    "merged with prose": (
        lambda nb: merge(nb, CURVES, "prompt-pdp_curve", "answer-pdp_curve"),
        "SyntaxError",
    ),
    "merged into its prompt": (lambda nb: merge(nb, "prompt-ice_curves", CURVES), "as text"),
    "as markdown": (lambda nb: retype(nb, "answer-ice_points", "markdown"), "as text"),
    "as raw": (lambda nb: retype(nb, CURVES, "raw"), "as text"),
    "fenced": (lambda nb: retype(edit(nb, CURVES, "```python\n{}\n```"), CURVES, "raw"), "as text"),
    "stray line": (lambda nb: edit(nb, CURVES, "{}\nask about this (later"), "SyntaxError"),
    "blank below": (lambda nb: nb.add("fanning_curves = ...", after=LAST), "blank"),
    "replaced by its result": (
        lambda nb: nb.add("pdp_curve = pdp_curve(predict_late, demo.X_test, 'x1', [0])", LAST),
        "its result",
    ),
    "pasted": (lambda nb: nb.set(CHOICE, "  fanning_curves = \u201cc\u201d"), "put right"),
    "pip": (lambda nb: edit(nb, CURVES, "%pip install a \\\n    b\n!ls\nx = !ls\n{}"), "not run"),
    "magics": (lambda nb: edit(nb, CURVES, "%%time\n%matplotlib widget\nnp.mean?\n{}"), ""),
    "timed": (lambda nb: edit(nb, CHOICE, "%time {}"), ""),
    "reset": (lambda nb: nb.add("%reset -f", after=LAST), ""),
    "shell cell": (lambda nb: nb.add("%%bash\nfanning_curves=1", after=LAST), "not Python"),
    "own module": (
        lambda nb: nb.add("%%writefile own.py\nC = 'c'").set(
            CHOICE, "from own import C as fanning_curves"
        ),
        "",
    ),
}


def points(result):
    return sum(question.score for question in result.questions if not question.written)


def test_an_intact_notebook_needs_no_note(graded, notebook):
    result, _ = graded(notebook().bytes())
    assert (result.status, points(result), result.notes, result.flags) == ("graded", 12, [], [])


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_costs_nothing(graded, notebook, kind):
    damage, note = DAMAGE[kind]
    damage(nb := notebook())
    result, _ = graded(nb.bytes())
    assert points(result) == 12, result.notes
    assert note in " ".join(result.notes)


@pytest.mark.parametrize("seed", range(4))
def test_cells_may_stand_in_any_order(graded, notebook, seed):
    random.Random(seed).shuffle((nb := strip(notebook()))["cells"])
    assert points(graded(nb.bytes())[0]) == 12


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_skipped(graded, notebook, encoding):
    result, _ = graded(json.dumps(notebook()).encode(encoding))
    assert (result.status, points(result)) == ("repaired", 12)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8, "empty"),
        (b"%PDF-1.7", "a PDF"),
        (b'{"cells": [{"source": "x', "cut short"),
        (b"[1]", "no notebook cells"),
        (json.dumps({"cells": [{}] * 2001}).encode(), "2,000 cells"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_has_a_cause_and_no_score(graded, data, cause):
    result, _ = graded(data)
    assert result.status == "not graded" and cause in result.notes[0]
    assert {question.score for question in result.questions} == {None}


def test_repair_does_not_turn_broken_code_into_an_answer(graded, notebook):
    nb = edit(notebook(), CURVES, "{}\n    return (")
    result, _ = graded(nb.bytes())
    (curves,) = (question for question in result.questions if question.name == "ice_curves")
    assert (points(result), curves.outcome) == (9, "crashed")


def test_text_never_overrides_code(graded, notebook):
    nb = notebook().add('fanning_curves = "a"', after=LAST, kind="markdown")
    assert points(graded(nb.bytes())[0]) == 12


ESSAY_CELL = "answer-flat_pdp"
ESSAYS = {
    "in place": lambda nb: nb,
    "without metadata": strip,
    "moved": lambda nb: move(nb, ESSAY_CELL, 0),
    "in a new cell": lambda nb: delete(nb.add(ESSAY, ESSAY_CELL, "markdown"), ESSAY_CELL),
    "in the prompt": lambda nb: strip(merge(nb, "prompt-flat_pdp", ESSAY_CELL)),
    "as code": lambda nb: strip(retype(nb, ESSAY_CELL, "code")),
    "as a comment": lambda nb: strip(retype(edit(nb, ESSAY_CELL, "# {}"), ESSAY_CELL, "code")),
    "in quotes": lambda nb: strip(retype(edit(nb, ESSAY_CELL, "'''{}'''"), ESSAY_CELL, "code")),
}


@pytest.mark.parametrize("where", ESSAYS)
def test_a_written_answer_is_found(root, notebook, where):
    ESSAYS[where](nb := notebook().set(ESSAY_CELL, ESSAY))
    found = repair(nb.bytes(), ReleasedNotebook(root, "ice-by-hand")).answers["flat_pdp"]
    assert found.source.strip("#' ") == ESSAY
