"""Each form in which a notebook was ever released, as a digest of each cell.

Students hand in the edition that they were given. With this record, grading can tell an older
wording from a student's own edit, and a question added later from one that was deleted.
"""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass

from course.notebook_format import AssignmentPaths, CellId, Role


def cell_digest(source: str) -> str:
    return hashlib.sha256(source.strip().encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Edition:
    cells: dict[CellId, str]  # digests, in the notebook's order

    @property
    def questions(self) -> list[str]:
        return [cell.name for cell in self.cells if cell.role is Role.ANSWER]


def read_editions(paths: AssignmentPaths) -> list[Edition]:
    """Oldest first, and ending with the notebook that stands in `exercises/`."""
    lines = paths.editions.read_bytes().splitlines() if paths.editions.is_file() else []
    listed = [json.loads(line) for line in lines if line.strip()]
    if paths.exercise.is_file():
        cells = json.loads(paths.exercise.read_bytes())["cells"]
        current = {cell["id"]: cell_digest("".join(cell["source"])) for cell in cells}
        listed = [*(edition for edition in listed if edition != current), current]
    return [
        Edition({cell: digest for key, digest in edition.items() if (cell := CellId.parse(key))})
        for edition in listed
    ]


def record_edition(paths: AssignmentPaths) -> None:
    """Add the notebook that stands in `exercises/` to the record."""
    editions = ({str(cell): d for cell, d in e.cells.items()} for e in read_editions(paths))
    text = "".join(json.dumps(edition, separators=(",", ":")) + "\n" for edition in editions)
    paths.editions.write_text(text, encoding="utf-8", newline="\n")


def closest_edition(editions: list[Edition], digests: Collection[str]) -> Edition:
    """The one with most cells among `digests`. In doubt it is the newest."""

    def fit(edition: Edition) -> tuple[int, int]:
        found = sum(digest in digests for digest in edition.cells.values())
        has_opening = edition.cells.get(CellId(Role.OPENING)) in digests
        return found, (found - len(edition.cells) if has_opening else 0)

    return max(reversed(editions), key=fit)
