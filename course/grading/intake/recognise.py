"""Tell from its content which assignment a notebook answers."""

import re
from pathlib import Path

from course.grading.notebook import Cell, released_cells
from course.home import assignment_names


class Recogniser:
    def __init__(self, root: Path) -> None:
        self.names = assignment_names(root)
        released = {name: released_cells(root, name) for name in self.names}
        self._answers = {
            name: {
                cell.id.removeprefix("answer-") for cell in cells if cell.id.startswith("answer-")
            }
            for name, cells in released.items()
        }
        self._stubs = {
            name: {cell.source.strip() for cell in cells} for name, cells in released.items()
        }

    def assignment_of(self, cells: list[Cell]) -> str | None:
        """The assignment with the most evidence: its answers' names, and its self-check."""
        text = "\n".join(cell.source for cell in cells)
        defined = _defined(cells)
        evidence = {
            name: len(answers & defined) + 2 * bool(re.search(rf"SelfCheck\(.{name}\b", text))
            for name, answers in self._answers.items()
        }
        best = max(evidence.values())
        leaders = [name for name in self.names if evidence[name] == best]
        return leaders[0] if best and len(leaders) == 1 else None

    def mentioned_in(self, path: str, data: bytes) -> str | None:
        """For a file that cannot be read: the one assignment that it or its path names."""
        path = re.sub(r"[ _]", "-", path.casefold())
        for named in (
            [name for name in self.names if f'SelfCheck(\\"{name}\\"'.encode() in data],
            [name for name in self.names if name in path],
        ):
            if len(named) == 1:
                return named[0]
        return None

    def attempts(self, cells: list[Cell], assignment: str) -> int:
        """How many of the answers differ from the released notebook's."""
        changed = [cell for cell in cells if cell.source.strip() not in self._stubs[assignment]]
        named = _defined(changed) | {
            cell.id.removeprefix("answer-")  # a written answer defines no name
            for cell in changed
            if cell.id.startswith("answer-") and cell.source.strip()
        }
        return len(self._answers[assignment] & named)


def _defined(cells: list[Cell]) -> set[str]:
    text = "\n".join(cell.source for cell in cells)
    return {a or b for a, b in re.findall(r"(?m)^[ \t]*(?:def +(\w+)|(\w+) *[:=])", text)}


def typed_id(cells: list[Cell]) -> str:
    """The STUDENT_ID as it stands in the text, before anything is run."""
    text = "\n".join(cell.source for cell in cells)
    typed = re.findall(r"""(?m)^STUDENT_ID *= *["']?([^"'\n#]{0,100})""", text)
    return typed[-1].strip().casefold() if typed else ""
