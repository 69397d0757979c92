"""Write author-year citations as plain Markdown, for the downloads."""

import re
from dataclasses import dataclass, field

from pybtex.database import Entry


@dataclass
class Citations:
    """The bibliography, and which of its works one page has cited so far."""

    works: dict[str, Entry]
    cited: set[str] = field(default_factory=set)

    def cite(self, content: str, *, in_brackets: bool) -> str:
        keys = [key.strip() for key in re.sub(r"\{.*?\}", "", content).split(",")]
        self.cited.update(key for key in keys if key in self.works)
        works = [self.works[key] for key in keys if key in self.works]
        if in_brackets:
            return f"({'; '.join(f'{_authors(work)}, {_year(work)}' for work in works)})"
        return "; ".join(f"{_authors(work)} ({_year(work)})" for work in works)

    def references(self) -> str:
        lines = []
        for work in (self.works[key] for key in sorted(self.cited)):
            source = work.fields.get("journal") or work.fields.get("booktitle")
            line = f"- {_authors(work)} ({_year(work)}). {work.fields['title']}."
            line = f"{line} *{source}*." if source else line
            lines.append(re.sub(r"[{}]|(?<=\?)\.", "", line))
        return "\n".join(["## References", "", *lines])


def _authors(work: Entry) -> str:
    names = [
        " ".join(str(part) for part in person.rich_prelast_names + person.rich_last_names)
        for person in work.persons.get("author", [])
    ]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def _year(work: Entry) -> str:
    return work.fields.get("year", "n.d.")
