"""Rewrite MyST prose as the Markdown that plain JupyterLab shows."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docutils.parsers.rst.directives.misc import TestDirective
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from myst_parser.parsers.directives import parse_directive_text
from sphinx.util.nodes import split_explicit_title

from course.book.citations import Citations
from course.book.myst import PARSER, directive, rewrite, rewrite_inline

ADMONITIONS = {"admonition", "caution", "hint", "important", "note", "seealso", "tip", "warning"}


@dataclass
class MarkdownConverter:
    """Converts the prose of one page, given the numbers and titles that the site uses."""

    page: Path
    numbers: dict[str, str]
    titles: dict[str, str]
    citations: Citations

    def convert(self, prose: str) -> str:
        return rewrite(prose, self._replace)

    def caption(self, name: str, text: str) -> str:
        number = f"**Figure {self.numbers[name]}.** " if name in self.numbers else ""
        return number + self.convert(text)

    def _replace(self, token: Token, source: str) -> str:
        if token.type in ("myst_target", "myst_line_comment"):
            return ""
        if token.type == "myst_role":
            return self._role(token.meta["name"], token.content)
        if token.type == "link_open":
            return self._link(str(token.attrs["href"]), source)
        margin = source[: source.index(token.markup)]
        if token.type == "math_block_label":
            formula = source[len(margin) + 2 : source.rindex("$$")]
            return f"{margin}{self._equation(formula, token.info)}\n"
        if not directive(token)[0]:
            return source
        # The new lines must stay inside the list item or quotation that held the old ones.
        indent = re.sub(r"[^>\s]", " ", margin)
        return margin + f"\n{self._directive(token)}\n".replace("\n", f"\n{indent}") + "\n"

    def _directive(self, token: Token) -> str:
        name, argument = directive(token)
        # TestDirective takes any option. The blank line keeps a nested ":::" from being one.
        content = "\n" * token.content.startswith(":::") + token.content
        parsed = parse_directive_text(TestDirective, "", content)
        options, body = parsed.options, "\n".join(parsed.body).strip("\n")
        if name == "math":
            return self._equation(body, options.get("label"))
        if name == "literalinclude":
            body = (self.page.parent / argument).read_text(encoding="utf-8").rstrip()
            return f"```{options.get('language', 'python')}\n{body}\n```"
        if name in ("code", "code-block"):
            return f"```{argument}\n{body}\n```"
        if name in ("figure", "image"):
            return self.caption(options.get("name", ""), f"{body} ({options.get('alt')})")
        title = "" if name in ("div", "container") else rewrite_inline(argument, self._replace)
        body = self.convert(_pipe_table(body) if name == "list-table" else body)
        if name in ADMONITIONS - {"admonition"}:
            title, body = name.capitalize(), f"{title}\n{body}".strip()
        if name in ("dropdown", "toggle") or "dropdown" in options.get("class", ""):
            summary = re.sub("`(.+?)`", r"<code>\1</code>", title or "Show")
            return f"<details><summary><b>{summary}</b></summary>\n\n{body}\n\n</details>"
        text = f"**{title}**\n\n{body}" if title else body
        if name not in ADMONITIONS:
            return text
        # JupyterLab would take a ">" on a line of display maths to be part of the formula.
        return f"<blockquote>\n\n{text}\n\n</blockquote>"

    def _link(self, target: str, source: str) -> str:
        """A notebook travels alone, so a link into the book keeps only its words."""
        if target.startswith(("http:", "https:", "mailto:")):
            return source
        return rewrite_inline(source[1 : source.rindex("](")], self._replace) or self._title(target)

    def _equation(self, formula: str, label: str | None) -> str:
        tag = rf" \tag{{{self.numbers[label]}}}" if label in self.numbers else ""
        return f"$${formula.rstrip()}{tag} $$"

    def _title(self, target: str) -> str:
        return self.titles.get(PurePosixPath(target.lstrip("#")).stem, target)

    def _role(self, role: str, content: str) -> str:
        if role.startswith("cite"):
            return self.citations.cite(content, in_brackets=not role.startswith("cite:t"))
        if role == "math":
            return f"${content}$"
        titled, title, target = split_explicit_title(content)
        number = self.numbers.get(target, "")
        if role == "numref":
            return re.sub(r"%s|\{number\}", number, title if titled else "Figure %s")
        if role in ("ref", "doc") and not titled:
            return self._title(target)
        return title if titled else {"eq": f"({number})", "term": target}.get(role, f"`{target}`")


def _pipe_table(list_table: str) -> str:
    table = SyntaxTreeNode(PARSER.parse(list_table)).children[0]
    rows = [
        [" ".join(node.content for node in cell.walk() if node.type == "inline") for cell in cells]
        for cells in (row.children[0].children for row in table.children)
    ]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |".replace("\n", " ") for row in rows)
