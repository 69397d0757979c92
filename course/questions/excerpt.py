"""Cut one function out of a questions file, with just the imports and definitions that it needs."""

import ast
import copy
import functools
from pathlib import Path

from course.errors import CourseError
from course.questions.base import Routine
from helpers.selfcheck.syntax import needed_by, statements_of


def as_answer(function: Routine, name: str) -> str:
    """The function as a student might have typed it, under the answer's name."""
    statements = copy.deepcopy(_excerpt(function))
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.FunctionDef) and node.name == function.__name__:
            node.name = name
        elif isinstance(node, ast.Name) and node.id == function.__name__:
            node.id = name
    return "\n".join(map(ast.unparse, statements))


@functools.cache
def as_public(function: Routine) -> str:
    """Source that students receive. `helpers.selfcheck.asking.public_function` loads it."""
    return "\n".join([*map(ast.unparse, _excerpt(function)), f"public = {function.__name__}"])


@functools.cache
def _excerpt(function: Routine) -> list[ast.stmt]:
    path = Path(function.__code__.co_filename)
    statements = list(_statements(path.read_text(encoding="utf-8")))
    for position, statement in enumerate(statements):
        if isinstance(statement, ast.FunctionDef) and statement.name == function.__name__:
            statements[position] = undecorated = copy.copy(statement)
            undecorated.decorator_list = []
    needed = needed_by(function.__name__, statements)
    # An oracle or a mistake is decorated by its question, and so leads back to `course`.
    if not needed or any(ast.unparse(statement).startswith("from course") for statement in needed):
        raise CourseError(
            f"{function.__name__} in {path} is copied out of that file, so it must be a top-level "
            "function that uses no question, oracle or known mistake."
        )
    return needed


@functools.cache
def _statements(source: str) -> list[ast.stmt]:
    statements = statements_of([source])
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return statements
