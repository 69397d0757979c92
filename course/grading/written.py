"""Find the written answers, by their cells' marks or else by where they stand."""

import ast

from course.grading.notebook import Cell
from helpers.selfcheck.syntax import parse


def is_prose(cell: Cell) -> bool:
    """Text, even if it sits in a code cell: bare, as comments or between quotes."""
    return cell.kind != "code" or all(
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for node in parse(cell.source) or []
    )


def written_answers(cells: list[Cell], own: list[Cell], released: list[Cell]) -> dict[str, Cell]:
    """Each written answer: its marked cells, and any text between its prompt and what follows."""
    sources = {cell.id: cell.source for cell in released}
    by_text = {cell.source.strip(): cell.id for cell in released}
    by_text |= {_heading(c): c.id for c in released if c.id.startswith("prompt-")}
    wanted = {c.id for c in released if c.id.startswith("answer-") and c.kind != "code"}
    is_own = {cell.number for cell in own}
    parts: dict[str, list[Cell]] = {}
    open_answer = ""
    for cell in cells:
        marks = (
            cell.grade_id,
            cell.id,
            by_text.get(cell.source.strip()),
            by_text.get(_heading(cell)),
        )
        role = next((mark for mark in marks if mark in sources), None)
        # Blank answers all look alike, so they do not say which question is open.
        if role and not (role in wanted and cell.number not in is_own):
            open_answer = role.replace("prompt-", "answer-")
        if open_answer in wanted and cell.number in is_own and (role or is_prose(cell)):
            parts.setdefault(open_answer, []).append(cell)

    answers = {}
    for cell_id, found in parts.items():
        name = cell_id.removeprefix("answer-")
        stub, prompt = sources[cell_id], sources[f"prompt-{name}"]
        texts = [cell.source.replace(stub, "").replace(prompt, "").strip() for cell in found]
        if text := "\n\n".join(dict.fromkeys(filter(None, texts))):
            answers[name] = Cell("markdown", text, number=found[-1].number)
    return answers


def _heading(cell: Cell) -> str:
    return cell.source.strip().partition("\n")[0]
