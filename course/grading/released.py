"""The released notebook that a submission is compared with, in all its editions."""

from pathlib import Path

from course.editions import read_editions
from course.errors import CourseError
from course.grading.notebook import Cell, read_cells
from course.notebook_format import AssignmentPaths, CellId, Role


class ReleasedNotebook:
    def __init__(self, root: Path, name: str) -> None:
        paths = AssignmentPaths(root, name)
        if not paths.exercise.is_file():
            raise CourseError(f"{name} has not been released yet. Run `course release` first.")
        self.name = name
        self.data = paths.exercise.read_bytes()
        self.cells = {cell.id: cell for cell in read_cells(self.data) if cell.id}
        self.editions = read_editions(paths)
        self.questions = self.editions[-1].questions
        self.written = {q for q in self.questions if CellId(Role.CHECK, q) not in self.cells}
        self._ids = {d: cell for edition in self.editions for cell, d in edition.cells.items()}

    def original_of(self, cell: Cell) -> CellId | None:
        """Which released cell this is, if the student has left it as it was."""
        return None if cell.pictures else self._ids.get(cell.digest)

    def own_cells(self, cells: list[Cell]) -> list[Cell]:
        """Those that the student wrote or changed."""
        return [c for c in cells if (c.source.strip() or c.pictures) and not self.original_of(c)]
