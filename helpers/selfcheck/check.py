"""The `check` object of an exercise notebook."""

import ast
import json
import os
import textwrap
import time
import warnings
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from helpers.selfcheck.asking import ask, public_function, use_copy_on_write
from helpers.selfcheck.cautions import cautions, practice_slip, version_cautions
from helpers.selfcheck.comparing import form_of, has_decimal_commas, same_form
from helpers.selfcheck.judging import (
    COMMON_HINTS,
    Criteria,
    ExpectedOutputs,
    Verdict,
    chosen_letters,
    judge,
)
from helpers.selfcheck.personal import (
    ID_VARIABLE,
    NUMBERS_HEADING,
    normalised_id,
    personal_numbers,
    typed_id,
)
from helpers.selfcheck.syntax import calls_into, needed_by, statements_of
from helpers.selfcheck.values import from_json, to_json

PUBLIC_SEED = 0
SETTINGS_KEY = "@course"  # stands among the questions' names in a released file


class Tone(Enum):
    """Each value is a terminal's colour code."""

    FAILED = 31
    PASSED = 32
    CAUTION = 33
    MISSING = 34
    NEUTRAL = 36


class Message(NamedTuple):
    label: str
    text: str
    tone: Tone


class SelfCheck:
    """Checks the answers in a notebook against the public examples of one assignment."""

    def __init__(self, assignment: str, namespace: dict[str, Any]) -> None:
        # The course's own commands name the folder, since theirs may not be the installed one.
        folder = os.environ.get("SELFCHECK_FOLDER") or Path(__file__).with_name("released")
        released = Path(folder, f"{assignment}.json")
        if not released.is_file():
            raise LookupError(
                f"This copy of helpers has no assignment {assignment!r}. "
                "Install the helpers wheel that came with this notebook."
            )
        self._assignment = assignment
        self._namespace = namespace
        self._questions: dict[str, Any] = json.loads(released.read_bytes())
        self._settings = self._questions.pop(SETTINGS_KEY)
        use_copy_on_write()

    def __call__(self, name: str) -> None:
        """Say whether an answer is not attempted, crashed, wrong or right so far."""
        caller = os.environ.get("NBGRADER_EXECUTION")
        if caller == "autograde":
            return  # The grader asks its own questions; the public ones would only cost time.
        question = self._question(name)
        history = statements_of(self._namespace.get("_ih", []))
        needed = needed_by(name, history)
        started = time.perf_counter()
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("default")
            if question["kind"] == "choice":
                messages = [self._check_choice(name, question)]
            elif question["kind"] == "calculation":
                messages = list(self._check_calculation(name, question, history))
            else:
                messages = [self._check_function(name, question, needed)]
        seconds = time.perf_counter() - started
        saved = self._namespace.get("__session__")
        messages += map(_caution, version_cautions(raised))
        messages += map(_caution, cautions(needed, seconds, saved, self._settings["libraries"]))
        for message in messages:
            _show(message)
        for label, text, tone in messages if caller == "validate" else []:
            # nbgrader's Validate counts any cell without an error as a success.
            if tone in (Tone.FAILED, Tone.MISSING) and not label.startswith("Practice"):
                raise AssertionError(f"{label}. {text}")

    def numbers(self, name: str) -> tuple[SimpleNamespace, SimpleNamespace]:
        """Show and return the numbers of a calculation: the practice ones, then your own."""
        question = self._question(name)
        practice = question["practice"]
        mine = personal_numbers(
            self._student_id, self._assignment, question["numbers"], self._settings["salt"]
        )
        rows = [("", "practice", "mine")]
        rows += [(key, str(practice[key]), str(mine[key])) for key in mine]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print(f"{NUMBERS_HEADING} {self._student_id!r}")
        for row in rows:
            print("   ".join(text.rjust(width) for text, width in zip(row, widths, strict=True)))
        if not self._student_id:
            _show(_NO_ID)
        return SimpleNamespace(**practice), SimpleNamespace(**mine)

    @property
    def _student_id(self) -> str:
        return normalised_id(self._namespace.get(ID_VARIABLE))

    def _question(self, name: str) -> dict[str, Any]:
        if name not in self._questions:
            raise LookupError(f"There is no question {name!r}, only {', '.join(self._questions)}.")
        return from_json(json.dumps(self._questions[name]))  # a copy, with its arrays and frames

    def _check_function(
        self, name: str, question: dict[str, Any], needed: list[ast.stmt]
    ) -> Message:
        test: Criteria | ExpectedOutputs
        if question["kind"] == "behaviour":
            trials = public_function(question["draw"])(np.random.default_rng(PUBLIC_SEED))
            test = Criteria(trials, public_function(question["criteria"]))
        else:
            test = ExpectedOutputs(**question["examples"])
        if named := calls_into(needed, question["ready_made"]):
            reply = {"status": "ready-made", "detail": f"It uses `{named}`."}
        else:
            # The answer gets copies, so that it cannot spoil the examples for the next check.
            calls = from_json(to_json(test.calls))
            rules = question["probe"], question["ready_made"], question["allowed"]
            reply = ask(self._namespace, name, calls, *rules)
        return _message(
            judge(test, reply, question["hints"], question["hint"]),
            right="It passes the public examples. Grading tries it on hidden ones too.",
            missing=f"Write the function `{name}` above, and run its cell.",
        )

    def _check_calculation(
        self, name: str, question: dict[str, Any], history: list[ast.stmt]
    ) -> Iterator[Message]:
        test = ExpectedOutputs(**question["examples"])
        practice = ask(self._namespace, f"{name}_practice")
        yield _message(
            judge(test, practice, question["hints"], question["hint"]),
            right="The same method will serve for your own numbers.",
            missing=f"Set `{name}_practice` to have your method checked. It carries no points.",
            subject="Practice",
        )
        own, expected = ask(self._namespace, name), test.expected[0]
        if own["status"] != "answered":
            advice = f"Set `{name}` above, and run its cell."
            yield Message("Your numbers: not attempted", advice, Tone.MISSING)
        elif not same_form(given := own["outputs"][0], expected):
            advice = f"You gave {form_of(given)}; give {form_of(expected)}."
            if has_decimal_commas(given, expected):
                advice = COMMON_HINTS["writes_a_decimal_comma"]
            yield Message("Your numbers: wrong form", advice, Tone.FAILED)
        elif slip := practice_slip(name, history):
            advice = f"`{name}` is computed from `{slip}`. Use the numbers in `mine` for it."
            yield _caution(advice)
        else:
            advice = "The values are judged only in grading."
            yield Message("Your numbers: form accepted", advice, Tone.NEUTRAL)
            if judge(test, own, {}, "").outcome == "right":
                yield _caution("This equals the practice answer. Did you use `mine`?")
        if not self._student_id:
            yield _NO_ID
        elif any(ID_VARIABLE in cell for cell in self._namespace.get("_ih", [])) and (
            typed_id(history) != self._student_id
        ):
            yield _caution(
                f'Write your id out, as in {ID_VARIABLE} = "ab1234". It names your work.'
            )

    def _check_choice(self, name: str, question: dict[str, Any]) -> Message:
        reply = ask(self._namespace, name)
        letters = chosen_letters(reply["outputs"][0]) if reply["status"] == "answered" else set()
        wanted = "one or more" if question["several"] else "one"
        advice = f"Set `{name}` to {wanted} of the letters {', '.join(question['letters'])}."
        if not letters:
            return Message("Not attempted", advice, Tone.MISSING)
        if letters - set(question["letters"]) or (len(letters) > 1 and not question["several"]):
            return Message("Wrong form", advice, Tone.FAILED)
        chosen = f"You chose {', '.join(sorted(letters))}. A choice is judged only in grading."
        return Message("Form accepted", chosen, Tone.NEUTRAL)


def _message(verdict: Verdict, *, right: str, missing: str, subject: str = "") -> Message:
    label, text, tone = {
        "right": ("right" if subject else "right so far", right, Tone.PASSED),
        "not attempted": ("not attempted", missing, Tone.MISSING),
        "crashed": ("crashed", f"{verdict.hint} {verdict.detail}", Tone.FAILED),
        "wrong": ("wrong", f"{verdict.hint} {verdict.detail}", Tone.FAILED),
    }[verdict.outcome]
    return Message(f"{subject}: {label}" if subject else label.capitalize(), text.strip(), tone)


def _caution(text: str) -> Message:
    return Message("Take care", text, Tone.CAUTION)


def _show(message: Message) -> None:
    label, text, tone = message
    print(textwrap.fill(f"\x1b[1;{tone.value}m{label}.\x1b[0m {text}", width=100))


_NO_ID = _caution(
    f"{ID_VARIABLE} is empty. Type yours at the top and run that cell before you calculate: "
    "your numbers depend on it."
)
