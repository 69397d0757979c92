"""The notebook that formgrader shows: the released one, with the student's answers and verdicts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from course.grading.notebook import Cell, text_of
from course.grading.released import ReleasedNotebook
from course.grading.repair.mending import Repaired
from course.grading.results import QuestionResult, SubmissionResult
from course.notebook_format import answer_cell, points_cell

_NOT_ASKED = "This student's notebook did not have this question."
_SHOWN_CHARACTERS = 5_000
_SHOWN_OUTPUTS = 5


def annotated_notebook(
    released: ReleasedNotebook, repaired: Repaired, result: SubmissionResult
) -> dict[str, Any]:
    notebook = json.loads(released.data)
    graded = {question.cell_id: question for question in result.questions}
    answers = {answer_cell(name): cell for name, cell in repaired.answers.items()}
    not_asked = {points_cell(name, name in released.written) for name in released.questions}
    not_asked -= graded.keys()
    for cell in notebook["cells"]:
        cell["source"] = text_of(cell["source"])
        if answer := answers.get(cell["id"]):
            cell.update(_content(answer, cell["cell_type"]))
        if cell["id"] in not_asked and cell["cell_type"] == "code":
            cell["outputs"] = [_failure("not asked", _NOT_ASKED)]
        elif cell["id"] in not_asked:
            cell["source"] = _NOT_ASKED
        if question := graded.get(cell["id"]):
            cell["metadata"]["nbgrader"]["points"] = question.points
            if not question.written:
                cell["outputs"] = [_verdict(question)]
            elif question.outcome == "open" and not answer:
                cell["source"] = "*No answer here. Look among the other cells, at the end.*"
    if result.notes:
        notes = _as_text("\n".join(result.notes))
        notebook["cells"].insert(1, _markdown("notes", f"**Notes from grading**\n\n{notes}"))
    if repaired.other_cells:
        notebook["cells"].append(_markdown("others", "## The student's other cells"))
    for other in repaired.other_cells:
        kind = "code" if other.kind == "code" else "markdown"
        blank = {"id": f"other-{other.number}", "cell_type": kind, "metadata": {}}
        notebook["cells"].append(blank | _content(other, kind))
    return notebook


def _markdown(cell_id: str, source: str) -> dict[str, Any]:
    return {"id": cell_id, "cell_type": "markdown", "metadata": {}, "source": source}


def _content(cell: Cell, kind: str) -> dict[str, Any]:
    if kind != "code":
        # The alt text is ours, and a data URL holds nothing but a type and base 64.
        pictures = "".join(f'<img alt="A picture by the student" src="{p}">' for p in cell.pictures)
        return {"source": _as_text(cell.source) + (f"<div>{pictures}</div>" if pictures else "")}
    return {"source": cell.source, "execution_count": None, "outputs": list(_saved_outputs(cell))}


def _as_text(text: str) -> str:
    """Formgrader renders Markdown and HTML with the instructor's rights, so allow neither."""
    escaped = re.sub(r"[^\w .,]|_", lambda found: f"&#{ord(found[0])};", text)
    return f'<div class="tex2jax_ignore" style="white-space: pre-wrap">{escaped}</div>'


def _saved_outputs(cell: Cell) -> Iterator[dict[str, Any]]:
    """What the student saw, as far as it is plain text or a picture."""
    for output in cell.outputs[:_SHOWN_OUTPUTS]:
        data = output["data"] if isinstance(output.get("data"), dict) else {}
        if re.fullmatch(r"[A-Za-z0-9+/=\n]+", picture := text_of(data.get("image/png"))):
            yield {"output_type": "display_data", "data": {"image/png": picture}, "metadata": {}}
        elif text := text_of(output.get("text", data.get("text/plain"))):
            yield _printed(text[:_SHOWN_CHARACTERS])


def _verdict(question: QuestionResult) -> dict[str, Any]:
    """nbgrader gives a test cell its points unless it holds an error."""
    text = f"{question.outcome.capitalize()}. {question.hint}"
    return _printed(text) if question.outcome == "right" else _failure(question.outcome, text)


def _failure(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": name, "evalue": "", "traceback": [text]}


def _printed(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}
