from pathlib import Path

import pytest

from course.book.citations import Citations
from course.book.myst_to_markdown import MarkdownConverter


@pytest.mark.parametrize(
    ("myst", "expected"),
    [
        ("{term}`odds` and {term}`rows <row>`", "odds and rows"),
        ("[](two.md), [a site](https://example.org)", "Page two, [a site](https://example.org)"),
        ("[`f[0]` by {eq}`eq-a`](two.md 'Two')", "`f[0]` by (4)"),
        ("| a | b |\n|-|-|\n| {term}`x` | {term}`y` |", "| a | b |\n|-|-|\n| x | y |"),
        ("~~~\n% kept {term}`x`\n~~~\n% dropped", "~~~\n% kept {term}`x`\n~~~"),
        ("- Item\n\n  $$\n  x\n  $$ (eq-a)", "- Item\n\n  $$\n  x \\tag{4} $$"),
        ("> ```{div}\n> {term}`x`\n> ```", "> \n> x\n>"),
        ("::::{div}\n:::{div}\nInside.\n:::\n::::", "Inside."),
        ("{doc}`two`, {ref}`it <two>`, {py:func}`f`", "Page two, it, `f`"),
        ("(label)=\n## Heading", "## Heading"),
        ("`{term}` costs $f[x](y)$", "`{term}` costs $f[x](y)$"),
        ("```python\nrows[0](x)\n```", "```python\nrows[0](x)\n```"),
        ("```{math}\n:label: eq-a\nx = 1\n```", r"$$x = 1 \tag{4} $$"),
        ("```{note}\nMind.\n```", "<blockquote>\n\n**Note**\n\nMind.\n\n</blockquote>"),
        (
            "````{admonition} Why?\n:class: dropdown\nBy {eq}`eq-a`:\n```python\nx\n```\n````",
            "<details><summary><b>Why?</b></summary>\n\nBy (4):\n```python\nx\n```\n\n</details>",
        ),
        (
            "```{list-table}\n:header-rows: 1\n\n* - a\n  - b\n* - 1\n  - 2\n    3\n```",
            "| a | b |\n| --- | --- |\n| 1 | 2 3 |",
        ),
    ],
)
def test_myst_becomes_plain_markdown(myst, expected):
    converter = MarkdownConverter(Path("one.md"), {"eq-a": "4"}, {"two": "Page two"}, Citations({}))
    assert converter.convert(myst).strip() == expected
