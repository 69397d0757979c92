"""An assignment: a folder of `solutions/`, with its questions and the text of its notebook."""

import functools
import re
import runpy
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.home import assignment_names
from course.questions.base import AutomaticQuestion, Question


@dataclass(frozen=True, eq=False)
class Assignment:
    root: Path
    name: str
    questions: dict[str, Question]  # in the order of the file, which is that of the notebook

    @property
    def automatic(self) -> list[AutomaticQuestion]:
        return [q for q in self.questions.values() if isinstance(q, AutomaticQuestion)]

    @property
    def written(self) -> list[Question]:
        return [q for q in self.questions.values() if not isinstance(q, AutomaticQuestion)]

    @property
    def source(self) -> Path:
        return self.root / "solutions" / self.name / f"{self.name}.md"

    def chapter_title(self, chapter: str) -> str:
        page = self.root / "chapters" / f"{chapter}.md"
        title = page.is_file() and re.search(r"(?m)^# (.+)", page.read_text(encoding="utf-8"))
        if not title:
            raise CourseError(f"{self.name} points to {page}, which is missing or has no title.")
        return title[1]


@functools.cache
def load_assignment(root: Path, name: str) -> Assignment:
    if name not in assignment_names(root):
        known = ", ".join(assignment_names(root))
        raise CourseError(f"There is no assignment {name!r}. Choose from: {known}.")
    definitions = runpy.run_path(str(root / "solutions" / name / "questions.py")).values()
    return Assignment(root, name, {q.name: q for q in definitions if isinstance(q, Question)})
