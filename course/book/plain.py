"""Rewrite MyST prose as the Markdown that plain JupyterLab shows."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pybtex.database import Entry

from course.book.markup import INLINE

FENCED = re.compile(
    r"^(?P<indent>[ ]*)(?P<fence>`{3,}|:{3,})(?:\{(?P<name>[\w:-]+)\})?"
    r"(?P<argument>[^\n`:][^\n]*)?\n(?P<body>.*?)^[ ]*(?P=fence)[ ]*$",
    re.DOTALL | re.MULTILINE,
)
OPTIONS = re.compile(r"\A(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)*)", re.DOTALL)
OPTION = re.compile(r"^:?([\w-]+):[ ]*(.*)$", re.MULTILINE)
TARGET_OR_COMMENT = re.compile(r"^(\([\w:-]+\)=|%.*)$\n?", re.MULTILINE)
TITLED = re.compile(r"(?P<title>.*?)\s*<(?P<target>[^<>]+)>", re.DOTALL)
BOXES = {"admonition", "caution", "hint", "important", "note", "seealso", "tip", "warning"}


@dataclass
class PlainMarkdown:
    """Converts the prose of one page, given the numbers and titles that the site uses."""

    page: Path
    numbers: dict[str, str]
    titles: dict[str, str]
    works: dict[str, Entry]
    cited: set[str] = field(default_factory=set)

    def convert(self, prose: str) -> str:
        parts, position = [], 0
        for block in FENCED.finditer(prose):
            parts += [self._inline(prose[position : block.start()]), self._block(block)]
            position = block.end()
        return "".join([*parts, self._inline(prose[position:])])

    def caption(self, name: str, text: str) -> str:
        number = f"**Figure {self.numbers[name]}.** " if name in self.numbers else ""
        return number + self.convert(text)

    def references(self) -> str:
        """List the works cited so far."""
        lines = []
        for work in (self.works[key] for key in sorted(self.cited)):
            source = work.fields.get("journal") or work.fields.get("booktitle")
            line = f"- {_authors(work)} ({_year(work)}). {work.fields['title']}."
            line = f"{line} *{source}*." if source else line
            lines.append(re.sub(r"[{}]|(?<=\?)\.", "", line))
        return "\n".join(["## References", "", *lines])

    def _block(self, block: re.Match[str]) -> str:
        if not block["name"]:
            return block[0]
        content = textwrap.dedent(block["body"])
        body = OPTIONS.sub("", content)
        options = dict(OPTION.findall(content.removesuffix(body)))
        argument = (block["argument"] or "").strip()
        text = self._directive(block["name"], argument, options, body.strip("\n"))
        return textwrap.indent(f"\n{text}\n", block["indent"])

    def _directive(self, name: str, argument: str, options: dict[str, str], body: str) -> str:
        if name == "math":
            return self._equation(body, options.get("label"))
        if name == "literalinclude":
            body = (self.page.parent / argument).read_text(encoding="utf-8").rstrip()
            return f"```{options.get('language', 'python')}\n{body}\n```"
        if name in ("code", "code-block"):
            return f"```{argument}\n{body}\n```"
        if name in ("figure", "image"):
            return self.caption(options.get("name", ""), f"{body} ({options.get('alt')})")
        title = "" if name in ("div", "container") else self._inline(argument)
        body = self.convert(_pipe_table(body) if name == "list-table" else body)
        if name in BOXES - {"admonition"}:
            title, body = name.capitalize(), f"{title}\n{body}".strip()
        if name in ("dropdown", "toggle") or "dropdown" in options.get("class", ""):
            summary = re.sub("`(.+?)`", r"<code>\1</code>", title or "Show")
            return f"<details><summary><b>{summary}</b></summary>\n\n{body}\n\n</details>"
        text = f"**{title}**\n\n{body}" if title else body
        if name not in BOXES:
            return text
        # JupyterLab would take a ">" on a line of display maths to be part of the formula.
        return f"<blockquote>\n\n{text}\n\n</blockquote>"

    def _inline(self, prose: str) -> str:
        return INLINE.sub(self._piece, TARGET_OR_COMMENT.sub("", prose))

    def _piece(self, match: re.Match[str]) -> str:
        if match["label"]:
            return self._equation(match["display"], match["label"])
        if match["role"]:
            return self._role(match["role"], match["content"])
        if match["target"] and not re.match("https?:|mailto:", match["target"]):
            # A notebook travels alone, so a link into the book keeps only its words.
            return self._inline(match["text"]) or self._title(match["target"])
        return match[0]

    def _equation(self, formula: str, label: str | None) -> str:
        tag = rf" \tag{{{self.numbers[label]}}}" if label in self.numbers else ""
        return f"$${formula.rstrip()}{tag} $$"

    def _title(self, target: str) -> str:
        return self.titles.get(PurePosixPath(target.lstrip("#")).stem, target)

    def _role(self, role: str, content: str) -> str:
        if role.startswith("cite"):
            return self._citation(content, in_brackets=not role.startswith("cite:t"))
        if role == "math":
            return f"${content}$"
        titled = TITLED.fullmatch(content)
        title, target = (titled["title"], titled["target"]) if titled else ("", content)
        number = self.numbers.get(target, "")
        if role == "numref":
            return re.sub(r"%s|\{number\}", number, title or "Figure %s")
        untitled = {
            "eq": f"({number})",
            "term": target,
            "ref": self._title(target),
            "doc": self._title(target),
        }
        return title or untitled.get(role, f"`{target}`")

    def _citation(self, content: str, *, in_brackets: bool) -> str:
        keys = [key.strip() for key in re.sub(r"\{.*?\}", "", content).split(",")]
        self.cited.update(key for key in keys if key in self.works)
        works = [self.works[key] for key in keys if key in self.works]
        if in_brackets:
            return f"({'; '.join(f'{_authors(work)}, {_year(work)}' for work in works)})"
        return "; ".join(f"{_authors(work)} ({_year(work)})" for work in works)


def _authors(work: Entry) -> str:
    names = [
        " ".join(str(part) for part in person.rich_prelast_names + person.rich_last_names)
        for person in work.persons.get("author", [])
    ]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def _year(work: Entry) -> str:
    return work.fields.get("year", "n.d.")


def _pipe_table(list_table: str) -> str:
    rows = [
        [" ".join(cell.split()) for cell in re.split(r"^ {1,2}- ?", row, flags=re.MULTILINE)[1:]]
        for row in re.split(r"^[*-]", list_table, flags=re.MULTILINE)[1:]
    ]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
