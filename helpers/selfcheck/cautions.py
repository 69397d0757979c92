"""What works in a student's kernel but would fail in grading, where the notebook runs afresh."""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from helpers.selfcheck.syntax import calls_into, names_bound, statements_of
from helpers.selfcheck.time_limit import SECONDS_ALLOWED

LIBRARIES = ("helpers", "matplotlib", "numpy", "pandas", "scipy", "sklearn")
_ALSO_THERE = {"IPython", "joblib", "tqdm", *sys.stdlib_module_names}
_OUTSIDE_WORLD = {
    *("input", "open", "read_csv", "read_excel", "read_pickle", "loadtxt", "genfromtxt"),
    *("urllib", "urlopen", "socket", "subprocess", "multiprocessing"),
}


def cautions(needed: list[ast.stmt], seconds: float, notebook: str | None) -> Iterator[str]:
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
    if found := calls_into(needed, ("_", "__", "Out")):
        yield f"The grader keeps no cell outputs, so `{found}` is empty there. Name the value."
    for library in sorted(set(_imported(needed)) - set(LIBRARIES) - _ALSO_THERE):
        yield f"The grader may not have `{library}`. It has {', '.join(LIBRARIES)}."
    if notebook and (lost := _not_saved(needed, Path(notebook))):
        yield (
            f"The saved notebook does not define {', '.join(f'`{name}`' for name in lost)}. Save "
            "it and check again. If this stays, the cell was deleted and the grader will miss it."
        )


def _imported(statements: list[ast.stmt]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.split(".")[0]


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
