"""Mend what editors and accidents do to a notebook.

Answers are found by their names, so no mark depends on cell metadata.
"""

import ast
import builtins
import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from course.editions import Edition, closest_edition
from course.grading import limits
from course.grading.notebook import Cell, read_cells, text_of
from course.grading.released import ReleasedNotebook
from course.grading.repair.statements import Statement, split
from course.grading.repair.steps import Step, with_asks, without_idle_cells
from course.grading.repair.written import written_answers
from course.grading.results import NotGraded
from course.notebook_format import GIVEN_ROLES, QUESTION_ROLES, Role
from helpers.selfcheck.personal import ID_VARIABLE, NUMBERS_HEADING, typed_id
from helpers.selfcheck.syntax import parse

_MOST_SHOWN_IDS = 3


@dataclass
class Repaired:
    questions: list[str]  # those that this notebook had
    steps: list[Step] = field(default_factory=list)
    answers: dict[str, Cell] = field(default_factory=dict)  # the attempted ones, by question
    other_cells: list[Cell] = field(default_factory=list)  # what else the student wrote
    shown_ids: list[str] = field(default_factory=list)  # whose numbers it may have shown
    repairs: list[str] = field(default_factory=list)


def repair(data: bytes, released: ReleasedNotebook, marked_on: Collection[str] = ()) -> Repaired:
    """`marked_on` lists the questions of this same file's last grading, if there was one."""
    cells = read_cells(data)
    edition = closest_edition(released.editions, {cell.digest for cell in cells})
    repairs = list(_structural_damage(cells, edition))
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        repairs.insert(0, "The file began with a byte-order mark, which was skipped.")

    statements = _statements(cells, repairs)
    had = set(edition.questions).intersection(marked_on or edition.questions)
    had.update(_traces(cells, released), *(statement.checks for statement in statements))
    questions = [name for name in released.questions if name in had]
    automatic = [name for name in questions if name not in released.written]
    names = set(automatic)

    own = released.own_cells(cells)
    written = written_answers(cells, released)
    statements += _saved_as_text(own, statements, names | {ID_VARIABLE}, repairs)
    if len(statements) > limits.STATEMENTS:
        raise _too_many_statements()
    prose = {cell.number for cell in written.values()}
    prose -= {statement.cell for statement in statements if statement.binds}
    statements = sorted((s for s in statements if s.cell not in prose), key=lambda s: s.cell)
    statements = _without_overwrites(statements, names, repairs)
    typed = [found for s in statements if (found := typed_id(s.tree))]
    shown_ids = list(dict.fromkeys(_printed_ids(cells) + typed))
    statements = _with_id_first(statements, repairs)

    idle = {
        c.number for c in cells if (was := released.original_of(c)) and was.role is Role.EXPLORE
    }
    steps: list[Step] = [*_restored(cells, released, edition, repairs)]
    steps += without_idle_cells(with_asks(statements, automatic), idle)
    answers = {name: cells[s.cell - 1] for s in statements for name in s.binds & names} | written
    used = {cell.number for cell in answers.values()}
    return Repaired(
        questions,
        steps,
        answers,
        [cell for cell in own if cell.number not in used],
        shown_ids[:_MOST_SHOWN_IDS],
        list(dict.fromkeys(repairs)),
    )


def _statements(cells: list[Cell], repairs: list[str]) -> list[Statement]:
    statements: list[Statement] = []
    for found, notes in (split(cell) for cell in cells if cell.kind == "code"):
        statements += found
        repairs += notes
        if len(statements) > limits.STATEMENTS:
            raise _too_many_statements()
    return statements


def _too_many_statements() -> NotGraded:
    return NotGraded(f"The notebook has more than {limits.STATEMENTS:,} statements, the limit.")


