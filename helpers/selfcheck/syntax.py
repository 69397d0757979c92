"""Read code without running it: what does an answer depend on, and what does it call?"""

import ast
import bisect
import re
import warnings
import weakref
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_REPLACING = (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign)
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
    """Every top-level statement of the cells, in order."""
    return with_single_imports(statement for cell in cells for statement in parse(cell) or [])


def with_single_imports(tree: Iterable[ast.stmt]) -> list[ast.stmt]:
    """The same statements, with each imported name as a statement of its own."""
    statements: list[ast.stmt] = []
    for statement in tree:
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            statements += [ast.Import([name]) for name in statement.names]
        elif isinstance(statement, ast.ImportFrom) and len(statement.names) > 1:
            module, level = statement.module, statement.level
            statements += [ast.ImportFrom(module, [name], level) for name in statement.names]
        else:
            statements.append(statement)
    return statements


def names_bound(statement: ast.stmt) -> set[str]:
    return {statement.name} if isinstance(statement, _DEFINITIONS) else _scan(statement).stored


def names_read(statement: ast.stmt) -> set[str]:
    stored, read, _ = _scan(statement)
    return read - stored if isinstance(statement, _DEFINITIONS) else read


def defines_a_function(statement: ast.stmt) -> bool:
    return _scan(statement).has_function


def needed_by(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that gave `name` its last value, and those they depend on, in their order."""
    binders: dict[str, list[int]] = {}
    for position, statement in enumerate(statements):
        for bound in names_bound(statement):
            binders.setdefault(bound, []).append(position)
    end = len(statements)
    seen: set[tuple[str, int]] = set()
    needed: set[int] = set()
    waiting = [(name, end)]
    while waiting:
        wanted, reader = waiting.pop()
        positions = binders.get(wanted, [])
        earlier = bisect.bisect_left(positions, reader)
        if not earlier or (wanted, position := positions[earlier - 1]) in seen:
            continue
        seen.add((wanted, position))
        statement = statements[position]
        if not isinstance(statement, _REPLACING):  # a loop or a branch may leave the old value
            waiting.append((wanted, position))
        if position not in needed:
            needed.add(position)
            # A function reads its global names when it is called, not where it is written.
            when = end if defines_a_function(statement) else position
            waiting += [(read, when) for read in names_read(statement)]
    return [statements[position] for position in sorted(needed)]


def imported_modules(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def imported_libraries(statements: list[ast.stmt]) -> list[str]:
    return sorted({module.partition(".")[0] for module in imported_modules(statements)})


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


def _leftmost(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.split(".")[0]


class _Names(NamedTuple):
    """Without parameters and comprehensions' variables."""

    stored: set[str]
    read: set[str]
    has_function: bool


_scanned: weakref.WeakKeyDictionary[ast.stmt, _Names] = weakref.WeakKeyDictionary()


def _scan(statement: ast.stmt) -> _Names:
    if statement in _scanned:
        return _scanned[statement]
    nodes = list(ast.walk(statement))
    stored: set[str] = set()
    read: set[str] = set()
    inner: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            (stored if isinstance(node.ctx, ast.Store) else read).add(node.id)
        elif isinstance(node, ast.alias):
            stored.add(_imported_as(node))
        elif isinstance(node, _DEFINITIONS):
            stored.add(node.name)
        elif isinstance(node, ast.arg):
            inner.add(node.arg)
        elif isinstance(node, ast.comprehension):
            inner.update(n.id for n in ast.walk(node.target) if isinstance(n, ast.Name))
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    assigned = {target.id for target in targets if isinstance(target, ast.Name)}
    has_function = any(isinstance(node, _FUNCTIONS) for node in nodes)
    _scanned[statement] = _Names(stored - inner | assigned, read - inner, has_function)
    return _scanned[statement]
