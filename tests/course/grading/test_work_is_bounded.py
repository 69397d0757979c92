"""No text of a student's makes the grader's own work grow faster than the text."""

import ast
import tracemalloc

import pytest

from course.grading import limits
from course.grading.notebook import read_cells
from course.grading.released import ReleasedNotebook
from course.grading.repair.mending import repair
from course.grading.results import NotGraded

BROKEN = {
    "unclosed brackets": "x = f(1,\ny = 2\n",
    "long lines": f"x = [{'1, ' * 300}\ny = 2\n",
    "unclosed quotes": "x = '''\ny = )\nz = '\n",
    "decorators": "@a\n",
    "prose": "This is not Python.\n",
}


@pytest.mark.parametrize("kind", BROKEN)
@pytest.mark.parametrize("lines", [100, 800])
def test_a_broken_cell_is_parsed_only_a_few_times_over(root, notebook, monkeypatch, kind, lines):
    work, parsed, parse = notebook().add(BROKEN[kind] * lines), [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda source: parsed.append(len(source)) or parse(source))
    repaired = repair(work.bytes(), ReleasedNotebook(root, "ice-by-hand"))
    assert 0 < sum(parsed) < 25 * len(BROKEN[kind]) * lines + 20_000
    assert len(repaired.answers) == 7


def test_a_huge_f_string_is_left_out_and_costs_nothing(graded, notebook):
    result = graded(notebook().add('f"' + "{a}" * 300_000 + '"')).result
    assert result.automatic_score == 12 and "number of braces" in result.notes[0]


def test_a_file_of_tiny_values_is_refused_before_it_is_parsed():
    data = b'{"cells": [' + b"{}," * 20_000_000 + b"{}]}"
    tracemalloc.start()
    with pytest.raises(NotGraded, match="values, which is the limit"):
        read_cells(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < limits.MB


@pytest.mark.parametrize("kind", ["code", "markdown"])
def test_too_many_statements_are_refused(graded, notebook, kind):
    work = (
        notebook().set("answer-fanning_curves", "").add("fanning_curves = 1\n" * 10_001, kind=kind)
    )
    result = graded(work).result
    assert result.status == "not graded" and "10,000 statements" in result.notes[0]
