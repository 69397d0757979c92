"""What formgrader shows is a valid notebook, scores as judged, and runs nothing of a student's."""

import json

import nbformat
from nbgrader.utils import determine_grade, is_grade

SCRIPT = "<script>alert(1)</script> [link](javascript:alert(1))"


def test_nbgrader_reads_the_same_points(graded, notebook):
    nb = notebook().set("answer-fanning_curves", "fanning_curves = 'a'")
    nb.set("answer-pdp_curve", "def pdp_curve(:").add("x = 1").add("A remark.", kind="raw")
    shown = nbformat.from_dict(graded(nb.bytes())[1])
    nbformat.validate(shown)
    tests = [cell for cell in shown.cells if is_grade(cell) and cell.cell_type == "code"]
    assert [determine_grade(cell)[0] for cell in tests] == [2, 2, 3, 0, 2, 0]


def test_a_students_markup_is_shown_as_text(graded, notebook):
    nb = notebook().set("answer-flat_pdp", SCRIPT).add(SCRIPT, kind="markdown")
    nb.cell("answer-ice_curves")["outputs"] = [
        {"output_type": "display_data", "data": {"text/html": SCRIPT, "image/png": f'">{SCRIPT}'}}
    ]
    shown = json.dumps(graded(nb.bytes())[1])
    assert shown.count("&#60;script&#62;") == 2
    assert "<script" not in shown and "](javascript" not in shown


def test_saved_output_is_cut(graded, notebook):
    nb = notebook()
    nb.cell("answer-ice_curves")["outputs"] = [{"output_type": "stream", "text": "~" * 10**5}] * 9
    assert json.dumps(graded(nb.bytes())[1]).count("~") == 5 * 5_000
