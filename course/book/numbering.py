"""Number figures, tables and equations by chapter, which each page states in its title."""

import re

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector

CHAPTER = re.compile(r"\d+(?=\.)|A(?=ppendix)")


def take_over_numbering(app: Sphinx) -> None:
    """Replace Sphinx's own numbering, which would undo ours on every build."""
    for listener in app.events.listeners["env-get-updated"]:
        if isinstance(getattr(listener.handler, "__self__", None), TocTreeCollector):
            app.disconnect(listener.id)
    app.connect("env-get-updated", _number_by_chapter)


def _number_by_chapter(app: Sphinx, env: BuildEnvironment) -> list[str]:
    chapters: dict = {
        docname: {"": (chapter[0],)}
        for docname, title in env.titles.items()
        if (chapter := CHAPTER.match(title.astext()))
    }
    # The chapter numbers are only lent: if they stayed, every title would show its number twice.
    env.toc_secnumbers = chapters
    renumbered = TocTreeCollector().assign_figure_numbers(env)
    env.toc_secnumbers = {}
    return renumbered
