"""From whatever was handed in to the statements to run and the answers to show.

Answers are found by their names, so no mark depends on cell metadata or on the check cells.
"""

import ast
import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from course.grading.notebook import Cell, read_cells, text_of
from course.grading.statements import Statement, split
from course.grading.written import written_answers
from helpers.selfcheck.session import NUMBERS_HEADING
from helpers.selfcheck.syntax import parse

_MOST_SHOWN_IDS = 3


@dataclass
class Repaired:
    statements: list[Statement] = field(default_factory=list)
    answers: dict[str, Cell] = field(default_factory=dict)  # the attempted ones, by question
    other_cells: list[Cell] = field(default_factory=list)  # what else the student wrote
    shown_ids: list[str] = field(default_factory=list)  # whose numbers the saved outputs show
    repairs: list[str] = field(default_factory=list)


def repair(data: bytes, released: list[Cell]) -> Repaired:
    cells = read_cells(data)
    repairs = list(_structural_damage(cells, released))
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        repairs.insert(0, "The file began with a byte-order mark, which was skipped.")

    original = {cell.source.strip(): cell for cell in released}
    blanks = [cell for cell in released if cell.id.startswith("answer-") and cell.kind == "code"]
    names = {cell.id.removeprefix("answer-") for cell in blanks}
    own = [cell for cell in cells if cell.source.strip() and cell.source.strip() not in original]
    written = written_answers(cells, own, released)

    statements = [s for cell in cells if cell.kind == "code" for s in split(cell, repairs)]
    statements += _saved_as_text(own, statements, names | {"STUDENT_ID"}, repairs)
    prose = {cell.number for cell in written.values()}
    prose -= {statement.cell for statement in statements if statement.binds & names}
    statements = sorted((s for s in statements if s.cell not in prose), key=lambda s: s.cell)
    statements = _without_overwrites(statements, names, repairs)
    statements = _with_id_first(statements, repairs)

    answers = {name: cells[s.cell - 1] for s in statements for name in s.binds & names} | written
    used = {cell.number for cell in answers.values()}
    to_run = _restored(cells, released, repairs) + _without_idle_plots(statements, cells, original)
    others = [cell for cell in own if cell.number not in used]
    return Repaired(to_run, answers, others, _shown_ids(cells), list(dict.fromkeys(repairs)))


def _structural_damage(cells: list[Cell], released: list[Cell]) -> Iterator[str]:
    counts = Counter(cell.grade_id for cell in cells if cell.grade_id)
    wanted = [cell.grade_id for cell in released if cell.grade_id.startswith(("answer", "check"))]
    if not counts:
        yield "The cells had lost their metadata, so the answers were found by name."
        return
    if doubled := [grade_id for grade_id in wanted if counts[grade_id] > 1]:
        yield f"These cells were duplicated, and each copy was run in turn: {', '.join(doubled)}."
    if lost := [grade_id for grade_id in wanted if not counts[grade_id]]:
        yield f"These cells were deleted or replaced, so names were relied on: {', '.join(lost)}."


def _restored(cells: list[Cell], released: list[Cell], repairs: list[str]) -> list[Statement]:
    """The given cells, to be run first if any was changed. They may depend on each other."""
    given = [cell for cell in released if cell.id.startswith(("setup", "given-"))]
    present = [cell.source.strip() for cell in cells if cell.kind == "code"]
    wanted = [cell.source.strip() for cell in given]
    if [source for source in dict.fromkeys(present) if source in wanted] == wanted:
        return []
    repairs.append("A given cell was changed, moved or deleted, so the originals were run first.")
    return [Statement(0, cell.source, parse(cell.source) or []) for cell in given]


def _saved_as_text(
    own: list[Cell], code: list[Statement], names: set[str], repairs: list[str]
) -> Iterator[Statement]:
    """The definitions in each text cell that holds something which the code cells lack."""
    code = [statement for statement in code if not _is_blank(statement)]
    lacking = names.union(*(s.reads for s in code)).difference(*(s.binds for s in code))
    for cell in own:
        if cell.kind == "code" or not lacking & Statement(cell.number, cell.source, []).binds:
            continue
        found = [s for s in split(cell, []) if s.tree and not _is_blank(s)]
        if any(statement.binds & lacking for statement in found):
            repairs.append(f"Cell {cell.number} held code as text, and was run as code.")
            yield from (s for s in found if s.binds or parse(cell.source))


def _without_overwrites(
    statements: list[Statement], names: set[str], repairs: list[str]
) -> list[Statement]:
    """Keep an answer from being replaced by a blank further down, or by its own result."""
    kept: list[Statement] = []
    answered: set[str] = set()
    for statement in statements:
        bound = statement.binds & names
        if bound and _is_blank(statement):
            repairs += [f"A blank below the answer to {n} was ignored." for n in bound & answered]
        elif (called := _function_called(statement)) in bound & answered:
            repairs.append(f"Cell {statement.cell} replaced {called} by its result: not run.")
        else:
            kept.append(statement)
            answered |= bound
    return kept


def _with_id_first(statements: list[Statement], repairs: list[str]) -> list[Statement]:
    """The id that was typed last serves the whole notebook, wherever it stands."""
    ids = [s for s in statements if s.binds == {"STUDENT_ID"} and _constant(s) is not None]
    typed = [statement for statement in ids if _constant(statement) not in ("", ...)]
    if not typed:
        return statements
    if len(ids) > 1:
        repairs.append(f"STUDENT_ID was set more than once; that of cell {typed[-1].cell} counts.")
    return [typed[-1], *(statement for statement in statements if statement not in ids)]


def _assigned(statement: Statement) -> ast.expr | None:
    match statement.tree:
        case [ast.Assign(value=value)]:
            return value
    return None


def _constant(statement: Statement) -> object:
    value = _assigned(statement)
    return value.value if isinstance(value, ast.Constant) else None


def _function_called(statement: Statement) -> str:
    match _assigned(statement):
        case ast.Call(func=ast.Name(id=name)):
            return name
    return ""


def _is_blank(statement: Statement) -> bool:
    match statement.tree:
        case [ast.FunctionDef(body=[ast.Raise()] | [ast.Expr(ast.Constant()), ast.Raise()])]:
            return True
    return _constant(statement) is ...


def _without_idle_plots(
    statements: list[Statement], cells: list[Cell], original: dict[str, Cell]
) -> list[Statement]:
    """Untouched `explore` cells only show things. Run them only if other code uses their names."""
    twins = {cell.number: original.get(cell.source.strip()) for cell in cells}
    idle = {number for number, twin in twins.items() if twin and twin.id.startswith("explore-")}
    rest = [statement for statement in statements if statement.cell not in idle]
    read = {name for statement in rest for name in statement.reads}
    return statements if any(s.binds & read for s in statements if s.cell in idle) else rest


def _shown_ids(cells: list[Cell]) -> list[str]:
    printed = "\n".join(text_of(output.get("text")) for cell in cells for output in cell.outputs)
    shown = re.findall(rf"(?m)^{NUMBERS_HEADING} ['\"](.{{0,100}})['\"]\r?$", printed)
    return list(dict.fromkeys(shown))[:_MOST_SHOWN_IDS]
