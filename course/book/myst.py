"""Replace chosen tokens of MyST text, and leave every other character as it was written."""

import re
from collections.abc import Callable
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_role.index import myst_role

# From a token and its source text to the text that takes its place.
Replacer = Callable[[Token, str], str]
BLOCKS = {"fence", "colon_fence", "math_block_label", "myst_target", "myst_line_comment"}


def _with_span(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """Make an inline rule record where its token stands. markdown-it locates only blocks."""

    def located(state: rules_inline.StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.tokens)
        if (found := rule(state, silent)) and not silent:
            token = next(token for token in state.tokens[known:] if token.type != "text")
            token.meta["span"] = (start, state.pos)
        return found

    return located


# Indented text is not code here, since the body of a directive in a list keeps its indent.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
PARSER.use(amsmath_plugin).use(colon_fence_plugin).use(dollarmath_plugin).use(myst_block_plugin)
PARSER.inline.ruler.before("backticks", "myst_role", _with_span(myst_role))
PARSER.inline.ruler.at("link", _with_span(rules_inline.link))


def directive(token: Token) -> tuple[str, str]:
    """Return the name and the argument of a directive. For any other token both are empty."""
    match = token.type.endswith("fence") and re.match(r"\s*\{(\S+?)\}(.*)", token.info)
    return (match[1], match[2].strip()) if match else ("", "")


def rewrite(text: str, replace: Replacer) -> str:
    """Replace each of the `BLOCKS`, as whole lines, and each role and link outside them."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def replace_block(token: Token, source: str) -> str:
        return replace(token, source) if token.type in BLOCKS else rewrite_inline(source, replace)

    tokens = [token for token in PARSER.parse(text) if token.type in {"inline", *BLOCKS}]
    for token in tokens:
        token.meta["span"] = [starts[line] for line in token.map or ()]
    return _splice(text, tokens, replace_block)


def rewrite_inline(text: str, replace: Replacer) -> str:
    """Replace each role and link. One that is inside code, maths or a link is left alone."""
    tokens = PARSER.inline.parse(text, PARSER, {}, [])
    return _splice(text, [token for token in tokens if "span" in token.meta], replace)


def _splice(text: str, tokens: list[Token], replace: Replacer) -> str:
    parts, position = [], 0
    for token in tokens:
        start, end = token.meta["span"]
        if start >= position:  # The cells of a table row share a line, and a link may hold a role.
            parts += [text[position:start], replace(token, text[start:end])]
            position = end
    return "".join([*parts, text[position:]])
