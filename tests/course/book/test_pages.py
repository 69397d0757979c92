import json

import pytest

from course.book.inline_eval import replace_evals
from course.book.pages import executed_page
from course.errors import CourseError


def cell(code):
    return f"```{{code-cell}} ipython3\n{code}\n```\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (cell("1 / 0"), r"(?s)chapters/one.md: the cell at line \d+ .*ZeroDivisionError"),
        (cell(":tags: [remove-cell]\nimport warnings\nwarnings.warn('old')"), "UserWarning: old"),
        ("It is {eval}`absent`.", "NameError"),
        (cell("import numpy as np") + "It is {eval}`np.float64(1)`.", r"shows `np.float64\(`"),
        (cell("from IPython.display import SVG\nSVG('<svg/>')"), "no alt text"),
        ("So $x = {eval}`1`$.", "inside maths"),
        ("$$\nx = {eval}`1`\n$$", "inside maths"),
        ("~~~\nx = {eval}`1`\n~~~", "inside maths, code"),
        ("```{math}\nx = {eval}`1`\n```", "inside maths"),
    ],
)
def test_a_fault_is_named_and_recurs(book, body, message):
    page = book.page("one", body)
    for _ in range(2):
        with pytest.raises(CourseError, match=message):
            executed_page(book.root, page)


def test_a_page_ignores_the_users_kernel_and_imports_its_own_helpers(book, monkeypatch):
    spec = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    book.write("jupyter/kernels/python3/kernel.json", json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(book.root / "jupyter"))
    monkeypatch.setenv("PATH", "")
    prose = '$a$ is {eval}`f"{helpers.SLOPE}"`, $b$ is [{eval}`"1-2 or 1e-3"`](two.md).'
    notebook = executed_page(book.root, book.page("one", cell("import helpers") + prose))
    assert notebook.cells[-1].source == "$a$ is −1.5, $b$ is [1-2 or 1e-3](two.md)."


@pytest.mark.parametrize(
    "prose",
    [
        "# A @\n\n> b @\n> c @",
        "| a @ | b |\n|-|-|\n| @ | *@* |",
        "1. a\n\n    ````{admonition} Why @?\n    @\n    ```{note}\n    @\n    ```\n    ````",
        ":::{note}\n@\n:::\n@",
        "It costs $5.\n\nOr @ $.",
        "% @\n\n<p>@</p>",
    ],
)
def test_values_land_in_reading_order(prose):
    count = iter(range(9))
    written = prose.replace("@", "{eval}`x`")
    expected = prose.replace("{", "{{").replace("}", "}}").replace("@", "{}").format(*range(9))
    assert replace_evals(written, lambda _: str(next(count))) == expected


def test_a_page_runs_again_only_when_its_inputs_change(book):
    body = cell("import uuid\nprint(uuid.uuid4(), open('data.txt').read())")
    book.write("chapters/data.txt", "old")

    def run(prose=""):
        return executed_page(book.root, book.page("one", body + prose)).cells[1].outputs[0].text

    first = run()
    book.write("helpers/selfcheck/hints.py", "")
    assert run("New words.") == first
    book.write("chapters/data.txt", "new")
    assert run().endswith("new\n")
