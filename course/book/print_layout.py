"""Join the site's pages into one HTML document, laid out for paper."""

import json
import posixpath
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from bs4 import BeautifulSoup, Tag
from jinja2 import Template

from course.book.toc import read_toc

SCREEN_ONLY = (
    ".headerlink, .toctree-wrapper, .tag_hide-input > details, summary:has(.admonition-title), "
    "script, input, .movable-note, .strapline"
)


def single_page_html(root: Path) -> str:
    """Return the built book as one document, with a title page and a table of contents."""
    site = root / "_build" / "html"
    toc = read_toc(root)
    articles = [_article(site, entry.docname) for entry in toc]
    straplines = [line.get_text() for line in articles[0].select(".strapline")]
    for entry, article in zip(toc, articles, strict=True):
        _prepare(article, entry.docname, site)
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    layout = Path(__file__).with_name("print.html").read_text(encoding="utf-8")
    return Template(layout, autoescape=True).render(
        title=config["title"],
        straplines=straplines,
        settings=config["sphinx"]["config"],
        static=(site / "_static").as_uri(),
        pages=list(zip(toc, articles, strict=True)),
        css_string=lambda text: json.dumps(text, ensure_ascii=False),
    )


def _article(site: Path, name: str) -> Tag:
    page = BeautifulSoup((site / f"{name}.html").read_text(encoding="utf-8"), "html.parser")
    return page.select("article.bd-article")[0]


def _prepare(article: Tag, name: str, site: Path) -> None:
    """Open what is folded, drop what needs a screen, and keep links working in one document."""
    for element in article.select(SCREEN_ONLY):
        element.extract()
    for fold in article.select("details"):
        fold.name = "div"
    for element in article.select("[id]:not(svg *)"):
        element["id"] = _anchor(name, str(element["id"]))
    article["id"] = _anchor(name, "")
    folder = posixpath.dirname(name)
    for image in article.select("img:not([src^='data:'])"):
        image["src"] = (site / folder / str(image["src"])).resolve().as_uri()
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme:
            continue
        target = posixpath.normpath(f"{folder}/{address.path or Path(name).name + '.html'}")
        if target.endswith(".html"):
            link["href"] = "#" + _anchor(target.removesuffix(".html"), address.fragment)
        else:  # A download would point into the folder of whoever made the PDF.
            link.unwrap()


def _anchor(page: str, fragment: str) -> str:
    return f"{page.replace('/', '-')}--{fragment}"
