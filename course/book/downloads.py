"""Write the notebook behind each page's download button."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from course.book.citations import Citations
from course.book.myst_to_markdown import MarkdownConverter
from course.book.outputs import is_removed
from course.book.pages import executed_page

FOLDED_BY = {
    "source_hidden": {"hide-input", "hide-cell", "remove-input"},
    "outputs_hidden": {"hide-output", "hide-cell"},
}


def offer_download(app: Sphinx, docname: str, template: str, context: dict, _: object) -> None:
    """Have the theme show its notebook button on every page that runs code."""
    if "kernelspec" in app.env.metadata.get(docname, {}):
        context["ipynb_source"] = f"{docname}.ipynb"


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Write each such page as a notebook that needs nothing from MyST."""
    if error:
        return
    env = app.env
    numbers = _numbers(env)
    titles = {name: title for name, (_, _, title) in env.domaindata["std"]["labels"].items()}
    titles |= {Path(docname).name: title.astext() for docname, title in env.titles.items()}
    works = dict(env.domaindata["cite"]["bibdata"].data.entries)
    for docname in env.found_docs:
        if "kernelspec" in env.metadata[docname]:
            download = Path(app.outdir, "_sources", f"{docname}.ipynb")
            page = Path(env.doc2path(docname))
            converter = MarkdownConverter(page, numbers, titles, Citations(works))
            notebook = executed_page(Path(app.srcdir), page)
            nbformat.write(_plain_notebook(notebook, converter), download)


def _numbers(env: BuildEnvironment) -> dict[str, str]:
    """Map the label of each figure, table and equation to its number on the site."""
    return {
        anchor.removeprefix("equation-"): ".".join(map(str, number))
        for kinds in env.toc_fignumbers.values()
        for anchors in kinds.values()
        for anchor, number in anchors.items()
    }


def _plain_notebook(page: NotebookNode, converter: MarkdownConverter) -> NotebookNode:
    cells, count = [], 0
    for cell in page.cells:
        if is_removed(cell):
            continue
        if cell.cell_type != "code":
            cells.append(new_markdown_cell(converter.convert(cell.source).strip()))
            continue
        count += 1
        cells.append(_plain_code(cell, count))
        figure = cell.metadata.get("mystnb", {}).get("figure", {})
        if "caption" in figure:
            caption = converter.caption(figure.get("name", ""), figure["caption"])
            cells.append(new_markdown_cell(caption))
    if converter.citations.cited:
        cells.append(new_markdown_cell(converter.citations.references()))
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"  # Random ids would make every build differ.
    return new_notebook(cells=cells, metadata={"kernelspec": page.metadata.kernelspec})


def _plain_code(cell: NotebookNode, count: int) -> NotebookNode:
    tags = set(cell.metadata.get("tags", []))
    folded = {part: True for part, folding in FOLDED_BY.items() if tags & folding}
    for output in cell.outputs:
        if output.output_type == "execute_result":
            output.execution_count = count
    return new_code_cell(
        cell.source, execution_count=count, outputs=cell.outputs, metadata={"jupyter": folded}
    )
