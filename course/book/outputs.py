"""Decide what a reader sees of a cell's outputs, and refuse what would read badly."""

import ast
import re

from nbformat import NotebookNode

PLOT_OBJECT = re.compile(r"(array\()?[\[(]*(<Axes|<matplotlib\.|<Figure |Text\()")
NUMPY_SCALAR = re.compile(r"\bnp\.((float|u?int)\d+\(|str_\(|True_|False_)")


class OutputError(Exception):
    """An output that must not reach the reader."""


def is_removed(cell: NotebookNode) -> bool:
    return "remove-cell" in cell.metadata.get("tags", [])


def shown_outputs(cell: NotebookNode, outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Return a cell's outputs without the objects that plotting calls happen to return."""
    if is_removed(cell) or "remove-output" in cell.metadata.get("tags", []):
        return []
    figures = [output for output in outputs if _is_figure(output)]
    for figure in figures:
        _adopt_alt_text(cell, figure)
    options = cell.metadata.get("mystnb", {})
    if figures and not options.get("image", {}).get("alt", "").strip():
        raise OutputError('Its figure has no alt text. Add `mystnb: {image: {alt: "..."}}`.')
    if len(figures) > 1:
        raise OutputError("It shows several figures under one alt text. Draw one figure a cell.")
    shown = [output for output in outputs if not _is_leftover(output, beside_figure=bool(figures))]
    for output in shown:
        _refuse_numpy_scalars(output.get("text", "") + _plain_text(output))
    return shown


def value_of(outputs: list[NotebookNode]) -> str:
    """Return the text of an evaluated expression, without quotes if it is a string."""
    text = "".join(map(_plain_text, outputs))
    if not text:
        raise OutputError("The expression has no value to show. Write it as an f-string.")
    _refuse_numpy_scalars(text)
    return ast.literal_eval(text) if text[0] in "'\"" else text


def _is_figure(output: NotebookNode) -> bool:
    return any(kind.startswith("image/") for kind in output.get("data", {}))


def _adopt_alt_text(cell: NotebookNode, figure: NotebookNode) -> None:
    """A movable figure brings its own alt text, which Sphinx looks for in the cell's options."""
    if alt := figure.metadata.get("image/png", {}).get("alt"):
        options = cell.metadata.get("mystnb", {})
        cell.metadata["mystnb"] = {**options, "image": {"alt": alt, **options.get("image", {})}}


def _plain_text(output: NotebookNode) -> str:
    data = output.get("data", {})
    return data["text/plain"] if set(data) == {"text/plain"} else ""


def _is_leftover(output: NotebookNode, *, beside_figure: bool) -> bool:
    text = _plain_text(output) if output.output_type == "execute_result" else ""
    return bool(text) and (beside_figure or bool(PLOT_OBJECT.match(text)))


def _refuse_numpy_scalars(text: str) -> None:
    if found := NUMPY_SCALAR.search(text):
        raise OutputError(
            f"It shows `{found[0]}` to the reader. Format the number with an f-string, "
            "or convert it with float() or .tolist()."
        )
