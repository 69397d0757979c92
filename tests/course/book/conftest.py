import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FRONT_MATTER = """---
jupytext: {text_representation: {extension: .md, format_name: myst}}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
"""


class TinyBook:
    """A throw-away book with the real configuration and a `helpers` of its own."""

    def __init__(self, root):
        self.root = root
        self.html = root / "_build" / "html"
        shutil.copy(ROOT / "_config.yml", root)
        self.write("helpers/__init__.py", "SLOPE = -1.5\n")
        self.write("chapters/references.bib", "")
        self.write("_toc.yml", "format: jb-book\nroot: chapters/one\n")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def page(self, name, body):
        return self.write(f"chapters/{name}.md", f"{FRONT_MATTER}# Page {name}\n\n{body}\n")

    def shown(self, name):
        return (self.html / "chapters" / f"{name}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_book(tmp_path_factory):
    return lambda: TinyBook(tmp_path_factory.mktemp("book"))


@pytest.fixture
def book(new_book):
    return new_book()
