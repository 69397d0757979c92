"""The `check` object of an exercise notebook."""

import os
import textwrap
import time
from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import numpy as np

from helpers.selfcheck.asking import ask, public_function
from helpers.selfcheck.cautions import cautions
from helpers.selfcheck.comparing import form_of, same_form
from helpers.selfcheck.judging import Criteria, ExpectedOutputs, Verdict, chosen_letters, judge
from helpers.selfcheck.personal import normalised_id, personal_numbers
from helpers.selfcheck.syntax import needed_by, ready_made_hint, statements_of
from helpers.selfcheck.values import pack, unpack

PUBLIC_SEED = 0
NUMBERS_HEADING = "Numbers for STUDENT_ID"
_NO_ID = (
    "STUDENT_ID is empty. Type yours at the top and run that cell before you calculate: "
    "your numbers depend on it."
)
_GREEN, _RED, _YELLOW, _BLUE = 32, 31, 33, 34


class SelfCheck:
    """Checks the answers in a notebook against the public examples of one assignment."""

    def __init__(self, assignment: str, namespace: dict[str, Any]) -> None:
        released = files("helpers.selfcheck") / "released" / f"{assignment}.json"
        if not released.is_file():
            raise LookupError(
                f"This copy of helpers has no assignment {assignment!r}. "
                "Install the helpers wheel that came with this notebook."
            )
        self._assignment = assignment
        self._namespace = namespace
        self._questions: dict[str, Any] = unpack(released.read_bytes())

    def __call__(self, name: str) -> None:
        """Say whether an answer is not attempted, crashed, wrong or right so far."""
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return  # The grader asks its own questions; the public ones would only cost time.
        question = self._question(name)
        started = time.perf_counter()
        needed = needed_by(name, statements_of(self._namespace.get("_ih", [])))
        if question["kind"] == "choice":
            self._check_choice(name, question)
        elif question["kind"] == "calculation":
            self._check_calculation(name, question)
        elif hint := ready_made_hint(needed, question["ready_made"]):
            _say("Wrong", hint, _RED)
        else:
            self._check_function(name, question)
        seconds = time.perf_counter() - started
        for caution in cautions(needed, seconds, self._namespace.get("__session__")):
            _say("Take care", caution, _YELLOW)

    def numbers(self, name: str) -> tuple[SimpleNamespace, SimpleNamespace]:
        """Show and return the numbers of a calculation: the practice ones, then your own."""
        question = self._question(name)
        practice = question["practice"]
        mine = personal_numbers(self._student_id, self._assignment, question["numbers"])
        rows = [("", "practice", "mine")]
        rows += [(key, str(practice[key]), str(mine[key])) for key in mine]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print(f"{NUMBERS_HEADING} {self._student_id!r}")
        for row in rows:
            print("   ".join(text.rjust(width) for text, width in zip(row, widths, strict=True)))
        if not self._student_id:
            _say("Take care", _NO_ID, _YELLOW)
        return SimpleNamespace(**unpack(pack(practice))), SimpleNamespace(**unpack(pack(mine)))

    @property
    def _student_id(self) -> str:
        return normalised_id(self._namespace.get("STUDENT_ID"))

    def _question(self, name: str) -> dict[str, Any]:
        if name not in self._questions:
            raise LookupError(f"There is no question {name!r}, only {', '.join(self._questions)}.")
        return self._questions[name]

    def _check_function(self, name: str, question: dict[str, Any]) -> None:
        test: Criteria | ExpectedOutputs
        if question["kind"] == "behaviour":
            trials = public_function(question["draw"])(np.random.default_rng(PUBLIC_SEED))
            test = Criteria(trials, public_function(question["criteria"]))
        else:
            test = ExpectedOutputs(**question["examples"])
        # The answer gets copies, so that it cannot spoil the examples for the next check.
        reply = ask(self._namespace, name, unpack(pack(test.calls)), question["probe"])
        _report(
            judge(test, reply, question["hints"], question["hint"]),
            right="It passes the public examples. Grading tries it on hidden ones too.",
            missing=f"Write the function `{name}` above, and run its cell.",
        )

    def _check_calculation(self, name: str, question: dict[str, Any]) -> None:
        test = ExpectedOutputs(**question["examples"])
        practice = ask(self._namespace, f"{name}_practice")
        _report(
            judge(test, practice, question["hints"], question["hint"]),
            right="The same method will serve for your own numbers.",
            missing=f"Set `{name}_practice` to have your method checked. It carries no points.",
            subject="Practice",
        )
        own = ask(self._namespace, name)
        if own["status"] != "answered":
            _say("Your numbers: not attempted", f"Set `{name}` above, and run its cell.", _BLUE)
        elif not same_form(own["outputs"][0], test.expected[0]):
            given, wanted = form_of(own["outputs"][0]), form_of(test.expected[0])
            _say("Your numbers: wrong form", f"You gave {given}; give {wanted}.", _RED)
        else:
            _say("Your numbers: form accepted", "The values are judged only in grading.", _BLUE)
            if judge(test, own, {}, "").outcome == "right":
                _say("Take care", "This equals the practice answer. Did you use `mine`?", _YELLOW)
        if not self._student_id:
            _say("Take care", _NO_ID, _YELLOW)

    def _check_choice(self, name: str, question: dict[str, Any]) -> None:
        reply = ask(self._namespace, name)
        letters = chosen_letters(reply["outputs"][0]) if reply["status"] == "answered" else set()
        wanted = "one or more" if question["several"] else "one"
        advice = f"Set `{name}` to {wanted} of the letters {', '.join(question['letters'])}."
        if not letters:
            _say("Not attempted", advice, _BLUE)
        elif letters - set(question["letters"]) or (len(letters) > 1 and not question["several"]):
            _say("Wrong form", advice, _RED)
        else:
            chosen = ", ".join(sorted(letters))
            _say("Form accepted", f"You chose {chosen}. A choice is judged only in grading.", _BLUE)


def _report(verdict: Verdict, *, right: str, missing: str, subject: str = "") -> None:
    label, text, colour = {
        "right": ("right" if subject else "right so far", right, _GREEN),
        "not attempted": ("not attempted", missing, _BLUE),
        "crashed": ("crashed", f"{verdict.hint} {verdict.detail}", _RED),
        "wrong": ("wrong", f"{verdict.hint} {verdict.detail}", _RED),
    }[verdict.outcome]
    _say(f"{subject}: {label}" if subject else label.capitalize(), text.strip(), colour)


def _say(label: str, text: str, colour: int) -> None:
    print(textwrap.fill(f"\x1b[1;{colour}m{label}.\x1b[0m {text}", width=100))
