"""Bind the site's pages into one HTML document, laid out for paper."""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from bs4 import BeautifulSoup, Tag
from jinja2 import Template
from sphinx_external_toc.parsing import parse_toc_yaml

SCREEN_ONLY = (
    ".headerlink, .toctree-wrapper, .tag_hide-input > details, summary:has(.admonition-title), "
    "script, input, .movable-note, .strapline"
)


@dataclass
class Leaf:
    """One page of the site. `part` is the caption of the part that it opens, if any."""

    name: str
    depth: int
    part: str | None
    article: Tag

    @property
    def title(self) -> str:
        return self.article.select("h1")[0].get_text()

    @property
    def headings(self) -> list[Tag]:
        return self.article.select("section > h2")


def bind(root: Path) -> str:
    """Return the built book as one document, with a title page and a table of contents."""
    site = root / "_build" / "html"
    leaves = [
        Leaf(name, depth, part, _article(site, name)) for name, depth, part in _reading_order(root)
    ]
    straplines = [line.get_text() for line in leaves[0].article.select(".strapline")]
    for leaf in leaves:
        _prepare(leaf, site)
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    layout = Path(__file__).with_name("print.html").read_text(encoding="utf-8")
    return Template(layout, autoescape=True).render(
        title=config["title"],
        straplines=straplines,
        settings=config["sphinx"]["config"],
        static=(site / "_static").as_uri(),
        leaves=leaves,
        css_string=lambda text: json.dumps(text, ensure_ascii=False),
    )


def _reading_order(root: Path) -> Iterator[tuple[str, int, str | None]]:
    contents = parse_toc_yaml(root / "_toc.yml")

    def walk(name: str, depth: int, part: str | None) -> Iterator[tuple[str, int, str | None]]:
        yield name, depth, part
        for tree in contents[name].subtrees:
            for position, child in enumerate(tree.files()):
                yield from walk(child, depth + 1, None if position else tree.caption)

    return walk(contents.root.docname, 0, None)


def _article(site: Path, name: str) -> Tag:
    page = BeautifulSoup((site / f"{name}.html").read_text(encoding="utf-8"), "html.parser")
    return page.select("article.bd-article")[0]


def _prepare(leaf: Leaf, site: Path) -> None:
    """Open what is folded, drop what needs a screen, and keep links working in one document."""
    for element in leaf.article.select(SCREEN_ONLY):
        element.extract()
    for fold in leaf.article.select("details"):
        fold.name = "div"
    for element in leaf.article.select("[id]:not(svg *)"):
        element["id"] = _anchor(leaf.name, str(element["id"]))
    leaf.article["id"] = _anchor(leaf.name, "")
    folder = posixpath.dirname(leaf.name)
    for image in leaf.article.select("img:not([src^='data:'])"):
        image["src"] = (site / folder / str(image["src"])).resolve().as_uri()
    for link in leaf.article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme:
            continue
        page = posixpath.normpath(f"{folder}/{address.path or Path(leaf.name).name + '.html'}")
        if page.endswith(".html"):
            link["href"] = "#" + _anchor(page.removesuffix(".html"), address.fragment)
        else:  # A download would point into the folder of whoever made the PDF.
            link.unwrap()


def _anchor(page: str, fragment: str) -> str:
    return f"{page.replace('/', '-')}--{fragment}"
