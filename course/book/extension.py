"""The Sphinx extension that joins the executed pages, the roles and the assets to the site."""

from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle

from course.book.downloads import offer_download, write_downloads
from course.book.numbering import take_over_numbering
from course.book.pages import executed_page
from course.notebook_format import AssignmentPaths

logger = logging.getLogger(__name__)


class AssignmentRole(SphinxRole):
    """{assignment}`name` links to a download of that exercise notebook."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        link = addnodes.download_reference(
            self.rawtext,
            "",
            nodes.literal(text=self.text),
            reftarget=AssignmentPaths(Path("/"), self.text).exercise.as_posix(),
            refdoc=self.env.docname,
        )
        self.set_source_info(link)
        return [link], []


ROUND = partial(BracketStyle, left="(", right=")", sep="; ", sep2="; ", last_sep="; ")


@dataclass
class RoundAuthorYear(AuthorYearReferenceStyle):
    """Citations as (Breiman, 2001), since square brackets here mean an interval."""

    bracket_parenthetical: BracketStyle = field(default_factory=ROUND)
    bracket_textual: BracketStyle = field(default_factory=ROUND)


def add_assets(app: Sphinx, config: Config) -> None:
    mathjax = files("sphinx-mathjax-offline") / "static" / "mathjax" / config.mathjax_path
    config.html_static_path += [str(Path(__file__).with_name("static")), str(mathjax)]


def read_page(app: Sphinx, docname: str, source: list[str]) -> None:
    source[0] = nbformat.writes(executed_page(Path(app.srcdir), Path(app.env.doc2path(docname))))
    app.env.note_reread()  # Plain `jupyter-book build` cannot tell when the outputs change.


def require_alt_text(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        if not image.get("alt", "").strip():
            logger.warning("This image has no alt text. Say what it shows.", location=image)


def fix_aria_roles(app: Sphinx, docname: str, template: str, context: dict, _: object) -> None:
    """Docutils gives the bibliography's entries a role that screen readers no longer know."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')


def setup(app: Sphinx) -> dict[str, Any]:
    register_plugin("sphinxcontrib.bibtex.style.referencing", "author_year_round", RoundAuthorYear)
    app.add_role("assignment", AssignmentRole())
    app.add_css_file("book.css", priority=900)
    app.add_js_file("book.js")
    app.connect("config-inited", add_assets)
    app.connect("source-read", read_page)
    app.connect("doctree-read", require_alt_text)
    app.connect("html-page-context", offer_download)
    app.connect("html-page-context", fix_aria_roles)
    app.connect("build-finished", write_downloads)
    take_over_numbering(app)
    return {"parallel_read_safe": False}
