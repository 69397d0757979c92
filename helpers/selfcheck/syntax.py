"""Read code without running it: what does an answer depend on, and what does it call?"""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAGIC = re.compile(r"(?m)^([ \t]*)[%!](?:time +(.*)|.*)$")


def parse_python(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse(cell: str) -> list[ast.stmt] | None:
    """The statements of a notebook cell, its magics aside, or None if it is not Python."""
    tree = parse_python(cell)
    return parse_python(_MAGIC.sub(r"\1pass;\2", cell)) if tree is None else tree


def statements_of(cells: Iterable[str]) -> list[ast.stmt]:
    """Every top-level statement in order, with each imported name as a statement of its own."""
    statements: list[ast.stmt] = []
    for statement in (statement for cell in cells for statement in parse(cell) or []):
        if isinstance(statement, ast.Import):
            statements += [ast.Import([name]) for name in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module, level = statement.module, statement.level
            statements += [ast.ImportFrom(module, [name], level) for name in statement.names]
        else:
            statements.append(statement)
    return statements


def names_bound(statement: ast.stmt) -> set[str]:
    return {statement.name} if isinstance(statement, _DEFINITIONS) else set(_stored(statement))


def names_read(statement: ast.stmt) -> set[str]:
    nodes = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    read = {node.id for node in nodes if isinstance(node.ctx, ast.Load)}
    read -= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return read - set(_stored(statement)) if isinstance(statement, _DEFINITIONS) else read


def needed_by(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that define `name`, and those that they depend on, in their order."""
    binders: dict[str, list[int]] = {}
    for position, statement in enumerate(statements):
        replaces = isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
        for bound in names_bound(statement):
            if replaces:
                binders[bound] = []
            binders.setdefault(bound, []).append(position)
    needed: set[int] = set()
    waiting = [name]
    while waiting:
        for position in set(binders.pop(waiting.pop(), [])) - needed:
            needed.add(position)
            waiting += names_read(statements[position])
    return [statements[position] for position in sorted(needed)]


def calls_into(needed: list[ast.stmt], names: Collection[str]) -> str | None:
    """The first of `names` that the statements import or use without defining it themselves."""
    nodes = [node for statement in needed for node in ast.walk(statement)]
    own = {name for statement in needed for name in names_bound(statement)}
    used = {name for statement in needed for name in names_read(statement)} - own
    imported = {_imported_as(node) for node in nodes if isinstance(node, ast.alias)}
    for node in nodes:
        # An attribute of the student's own object, such as `fit.coefficients`, is innocent.
        if isinstance(node, ast.Attribute) and _leftmost(node) in imported:
            used.add(node.attr)
        elif isinstance(node, ast.alias):
            used.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom) and node.module:
            used.add(node.module.split(".")[0])
    return min(used.intersection(names), default=None)


def ready_made_hint(needed: list[ast.stmt], ready_made: Collection[str]) -> str | None:
    """A hint if an answer leans on the very method that it was meant to write."""
    found = calls_into(needed, ready_made)
    if found is None:
        return None
    return (
        f"Your answer uses the ready-made `{found}`, which earns no points here. "
        "The task is to write the method yourself."
    )


def _leftmost(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.split(".")[0]


def _stored(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield _imported_as(node)
        elif isinstance(node, _DEFINITIONS):
            yield node.name
