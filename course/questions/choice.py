"""A choice among options, each with its reason."""

import ast
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from course.questions.base import AutomaticQuestion, HiddenTest, Student
from helpers.selfcheck.judging import Verdict, chosen_letters
from helpers.selfcheck.values import to_json


@dataclass(frozen=True)
class Option:
    text: str
    reason: str  # why it holds, or the hint for someone who wrongly chose it
    mistake: str | None = None  # names the misconception; an option without one is right


@dataclass(kw_only=True, eq=False)
class Choice(AutomaticQuestion):
    options: Sequence[Option]

    @property
    def lettered(self) -> dict[str, Option]:
        return dict(zip(string.ascii_lowercase, self.options, strict=False))

    @property
    def right(self) -> list[str]:
        return [letter for letter, option in self.lettered.items() if option.mistake is None]

    @property
    def several(self) -> bool:
        return len(self.right) > 1

    @property
    def hints(self) -> dict[str, str]:
        return {option.mistake: option.reason for option in self.options if option.mistake}

    def instructions(self) -> str:
        listed = "\n".join(f"- **({key})** {option.text}" for key, option in self.lettered.items())
        if self.several:
            return f'{listed}\n\nMore than one holds. Give all their letters, in the form `"x, y"`.'
        return f'{listed}\n\nGive one letter, in the form `"x"`.'

    def released(self) -> dict[str, Any]:
        return {"kind": "choice", "letters": list(self.lettered), "several": self.several}

    def hidden_test(self, rng: np.random.Generator) -> HiddenTest:
        return HiddenTest(to_json({"name": self.name}), self._verdict)

    def mistaken_answer(self, mistake: str, student: Student) -> str:
        wrong = [letter for letter, option in self.lettered.items() if option.mistake == mistake]
        return f'{self.name} = "{", ".join(sorted(self.right[1:] + wrong))}"'

    def other_right_answer(self, student: Student) -> str:
        return f"{self.name} = {[letter.upper() for letter in reversed(self.right)]}"

    def solved_cell(self, written: str) -> str:
        return f'### BEGIN SOLUTION\n{self.name} = "{", ".join(self.right)}"\n### END SOLUTION'

    def stub(self) -> str:
        return f"{self.name} = ..."

    def _verdict(self, reply: dict[str, Any], _: list[ast.stmt], student: Student) -> Verdict:
        letters = chosen_letters(reply["outputs"][0]) if reply["status"] == "answered" else set()
        if not letters:
            return Verdict("not attempted")
        if letters - self.lettered.keys():
            return Verdict("wrong", f"The letters to choose from are {', '.join(self.lettered)}.")
        chosen = [self.lettered[letter] for letter in sorted(letters)]
        if wrong := next((option for option in chosen if option.mistake), None):
            return Verdict("wrong", wrong.reason, wrong.mistake)
        if len(chosen) < len(self.right):
            return Verdict("wrong", f"What you chose holds, but it is not all. {self.hint}")
        return Verdict("right", " ".join(option.reason for option in chosen))
