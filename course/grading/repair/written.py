"""Find the written answers, by their cells' marks or else by where they stand."""

import ast
import re

from course.grading.notebook import Cell, pictures_in
from course.grading.released import ReleasedNotebook
from course.grading.repair.statements import split
from course.notebook_format import QUESTION_ROLES, CellId, Role

_PICTURE_LINK = re.compile(r"!\[[^][\n]{0,200}\][(\[][^)\]\n]{1,200}|<img\s[^<>]{1,300}")
_FEWEST_WORDS = 5


def is_prose(cell: Cell) -> bool:
    """Text, even if it sits in a code cell: bare, as comments, or as a sentence between quotes."""
    if cell.kind != "code":
        return True
    statements = split(cell)[0]
    if not all(statement.tree for statement in statements):
        return True
    tree = [node for statement in statements for node in statement.tree]
    if all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in tree):
        return True
    return any(
        isinstance(node, ast.Constant) and len(str(node.value).split()) >= _FEWEST_WORDS
        for statement in tree
        if isinstance(statement, ast.Expr | ast.Assign)
        for node in ast.walk(statement)
        if isinstance(getattr(node, "value", None), str)
    )


def written_answers(cells: list[Cell], released: ReleasedNotebook) -> dict[str, Cell]:
    """Each written answer: its marked cells, and what stands between its prompt and the next."""
    headings = {_heading(c): key for key, c in released.cells.items() if key.role is Role.PROMPT}
    own = {cell.number for cell in released.own_cells(cells)}
    parts: dict[str, list[Cell]] = {}
    open_question = ""
    for cell in cells:
        original = released.original_of(cell)
        mark = cell.grade_id or cell.id or original or headings.get(_heading(cell))
        # Blank answers all look alike, so they do not say which question is open.
        if mark and not (original and mark.role is Role.ANSWER and mark.name in released.written):
            open_question = mark.name if mark.role in QUESTION_ROLES else ""
        if open_question not in released.written or cell.number not in own:
            continue
        if mark or is_prose(cell):
            parts.setdefault(open_question, []).append(cell)
        elif drawn := _drawn_by(cell):  # the code itself is still run, and shown with the rest
            parts.setdefault(open_question, []).append(Cell("markdown", "", pictures=drawn))

    answers = {}
    for name, found in parts.items():
        prompt, stub = (released.cells[CellId(r, name)].source for r in (Role.PROMPT, Role.ANSWER))
        texts = [cell.source.replace(stub, "").replace(prompt, "").strip() for cell in found]
        text = "\n\n".join(dict.fromkeys(filter(None, texts)))
        pictures = list(dict.fromkeys(p for c in found for p in (*c.pictures, *_drawn_by(c))))
        if text or pictures:
            number = max(cell.number for cell in found)
            answers[name] = Cell("markdown", text, pictures=pictures, number=number)
    return answers


def lacks_a_picture(answer: Cell) -> bool:
    """Whether it links to a picture that is not in the notebook, such as a file beside it."""
    links = set(_PICTURE_LINK.findall(answer.source))
    return len(links) > len(answer.pictures) or any("attachment:" not in link for link in links)


def _drawn_by(cell: Cell) -> list[str]:
    return list(pictures_in(output.get("data") for output in cell.outputs))


def _heading(cell: Cell) -> str:
    return cell.source.strip().partition("\n")[0]
