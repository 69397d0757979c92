from pathlib import Path

import pytest

from course.book.plain import PlainMarkdown


@pytest.mark.parametrize(
    ("myst", "expected"),
    [
        ("{term}`odds` and {term}`rows <row>`", "odds and rows"),
        ("[](two.md), [a site](https://example.org)", "Page two, [a site](https://example.org)"),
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
    plain = PlainMarkdown(Path("one.md"), {"eq-a": "4"}, {"two": "Page two"}, {})
    assert plain.convert(myst).strip() == expected
