"""Tell from its content which assignment a notebook answers, and how far."""

import re
from pathlib import Path

from course.grading.notebook import Cell
from course.grading.released import ReleasedNotebook
from course.grading.repair.statements import split
from course.home import assignment_names
from course.notebook_format import Role
from helpers.selfcheck.personal import ID_VARIABLE, typed_id


class Recogniser:
    def __init__(self, root: Path) -> None:
        self.names = assignment_names(root)
        self._released = {name: ReleasedNotebook(root, name) for name in self.names}

    def assignment_of(self, cells: list[Cell]) -> str | None:
        """The assignment with the most evidence: its answers' names, and its self-check."""
        text = "\n".join(cell.source for cell in cells)
        defined, checked = _defined(cells), re.findall(r"""SelfCheck\(["']([^"'\n]{1,200})""", text)
        evidence = {
            name: len(defined.intersection(released.questions)) + 2 * (name in checked)
            for name, released in self._released.items()
        }
        best = max(evidence.values(), default=0)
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
        released = self._released[assignment]
        own = released.own_cells(cells)
        # A written answer defines no name.
        marked = {cell.id.name for cell in own if cell.id and cell.id.role is Role.ANSWER}
        return len((_defined(own) | marked).intersection(released.questions))


def id_in(cells: list[Cell]) -> str:
    """The id as grading will find it, but before anything is run."""
    for kinds in (["code"], ["markdown", "raw"]):
        holding = [cell for cell in cells if cell.kind in kinds and ID_VARIABLE in cell.source]
        if found := typed_id(node for cell in holding for s in split(cell)[0] for node in s.tree):
            return found
    return ""


def _defined(cells: list[Cell]) -> set[str]:
    text = "\n".join(cell.source for cell in cells)
    return {a or b for a, b in re.findall(r"(?m)^[ \t]*(?:def +(\w+)|(\w+) *[:=])", text)}
