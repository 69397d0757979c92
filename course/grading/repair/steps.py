"""Decide where in a notebook each answer is asked for, and which cells need not run."""

import ast
import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from course.grading.repair.statements import Statement
from helpers.selfcheck.personal import ID_VARIABLE
from helpers.selfcheck.syntax import needed_by, with_single_imports


@dataclass(frozen=True, eq=False)
class Ask:
    """The point at which an answer is taken: where its check stands, as after Run All."""

    name: str
    is_fallback: bool = False  # at the very end, for an answer that did not work at its check


Step = Statement | Ask


def with_asks(statements: list[Statement], names: Collection[str]) -> list[Step]:
    asks: dict[int, list[Ask]] = {}
    for name in names:
        for position in _places_to_ask(name, statements):
            asks.setdefault(position, []).append(Ask(name))
    steps: list[Step] = []
    for position, statement in enumerate(statements):
        steps += [statement, *asks.get(position, [])]
    steps += [Ask(name, is_fallback=True) for name in names]
    # The id is read before any hidden input is sent, since the instructor's tables show it.
    steps.insert(min(asks, default=len(statements) - 1) + 1, Ask(ID_VARIABLE))
    return steps


def without_idle_cells(steps: list[Step], idle: Collection[int]) -> list[Step]:
    """Leave out the cells that only show things, unless code below might use a name of theirs."""
    kept: list[Step] = []
    # A function reads its names whenever it is called, which may be further down.
    wanted = {
        name
        for step in steps
        if isinstance(step, Statement) and step.cell not in idle and step.defines_a_function
        for name in step.reads
    }
    is_asked_below = False
    cells = [list(cell) for _, cell in itertools.groupby(steps, lambda s: getattr(s, "cell", None))]
    for cell in reversed(cells):
        statements = [step for step in cell if isinstance(step, Statement)]
        is_used = is_asked_below and any(statement.binds & wanted for statement in statements)
        if not statements or statements[0].cell not in idle or is_used:
            kept += reversed(cell)
            wanted.update(*(statement.reads for statement in statements))
            is_asked_below |= any(isinstance(step, Ask) and not step.is_fallback for step in cell)
    return kept[::-1]


def needed_for(name: str, steps: list[Step]) -> list[ast.stmt]:
    """The code that `name` depends on, after these steps."""
    tree = (node for step in steps if isinstance(step, Statement) for node in step.tree)
    return needed_by(name, with_single_imports(tree))


def _places_to_ask(name: str, statements: list[Statement]) -> Iterator[int]:
    """The first and the last check below the answer or, with none, the end of the answer's cell."""
    binders = [k for k, statement in enumerate(statements) if name in statement.binds]
    first = binders[0] if binders else 0
    checks = [
        k for k, statement in enumerate(statements) if k >= first and name in statement.checks
    ]
    if checks:
        yield from {checks[0], checks[-1]}
    elif binders:
        cell = statements[binders[-1]].cell
        yield max(k for k, statement in enumerate(statements) if statement.cell == cell)