def _traces(cells: list[Cell], released: ReleasedNotebook) -> Iterator[str]:
    """The questions of which some cell is there. Blank written answers all look alike."""
    for cell in cells:
        original = released.original_of(cell)
        marks = (
            cell.id,
            cell.grade_id,
            original if original and original.role is Role.PROMPT else None,
        )
        yield from (mark.name for mark in marks if mark and mark.role in QUESTION_ROLES)


def _structural_damage(cells: list[Cell], edition: Edition) -> Iterator[str]:
    counts = Counter(cell.grade_id for cell in cells if cell.grade_id)
    wanted = [cell for cell in edition.cells if cell.role in (Role.ANSWER, Role.CHECK)]
    if not counts:
        yield "The cells had lost their metadata, so the answers were found by name."
        return
    if doubled := [str(cell) for cell in wanted if counts[cell] > 1]:
        yield f"These cells were duplicated, and each copy was run in turn: {', '.join(doubled)}."
    if lost := [str(cell) for cell in wanted if not counts[cell]]:
        yield f"These cells were deleted or replaced, so names were relied on: {', '.join(lost)}."


def _restored(
    cells: list[Cell], released: ReleasedNotebook, edition: Edition, repairs: list[str]
) -> list[Statement]:
    """The given cells, to be run first if any was changed. They may depend on each other."""
    wanted = dict.fromkeys(d for cell, d in edition.cells.items() if cell.role in GIVEN_ROLES)
    present = dict.fromkeys(cell.digest for cell in cells if cell.kind == "code")
    if [digest for digest in present if digest in wanted] == list(wanted):
        return []
    repairs.append("A given cell was changed, moved or deleted, so the originals were run first.")
    given = [cell.source for key, cell in released.cells.items() if key.role in GIVEN_ROLES]
    return [Statement(0, source, parse(source) or []) for source in given]


def _saved_as_text(
    own: list[Cell], code: list[Statement], names: set[str], repairs: list[str]
) -> Iterator[Statement]:
    """The definitions in each text cell that holds something which the code cells lack."""
    code = [statement for statement in code if not _is_blank(statement)]
    bound = set(vars(builtins)).union(*(s.binds for s in code))
    # After `import *` there is no telling which names are defined.
    lacking = names.union(*(s.reads for s in code if "*" not in bound)) - bound
    for cell in own:
        if cell.kind == "code" or not lacking & Statement(cell.number, cell.source, []).binds:
            continue
        parts = split(cell)[0]
        found = [s for s in parts if s.tree and not _is_blank(s)]
        if any(statement.binds & lacking for statement in found):
            repairs.append(f"Cell {cell.number} held code as text, and was run as code.")
            is_all_code = all(statement.tree for statement in parts)
            yield from (s for s in found if s.binds or is_all_code)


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
    ids = [s for s in statements if s.binds == {ID_VARIABLE} and s.reads <= {"str", "int"}]
    typed = [statement for statement in ids if typed_id(statement.tree)]
    if not typed:
        return statements
    if len(ids) > 1:
        repairs.append(f"{ID_VARIABLE} was set more than once; cell {typed[-1].cell} counts.")
    replaced = set(ids)
    return [typed[-1], *(statement for statement in statements if statement not in replaced)]


def _assigned(statement: Statement) -> ast.expr | None:
    match statement.tree:
        case [ast.Assign(value=value)]:
            return value
    return None


def _function_called(statement: Statement) -> str:
    match _assigned(statement):
        case ast.Call(func=ast.Name(id=name)):
            return name
    return ""


def _is_blank(statement: Statement) -> bool:
    match statement.tree:
        case [ast.FunctionDef(body=[ast.Raise()] | [ast.Expr(ast.Constant()), ast.Raise()])]:
            return True
    value = _assigned(statement)
    return isinstance(value, ast.Constant) and value.value is ...


def _printed_ids(cells: list[Cell]) -> list[str]:
    printed = "\n".join(text_of(output.get("text")) for cell in cells for output in cell.outputs)
    return re.findall(rf"(?m)^{NUMBERS_HEADING} ['\"](.{{0,100}})['\"]\r?$", printed)
