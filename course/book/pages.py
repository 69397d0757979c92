"""Turn a page into a notebook with its outputs and its computed prose in place."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml
from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook
from nbformat import NotebookNode

from course.book.cache import cached_outputs
from course.book.inline_eval import replace_evals
from course.book.kernel import CellError
from course.book.outputs import OutputError, shown_outputs, value_of
from course.errors import CourseError

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Step:
    """Something to run: a code cell, or one {eval} expression of a prose cell."""

    cell: NotebookNode
    line: int
    source: str


def executed_page(root: Path, page: Path) -> NotebookNode:
    """Run and check a page. Code that has not changed since a clean run is not run again."""
    name = page.relative_to(root).as_posix()
    try:
        notebook = read_myst_markdown_notebook(
            page.read_text(encoding="utf-8"), add_source_map=True, path=page
        )
    except (MystMetadataParsingError, yaml.YAMLError) as error:
        raise CourseError(f"{name} has options that are not valid YAML: {error}") from error
    steps = _steps(name, notebook)
    try:
        results = cached_outputs(root, page, [step.source for step in steps]) if steps else []
    except CellError as error:
        raise _step_error(name, steps[error.position], error) from error

    values = []
    for step, outputs in zip(steps, results, strict=True):
        try:
            if step.cell.cell_type == "code":
                step.cell.outputs = shown_outputs(step.cell, outputs)
            else:
                values.append(value_of(outputs))
        except OutputError as error:
            raise _step_error(name, step, error) from error
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = replace_evals(cell.source, lambda _: values.pop(0))
    return notebook


def _steps(name: str, notebook: NotebookNode) -> list[Step]:
    steps = []
    for cell, line in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        if cell.cell_type == "code":
            steps.append(Step(cell, line, cell.source))
            misplaced = "{eval}`" in str(cell.metadata)
        else:
            expressions: list[str] = []
            rest = replace_evals(cell.source, expressions.append)
            steps += [Step(cell, line + 1, expression) for expression in expressions]
            misplaced = "{eval}`" in rest
        if misplaced:
            raise CourseError(
                f"{name}, in the cell from line {line}: {{eval}} stands inside maths, code or a "
                "caption, where it is not evaluated. Move it into the prose, as in "
                '$x =$ {eval}`f"{x:.2f}"`.'
            )
    return steps


def _step_error(name: str, step: Step, cause: Exception) -> CourseError:
    what = "the cell at" if step.cell.cell_type == "code" else f"{{eval}}`{step.source}` after"
    return CourseError(
        f"{name}: {what} line {step.line} failed.\n{COLOUR_CODE.sub('', str(cause))}"
    )
