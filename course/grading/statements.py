"""Cut a cell into statements, so that one bad line does not cost its neighbours."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from course.grading.notebook import Cell
from helpers.selfcheck.syntax import names_bound, names_read, parse, parse_python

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
_MOST_BLOCKS = 200  # the search for valid code among them is quadratic


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that is run, and left out if it hangs or dies."""

    cell: int  # 0 for a restored one
    source: str
    tree: list[ast.stmt]  # empty if it is not valid Python

    @functools.cached_property
    def binds(self) -> set[str]:
        if not self.tree:
            return {a or b for a, b in re.findall(r"(?m)^(?:def +(\w+)|(\w+) *=)", self.source)}
        return {name for node in self.tree for name in names_bound(node)}

    @property
    def reads(self) -> set[str]:
        return {name for node in self.tree for name in names_read(node)}


def split(cell: Cell, repairs: list[str]) -> list[Statement]:
    if _OTHER_LANGUAGE.match(cell.source):
        repairs.append(f"Cell {cell.number} is not Python, and was not run.")
        return []
    if cell.source.lstrip().startswith("%%writefile"):
        return [Statement(cell.number, cell.source, [ast.Pass()])]
    source = cell.source if parse_python(cell.source) is not None else _mended(cell, repairs)
    parts = [source] if parse(source) is not None else _valid_and_broken_parts(source)
    return [statement for part in parts for statement in _statements(cell.number, part)]


def _statements(cell: int, source: str) -> list[Statement]:
    tree = parse(source)
    if tree is None:
        return [Statement(cell, source, [])]
    groups: list[list[ast.stmt]] = []
    for node in tree:
        if groups and node.lineno == groups[-1][-1].end_lineno:  # joined by a semicolon
            groups[-1].append(node)
        else:
            groups.append([node])
    lines = source.split("\n")
    ends = [0, *(group[-1].end_lineno for group in groups)]
    return [
        Statement(cell, "\n".join(lines[start:end]), group)
        for start, end, group in zip(ends, ends[1:], groups, strict=False)
    ]


def _valid_and_broken_parts(source: str) -> Iterator[str]:
    """Cut at unindented lines, and join just as many blocks as make valid code."""
    blocks = _BLOCK_START.split(source, maxsplit=_MOST_BLOCKS)
    while blocks:
        sizes = range(1, len(blocks) + 1)
        size = next((n for n in sizes if parse("\n".join(blocks[:n])) is not None), 1)
        yield "\n".join(blocks[:size])
        del blocks[:size]


def _mended(cell: Cell, repairs: list[str]) -> str:
    source, commands = _OTHER_PROGRAMS.subn(r"\1pass", cell.source)
    if commands:
        repairs.append(f"An install or shell command in cell {cell.number} was not run.")
    source = _IDLE_MAGICS.sub(r"\1pass", source)
    if parse(source) is not None:
        return source
    retyped = source.translate(_WORD_PROCESSOR).expandtabs(4)
    for mended in (_dedented(source), source.expandtabs(4), _dedented(retyped)):
        if parse(mended) is not None:
            repairs.append(f"Quotes, spaces or tabs in cell {cell.number} were put right.")
            return mended
    return source


def _dedented(source: str) -> str:
    """Jupyter forgives a cell whose lines all start as far in as its first."""
    indent = re.search(r"(?m)^([ \t]*)\S", source)
    return re.sub(rf"(?m)^{indent[1]}", "", source) if indent else source
