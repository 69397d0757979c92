"""Cut a cell into statements, so that one bad line does not cost its neighbours."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from course.grading import limits
from course.grading.notebook import Cell
from helpers.selfcheck.syntax import (
    defines_a_function,
    names_bound,
    names_read,
    parse,
    parse_python,
)

_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile)")
_OTHER_PROGRAMS = re.compile(
    r"(?m)^([ \t]*)(?:(?:\w+ *= *)?!(?!=)|%?(?:pip3?|conda|mamba|micromamba|uv) +"
    r"(?:install|uninstall|add|pip)\b|%(?:pip|conda|sx|system)\b)(?:.*\\\n)*.*$"
)
_IDLE_MAGICS = re.compile(
    r"(?m)^([ \t]*)(?:%%.*|%(?:matplotlib|timeit|config|load_ext|autoreload|reset|debug|pdb)\b.*"
    r"|[\w.]+\?\??|\?\??[\w.]+)$"
)
_WORD_PROCESSOR = str.maketrans("\u201c\u201d\u2018\u2019\u2212\u00a0", "\"\"''- ", "\u200b\ufeff")
_BLOCK_START = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_LONGEST_CACHED = 5_000  # characters
_MOST_JOINED = 8  # blocks that may make one statement, as under a decorator or inside quotes
_REREADINGS = 4  # of a cell's whole length, in the search for such statements


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that is run, and left out if it hangs or dies."""

    cell: int  # 0 for a restored one
    source: str
    tree: list[ast.stmt]  # empty if it is not valid Python
    output_number: int = 0  # if it ends a cell, Jupyter keeps its value as `_` and `Out[number]`

    @functools.cached_property
    def binds(self) -> set[str]:
        if not self.tree:
            return {a or b for a, b in re.findall(r"(?m)^(?:def +(\w+)|(\w+) *=)", self.source)}
        return {name for node in self.tree for name in names_bound(node)}

    @functools.cached_property
    def reads(self) -> set[str]:
        return {name for node in self.tree for name in names_read(node)}

    @functools.cached_property
    def defines_a_function(self) -> bool:
        return any(map(defines_a_function, self.tree))

    @functools.cached_property
    def checks(self) -> set[str]:
        """The questions whose self-check it calls."""
        found = set()
        for node in self.tree:
            match node:
                case ast.Expr(ast.Call(func=ast.Name(id="check"), args=[ast.Constant(str(name))])):
                    found.add(name)
        return found


def split(cell: Cell) -> tuple[list[Statement], list[str]]:
    """The cell's statements, and a note on each thing that had to be mended."""
    # Most cells of a class's notebooks are the released ones, which need be parsed only once.
    parsing = _split if len(cell.source) < _LONGEST_CACHED else _split.__wrapped__
    return parsing(cell.number, cell.execution_count, cell.source)


@functools.lru_cache(maxsize=256)
def _split(number: int, count: int, source: str) -> tuple[list[Statement], list[str]]:
    if source.lstrip().startswith("%%timeit"):
        return [], []  # Jupyter keeps none of the names that it sets
    # Python's own parser takes time in the product of these, on a long f-string.
    if source.count("{") * len(source) > limits.BRACES_TIMES_LENGTH:
        return [], [f"Cell {number} is too long for the number of braces in it, and was not run."]
    if _OTHER_LANGUAGE.match(source):
        return [], [f"Cell {number} is not Python, and was not run."]
    if source.lstrip().startswith("%%writefile"):
        return [Statement(number, source, [ast.Pass()])], []
    notes: list[str] = []
    if (tree := parse_python(source)) is None:
        source = _mended(number, source, notes)
        tree = parse(source)
    parts = [(source, tree)] if tree is not None else _valid_and_broken_parts(source)
    pieces = [piece for part in parts for piece in _pieces(*part)]
    statements = [Statement(number, *piece) for piece in pieces[:-1]]
    return statements + [Statement(number, *piece, count) for piece in pieces[-1:]], notes


def _pieces(source: str, tree: list[ast.stmt] | None) -> list[tuple[str, list[ast.stmt]]]:
    if tree is None:
        return [(source, [])]
    groups: list[list[ast.stmt]] = []
    for node in tree:
        if groups and node.lineno == groups[-1][-1].end_lineno:  # joined by a semicolon
            groups[-1].append(node)
        else:
            groups.append([node])
    lines = source.split("\n")
    ends = [0, *(group[-1].end_lineno for group in groups)]
    return [
        ("\n".join(lines[start:end]), group)
        for start, end, group in zip(ends, ends[1:], groups, strict=False)
    ]


def _valid_and_broken_parts(source: str) -> Iterator[tuple[str, list[ast.stmt] | None]]:
    """Cut at unindented lines, and join just as many blocks as make valid code."""
    blocks = _BLOCK_START.split(source, maxsplit=limits.STATEMENTS)
    budget, start = _REREADINGS * len(source) + 2_000, 0
    while start < len(blocks):
        size, tree = 1, parse(blocks[start])
        while tree is None and budget > 0 and size < min(_MOST_JOINED, len(blocks) - start):
            size += 1
            joined = "\n".join(blocks[start : start + size])
            budget, tree = budget - len(joined), parse(joined)
        end = start + (1 if tree is None else size)
        yield "\n".join(blocks[start:end]), tree
        start = end


def _mended(number: int, source: str, notes: list[str]) -> str:
    source, commands = _OTHER_PROGRAMS.subn(r"\1pass", source)
    if commands:
        notes.append(f"An install or shell command in cell {number} was not run.")
    source = _IDLE_MAGICS.sub(r"\1pass", source)
    if parse(source) is not None:
        return source
    retyped = source.translate(_WORD_PROCESSOR).expandtabs(4)
    for mended in dict.fromkeys((_dedented(source), source.expandtabs(4), _dedented(retyped))):
        if mended != source and parse(mended) is not None:
            notes.append(f"Quotes, spaces or tabs in cell {number} were put right.")
            return mended
    return source


def _dedented(source: str) -> str:
    """Jupyter forgives a cell whose lines all start as far in as its first."""
    indent = re.search(r"(?m)^([ \t]*)\S", source)
    if not indent:
        return source
    return "\n".join(line.removeprefix(indent[1]) for line in source.split("\n"))
