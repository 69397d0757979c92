"""An assignment: a folder of `solutions/`, with its questions and the text of its notebook."""

import functools
import re
import runpy
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.home import assignment_names
from course.notebook_format import AssignmentPaths
from course.questions.base import AutomaticQuestion, Question, Student
from course.settings import load_settings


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
    def paths(self) -> AssignmentPaths:
        return AssignmentPaths(self.root, self.name)

    @functools.cached_property
    def readings(self) -> dict[str, str]:
        """The title of what each question's `chapter` names."""
        chapters = sorted({question.chapter for question in self.questions.values()} - {""})
        return {chapter: self._title(chapter) for chapter in chapters}

    def student(self, student_id: str) -> Student:
        return Student(self.name, student_id, load_settings(self.root).salt)

    def _title(self, chapter: str) -> str:
        if not (self.root / "chapters").is_dir():
            return chapter  # a course without a book names its reading in words
        page = self.root / "chapters" / f"{chapter}.md"
        title = page.is_file() and re.search(r"(?m)^# (.+)", page.read_text(encoding="utf-8"))
        if not title:
            raise CourseError(f"{self.name} points to {page}, which is missing or has no title.")
        return title[1]


def load_assignment(root: Path, name: str) -> Assignment:
    if name not in assignment_names(root):
        known = ", ".join(assignment_names(root))
        raise CourseError(f"There is no assignment {name!r}. Choose from: {known}.")
    return _loaded(root, name, AssignmentPaths(root, name).questions.read_bytes())


@functools.cache
def _loaded(root: Path, name: str, _source: bytes) -> Assignment:
    definitions = runpy.run_path(str(AssignmentPaths(root, name).questions)).values()
    return Assignment(root, name, {q.name: q for q in definitions if isinstance(q, Question)})
