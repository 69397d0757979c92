"""What an assignment's notebook is made of, and where its files are. Nothing else spells these."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Role(StrEnum):
    OPENING = "opening"
    SETUP = "setup"
    STUDENT_ID = "student-id"
    TEXT = "text"
    GIVEN = "given"  # code that answers may rely on
    EXPLORE = "explore"  # code that only shows something
    PROMPT = "prompt"
    ANSWER = "answer"
    CHECK = "check"


GIVEN_ROLES = (Role.SETUP, Role.GIVEN)
QUESTION_ROLES = (Role.PROMPT, Role.ANSWER, Role.CHECK)


class CellId(NamedTuple):
    """As text, this is both Jupyter's id of a cell and nbgrader's."""

    role: Role
    name: str = ""  # a question's, or the cell's position

    def __str__(self) -> str:
        return f"{self.role}-{self.name}" if self.name else str(self.role)

    @classmethod
    def parse(cls, text: str) -> "CellId | None":
        if text in _ROLES:
            return cls(_ROLES[text])
        role, _, name = text.partition("-")
        return cls(_ROLES[role], name) if role in _ROLES and name else None


_ROLES = {role.value: role for role in Role}


def answer_cell(question: str) -> str:
    return str(CellId(Role.ANSWER, question))


def points_cell(question: str, written: bool) -> str:
    """The cell that carries a question's points, in the notebook and in the gradebook."""
    return str(CellId(Role.ANSWER if written else Role.CHECK, question))


SOLUTIONS, EXERCISES = "solutions", "exercises"


def self_check_folder(root: Path) -> Path:
    return root / "helpers" / "selfcheck" / "released"


class AssignmentPaths(NamedTuple):
    root: Path
    name: str

    @property
    def questions(self) -> Path:
        return self.root / SOLUTIONS / self.name / "questions.py"

    @property
    def source(self) -> Path:
        """The solved notebook, as text."""
        return self.questions.with_name(f"{self.name}.md")

    @property
    def solved(self) -> Path:
        return self.questions.with_name(f"{self.name}.ipynb")

    @property
    def editions(self) -> Path:
        return self.questions.with_name("editions.jsonl")

    @property
    def exercise(self) -> Path:
        return self.root / EXERCISES / self.name / f"{self.name}.ipynb"

    @property
    def self_check(self) -> Path:
        return self_check_folder(self.root) / f"{self.name}.json"
