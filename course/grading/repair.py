"""From whatever was handed in to the statements to run and the answers to show.

Answers are found by their names, so no mark depends on cell metadata or on the check cells.
"""

import ast
import codecs
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from course.grading.notebook import Cell, read_cells, text_of
from helpers.selfcheck.session import NUMBERS_HEADING
from helpers.selfcheck.syntax import names_bound, names_read, parse

_OTHER_PROGRAMS = re.compile(
    r"(?m)^([ \t]*)(?:!(?!=)|%?(?:pip3?|conda|mamba|micromamba|uv) +(?:install|add|pip)\b).*$"
)
_IDLE_MAGICS = re.compile(
    r"(?m)^([ \t]*)(?:%%|%(?:matplotlib|timeit|config|load_ext|autoreload)\b).*$"
)
_WORD_PROCESSOR = str.maketrans("\u201c\u201d\u2018\u2019\u2212\u00a0", "\"\"''- ", "\u200b\ufeff")


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that is run, and left out if it hangs or dies."""

    cell: int  # 0 for a restored one
    source: str
    tree: list[ast.stmt]  # empty if it is not valid Python

    @property
    def binds(self) -> set[str]:
        if not self.tree:
            return {a or b for a, b in re.findall(r"(?m)^(?:def +(\w+)|(\w+) *=)", self.source)}
        return {name for node in self.tree for name in names_bound(node)}


@dataclass
class Repaired:
    statements: list[Statement] = field(default_factory=list)
    answers: dict[str, Cell] = field(default_factory=dict)  # the attempted ones, by question
    other_cells: list[Cell] = field(default_factory=list)  # what else the student wrote
    shown_ids: list[str] = field(default_factory=list)  # whose numbers the saved outputs show
    repairs: list[str] = field(default_factory=list)


def repair(data: bytes, released: list[Cell]) -> Repaired:
    cells = read_cells(data)
    result = Repaired(shown_ids=_shown_ids(cells))
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        result.repairs.append("The file began with a byte-order mark, which was skipped.")
    result.repairs += _structural_damage(cells, released)

    original = {cell.source.strip(): cell for cell in released}
    names = [c.id.removeprefix("answer-") for c in released if _is_answer(c) and c.kind == "code"]
    own = [cell for cell in cells if cell.source.strip() and cell.source.strip() not in original]
    written = _written_answers(cells, own, released)
    prose = {cell.number for cell in written.values()}
    code = [cell for cell in cells if cell.kind == "code" and cell.number not in prose]
    code += _answers_saved_as_text(own, names, result.repairs)

    split = {cell.number: _split(cell, result.repairs) for cell in code}
    statements = [statement for number in sorted(split) for statement in split[number]]
    statements = _without_stubs(statements, names, result.repairs)
    result.statements = _restored(cells, released, result.repairs)
    result.statements += _without_idle_plots(statements, cells, original)

    for statement in statements:
        for name in statement.binds.intersection(names):
            result.answers[name] = cells[statement.cell - 1]
    result.answers |= written
    used = {cell.number for cell in result.answers.values()}
    result.other_cells = [cell for cell in own if cell.number not in used]
    result.repairs = list(dict.fromkeys(result.repairs))
    return result


def _is_answer(cell: Cell) -> bool:
    return cell.id.startswith("answer-")


def _structural_damage(cells: list[Cell], released: list[Cell]) -> Iterator[str]:
    counts = Counter(cell.grade_id for cell in cells if cell.grade_id)
    wanted = [cell.grade_id for cell in released if cell.grade_id.startswith(("answer", "check"))]
    if not counts:
        yield "The cells had lost their metadata, so the answers were found by name."
        return
    if doubled := [grade_id for grade_id in wanted if counts[grade_id] > 1]:
        yield f"These cells were duplicated, and each copy was run in turn: {', '.join(doubled)}."
    if lost := [grade_id for grade_id in wanted if not counts[grade_id]]:
        yield f"These cells were deleted or replaced, which costs nothing: {', '.join(lost)}."


def _restored(cells: list[Cell], released: list[Cell], repairs: list[str]) -> list[Statement]:
    """The given cells, to be run first if any was changed. They may depend on each other."""
    given = [cell for cell in released if cell.id.startswith(("setup", "given-"))]
    present = [cell.source.strip() for cell in cells if cell.kind == "code"]
    wanted = [cell.source.strip() for cell in given]
    if [source for source in dict.fromkeys(present) if source in wanted] == wanted:
        return []
    repairs.append("A given cell was changed, moved or deleted, so the originals were run first.")
    return [Statement(0, cell.source, parse(cell.source) or []) for cell in given]


def _answers_saved_as_text(own: list[Cell], names: list[str], repairs: list[str]) -> list[Cell]:
    defined = {name for cell in own if cell.kind == "code" for name in _whole(cell).binds}
    found = [
        cell
        for cell in own
        if cell.kind != "code"
        and parse(cell.source)
        and _whole(cell).binds.intersection(names) - defined
    ]
    repairs += [
        f"Cell {cell.number} held an answer as text, and was run as code." for cell in found
    ]
    return found


def _whole(cell: Cell) -> Statement:
    return Statement(cell.number, cell.source, parse(cell.source) or [])


def _split(cell: Cell, repairs: list[str]) -> list[Statement]:
    source = cell.source if _is_plain_python(cell.source) else _mended(cell, repairs)
    tree = parse(source)
    if tree is None:
        return [Statement(cell.number, source, [])]
    groups: list[list[ast.stmt]] = []
    for node in tree:
        if groups and node.lineno == groups[-1][-1].end_lineno:  # joined by a semicolon
            groups[-1].append(node)
        else:
            groups.append([node])
    lines = source.split("\n")
    ends = [0, *(group[-1].end_lineno for group in groups)]
    return [
        Statement(cell.number, "\n".join(lines[start:end]), group)
        for start, end, group in zip(ends, ends[1:], groups, strict=False)
    ]


def _is_plain_python(source: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _mended(cell: Cell, repairs: list[str]) -> str:
    source, commands = _OTHER_PROGRAMS.subn(r"\1pass", cell.source)
    if commands:
        repairs.append(f"An install or shell command in cell {cell.number} was not run.")
    source = _IDLE_MAGICS.sub(r"\1pass", source)
    if parse(source) is not None:
        return source
    for mended in (source.translate(_WORD_PROCESSOR), source.expandtabs(4), _dedented(source)):
        if parse(mended) is not None:
            repairs.append(f"Quotes, spaces or tabs in cell {cell.number} were put right.")
            return mended
    return source


def _dedented(source: str) -> str:
    """Jupyter forgives a cell whose lines all start as far in as its first."""
    indent = re.search(r"(?m)^([ \t]*)\S", source)
    return re.sub(rf"(?m)^{indent[1]}", "", source) if indent else source


def _without_stubs(
    statements: list[Statement], names: list[str], repairs: list[str]
) -> list[Statement]:
    """A blank left below an answer, as in a duplicated cell, must not replace that answer."""
    kept: list[Statement] = []
    answered: set[str] = set()
    for statement in statements:
        bound = statement.binds.intersection(names)
        if not (bound and len(statement.tree) == 1 and _is_blank(statement.tree[0])):
            kept.append(statement)
            answered |= bound
        elif overwritten := bound & answered:
            repairs.append(f"A blank below the answer to {min(overwritten)} was ignored.")
    return kept


def _is_blank(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return len(body) == 1 and isinstance(body[0], ast.Raise)


def _without_idle_plots(
    statements: list[Statement], cells: list[Cell], original: dict[str, Cell]
) -> list[Statement]:
    """Untouched `explore` cells only show things. Run them only if other code uses their names."""

    def explores(statement: Statement) -> bool:
        twin = original.get(cells[statement.cell - 1].source.strip())
        return twin is not None and twin.id.startswith("explore-")

    idle = [statement for statement in statements if explores(statement)]
    rest = [statement for statement in statements if not explores(statement)]
    read = {name for statement in rest for node in statement.tree for name in names_read(node)}
    return statements if any(statement.binds & read for statement in idle) else rest


def _written_answers(cells: list[Cell], own: list[Cell], released: list[Cell]) -> dict[str, Cell]:
    """Each written answer: its marked cells, and any text between its prompt and what follows."""
    sources = {cell.source.strip(): cell.id for cell in released}
    known = {cell.id for cell in released}
    is_own = {cell.number for cell in own}
    stubs = {cell.id: cell.source for cell in released if _is_answer(cell) and cell.kind != "code"}
    parts: dict[str, list[Cell]] = {}
    open_answer = None
    for cell in cells:
        marks = (cell.grade_id, cell.id, sources.get(cell.source.strip()))
        role = next((mark for mark in marks if mark in known), None)
        if role and not (role in stubs and cell.number not in is_own):
            open_answer = role.replace("prompt-", "answer-")
        if open_answer not in stubs or cell.number not in is_own:
            continue
        if cell.kind != "code" or parse(cell.source) is None:
            parts.setdefault(open_answer, []).append(cell)
    answers = {}
    for cell_id, found in parts.items():
        prompt = next(c.source for c in released if c.id == cell_id.replace("answer-", "prompt-"))
        texts = [c.source.replace(stubs[cell_id], "").replace(prompt, "").strip() for c in found]
        if text := "\n\n".join(dict.fromkeys(filter(None, texts))):
            answers[cell_id.removeprefix("answer-")] = Cell(
                "markdown", text, number=found[-1].number
            )
    return answers


def _shown_ids(cells: list[Cell]) -> list[str]:
    printed = "\n".join(text_of(output.get("text")) for cell in cells for output in cell.outputs)
    shown = re.findall(rf"(?m)^{NUMBERS_HEADING} ['\"](.{{0,100}})['\"]$", printed)
    return list(dict.fromkeys(shown))[:3]
