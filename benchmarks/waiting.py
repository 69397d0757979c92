"""Time what a user waits for: commands, an exercise's first cells, self-checks and `helpers`."""

import argparse
import contextlib
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median_high
from typing import Any

from threadpoolctl import threadpool_limits

import helpers
from benchmarks.problems import print_header, print_row, problem
from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.notebook_format import GIVEN_ROLES, CellId, Role
from course.release.solved import solved_notebook

COMMANDS = [
    "--help",
    "init copy",
    "demo-class class --students 1 --assignment ice-by-hand",
    "grade class --out results",
    "demo-class class",
    "demo",
    "release",
    "release --pack pack.zip --without-book",
]
BOOK_COMMANDS = ["book", "book", "book --pdf"]


def waited(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def python(*arguments: str, folder: Path | None = None) -> float:
    command = [sys.executable, *arguments]
    return waited(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def commands(listed: list[str]) -> None:
    """Each runs in a fresh copy of the course, after the ones above it."""
    print_header("Command", "Wall time")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "course")
        python("-m", "course", "init", str(copy))
        for command in listed:
            taken = python("-m", "course", *command.split(), folder=copy)
            print_row(f"`course {command}`", f"{taken:.2f} s")


def notebooks() -> None:
    print_header("Assignment", "First cell", "With the given cells", "Median check", "Slowest")
    for name in assignment_names(find_root()):
        solved = solved_notebook(load_assignment(find_root(), name)).cells
        cells = {key: cell for cell in solved if (key := CellId.parse(cell.id))}
        given = [cell.source for key, cell in cells.items() if key.role in GIVEN_ROLES]
        namespace: dict[str, Any] = {"STUDENT_ID": "made-up"}
        checks = []
        with contextlib.redirect_stdout(io.StringIO()):
            for key, cell in cells.items():
                if key.role is Role.CHECK:
                    checks.append(waited(partial(namespace["check"], key.name)))
                elif cell.cell_type == "code" and key.role is not Role.EXPLORE:
                    exec(cell.source, namespace)
        cold = (python("-c", given[0]), python("-c", "\n".join(given)))
        times = (*cold, median_high(checks), max(checks))
        print_row(f"`{name}`", *(f"{taken:.2f} s" for taken in times))


def calls(name: str, n: int) -> dict[str, Callable[[], Any]]:
    model, X, y = problem(name, 2 * n)
    train, X, y = (X[n:], y[n:]), X[:n], y[:n]
    row, scored = X[:1], {"scoring": "roc_auc"}
    arguments: dict[str, tuple[tuple, dict]] = {
        "permutation_importance": ((X, y), scored),
        "conditional_importance": ((X, y), scored),
        "drop_column_importance": ((X, y), {"train": train, **scored}),
        "compare_with_nulls": ((X, y), {"train": train, "groups": {"x7": ["x7"]}, **scored}),
        "refit_importance": ((X, y), scored),
        "partial_dependence": ((X, "x0"), {}),
        "refit_dependence": ((X, y, "x0"), {}),
        "accumulated_effects": ((X, "x0"), {}),
        "joint_dependence": ((X, "x0", "x1"), {}),
        "interaction_strength": ((X,), {}),
        "shapley_values": ((X[: n // 100],), {"background": X[:100]}),
        "local_surrogate": ((row,), {"background": X}),
        "global_surrogate": ((X,), {}),
        "counterfactuals": ((row,), {"background": X, "goal": 1 - model.predict(row)[0]}),
    }
    if name == "logistic pipeline":
        arguments |= {"coefficients": ((X,), {}), "local_contributions": ((X,), {"reference": X})}

    def call(function: str) -> Callable[[], Any]:
        given, options = arguments[function]
        return lambda: getattr(helpers, function)(model, *given, **options).table

    return {function: call(function) for function in arguments} | {
        "collinearity": lambda: helpers.collinearity(X).table
    }


def functions() -> None:
    settings = [
        (name, n) for name in ("logistic pipeline", "gradient boosting") for n in (100, 20_000)
    ]
    print_header("Function", *(f"{name}, {n:,} rows" for name, n in settings))
    tables = [calls(*setting) for setting in settings]
    with threadpool_limits(1), contextlib.redirect_stderr(io.StringIO()):
        for function, first in tables[0].items():
            first()  # the first call pays for imports
            times = (f"{waited(t[function]):.3f} s" if function in t else "" for t in tables)
            print_row(f"`{function}`", *times)


def main() -> None:
    parts = {
        "commands": lambda: commands(COMMANDS),
        "book": lambda: commands(BOOK_COMMANDS),
        "notebooks": notebooks,
        "helpers": functions,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waiting", description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name, part in parts.items():
        if only in (None, name):
            part()


if __name__ == "__main__":
    main()
