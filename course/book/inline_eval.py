"""Put the values of {eval} roles into a page's prose."""

import re
from collections.abc import Callable

from markdown_it.token import Token

from course.book.myst import directive, rewrite, rewrite_inline

NOT_PROSE = {"", "code", "code-block", "math"}


def replace_evals(prose: str, value_of: Callable[[str], str | None]) -> str:
    """Replace each {eval} outside maths and code, in reading order, by its expression's value."""

    def replace(token: Token, source: str) -> str:
        if token.type == "myst_role" and token.meta["name"] == "eval":
            return _escape(value_of(token.content.strip()) or "")
        if token.type in ("link_open", "myst_line_comment"):
            return source[0] + rewrite_inline(source[1:], replace)
        if directive(token)[0] not in NOT_PROSE:
            opening, brace, rest = source.partition("}")
            return opening + brace + rewrite(rest, replace)
        return source

    return rewrite(prose, replace) if "{eval}" in prose else prose


def _escape(value: str) -> str:
    """Return Markdown that shows the value literally, with true minus signs."""
    value = re.sub(r"(?<![\w.)-])-(?=\.?\d)", "\N{MINUS SIGN}", value)
    return re.sub(r"([\\`*_$|<\[\]])", r"\\\1", value).replace("\n", " ")
