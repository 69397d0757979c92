"""What works in a student's kernel but would fail in grading, where the notebook runs afresh."""

import ast
import json
import re
import sys
import textwrap
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

from helpers.selfcheck.syntax import (
    calls_into,
    imported_libraries,
    names_bound,
    names_read,
    needed_by,
    statements_of,
)
from helpers.selfcheck.time_limit import SECONDS_ALLOWED

_ALWAYS_THERE = {"helpers", "IPython", "joblib", "tqdm", *sys.stdlib_module_names}
_OUTSIDE_WORLD = {
    *("input", "open", "read_csv", "read_excel", "read_pickle", "loadtxt", "genfromtxt"),
    *("urllib", "urlopen", "socket", "subprocess", "Pool", "Process", "ProcessPoolExecutor"),
}


def cautions(
    needed: list[ast.stmt], seconds: float, notebook: str | None, libraries: Collection[str]
) -> Iterator[str]:
    """Warn about the statements that an answer needs. `notebook` is the saved file, if known."""
    if seconds > SECONDS_ALLOWED / 4:
        yield (
            f"This took {seconds:.0f} s. The grader, which may be slower than your computer, stops "
            f"an answer after {SECONDS_ALLOWED:.0f} s. Look for work that a loop repeats."
        )
    if found := calls_into(needed, _OUTSIDE_WORLD):
        yield (
            f"Your answer uses `{found}`. The grader runs this notebook alone: without your files, "
            "a keyboard, the network or other programs."
        )
    for library in sorted({*imported_libraries(needed)} - {*libraries} - _ALWAYS_THERE):
        yield (
            f"The grader may not have `{library}`, and this answer would then earn nothing. Use "
            f"{', '.join(libraries)}, or ask your instructor to add it."
        )
    if notebook and (lost := _not_saved(needed, Path(notebook))):
        yield (
            f"The saved notebook does not define {', '.join(f'`{name}`' for name in lost)}. Save "
            "it and check again. If this stays, the cell was deleted and the grader will miss it."
        )


def version_cautions(raised: list[warnings.WarningMessage]) -> Iterator[str]:
    """The first warning by which a library says that its newer versions act otherwise."""
    for warning in raised:
        changing = issubclass(warning.category, (DeprecationWarning, FutureWarning))
        in_the_answer = not re.search(r"-packages|<the check>", warning.filename)
        if (changing and in_the_answer) or warning.category.__name__ == "ChainedAssignmentError":
            said = textwrap.shorten(str(warning.message), 300, placeholder=" ...")
            yield (
                "This answer may fail on the grader's libraries, which can be newer than yours. "
                f"Change line {warning.lineno} of its cell, where a library warns: {said}"
            )
            return


def practice_slip(name: str, statements: list[ast.stmt]) -> str | None:
    """Code on the way to the student's own answer that still reads the practice numbers."""
    shared = set(needed_by(f"{name}_practice", statements))
    for statement in needed_by(name, statements):
        is_own = isinstance(statement, ast.FunctionDef) or statement not in shared
        if is_own and "practice" in names_read(statement):
            reads = re.search(r"\bpractice(\.\w+)?\b", ast.unparse(statement))
            return reads[0] if reads else "practice"
    return None


def _not_saved(needed: list[ast.stmt], notebook: Path) -> list[str]:
    """Names that the kernel remembers, but that no cell of the saved file defines."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (OSError, ValueError, KeyError):
        return []
    saved = statements_of("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    if not needed or ast.dump(needed[-1]) not in map(ast.dump, saved):
        return []  # The answer itself is not saved yet, so the file says nothing about it.
    defined = {name for statement in saved for name in names_bound(statement)}
    return sorted({name for statement in needed for name in names_bound(statement)} - defined)
