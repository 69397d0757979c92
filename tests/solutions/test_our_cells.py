"""Our own cells leave the student's names alone."""

import ast
import symtable

import pytest

from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.release.solved import solved_notebook

# What the text of an assignment hands to the student by name, below its first answer.
ANNOUNCED = {
    "ice-by-hand": {"demo", "demo_grid", "predict_late"},
    "late-flights": {"analyse_summer"},
    "noise-feature": {"fit", "shuffle_losses", "try_noise_column"},
    "shapley-values": {"colleague_terms"},
}


def names_taken(source):
    """The global names that a cell sets, apart from imports."""
    symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    looping = {
        name.id
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.comprehension)
        for name in ast.walk(node.target)
        if isinstance(name, ast.Name)
    }
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()} - looping


@pytest.mark.parametrize("name", assignment_names(find_root()))
def test_cells_below_an_answer_keep_their_working_names_to_themselves(name):
    cells = solved_notebook(load_assignment(find_root(), name)).cells
    first_answer = next(k for k, cell in enumerate(cells) if cell.id.startswith("answer-"))
    ours = [cell for cell in cells[first_answer:] if cell.id.startswith(("given-", "explore-"))]
    taken = set().union(*(names_taken(cell.source) for cell in ours))
    assert taken
    assert {name for name in taken if not name.startswith("show_")} == ANNOUNCED.get(name, set())
