"""Judge a run's replies against the hidden tests. This never runs in a student's process."""

import hmac
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from course.assignment import Assignment
from course.grading.repair import Repaired
from course.grading.results import QuestionResult, Result
from course.grading.run.runner import Run
from course.grading.statements import Statement
from course.grading.written import is_prose
from course.questions.base import Question, Student
from course.questions.calculation import Calculation
from helpers.selfcheck.judging import Verdict
from helpers.selfcheck.personal import normalised_id
from helpers.selfcheck.syntax import needed_by, statements_of
from helpers.selfcheck.values import pack

_MOST_NOTES = 8
_LACKING = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError")
_COULD_NOT_GO_ON = ("EOFError", "SystemExit")
# Judging changes process-wide state for a moment: warning filters, and where output goes.
_ONE_AT_A_TIME = threading.Lock()


class Judge:
    """The hidden tests of one assignment, drawn from one secret."""

    def __init__(self, assignment: Assignment, secret: bytes) -> None:
        self.assignment = assignment
        with _ONE_AT_A_TIME:
            self._tests = {
                question.name: question.hidden_test(_generator(secret, assignment, question))
                for question in assignment.automatic
            }
        self.requests = {"STUDENT_ID": pack({"name": "STUDENT_ID"})}
        self.requests |= {name: test.request for name, test in self._tests.items()}

    def undetermined(self, repaired: Repaired, cause: str) -> Result:
        return Result("not graded", list(self._unjudged(repaired).values()), [cause])

    def result(self, repaired: Repaired, run: Run) -> Result:
        left_out = any(error.startswith(_COULD_NOT_GO_ON) for error in run.errors.values())
        mended = repaired.repairs or run.stopped or run.flooded or run.too_early or left_out
        questions = self._unjudged(repaired)
        # Text elsewhere in the notebook may be the answer, which only a person can tell.
        loose_text = any(map(is_prose, repaired.other_cells))
        for question in questions.values():
            if question.written and not question.answer and not loose_text:
                question.outcome = "not attempted"
        result = Result("repaired" if mended else "graded", list(questions.values()))
        result.notes = repaired.repairs + _run_notes(run)
        typed = normalised_id(run.replies["STUDENT_ID"].get("outputs", [""])[0])[:100]
        typed = typed.encode(errors="replace").decode()
        result.student_ids = [typed]
        with _ONE_AT_A_TIME:
            tree = statements_of(statement.source for statement in repaired.statements)
            for name in self._tests:
                reply = run.replies[name]
                if trouble := _trouble(name, reply, run):
                    questions[name].outcome, questions[name].hint = trouble
                    continue
                verdict = self._verdict(name, reply, needed_by(name, tree), repaired, result)
                questions[name].outcome, questions[name].hint = verdict.outcome, verdict.hint
                questions[name].mistake = verdict.mistake
                if verdict.outcome == "crashed":
                    questions[name].hint += " The check in the notebook may show you the details."
        if not typed:
            result.notes.append(
                "STUDENT_ID was empty, so the numbers that the notebook showed count."
            )
        result.flags += _lost_to_the_setting(result, run)
        return result

    def _verdict(
        self, name: str, reply: dict[str, Any], needed: Any, repaired: Repaired, result: Result
    ) -> Verdict:
        judge, typed = self._tests[name].judge, result.student_ids[0]
        verdict = judge(reply, needed, Student(self.assignment.name, typed))
        personal = isinstance(self.assignment.questions[name], Calculation)
        if verdict.outcome != "wrong" or not personal:
            return verdict
        # The id may have been typed, or mended, after the sums were done.
        for shown in repaired.shown_ids:
            other = judge(reply, needed, Student(self.assignment.name, shown))
            if shown != typed and other.outcome == "right":
                result.notes.append(f"{name} was judged on the numbers that the notebook showed.")
                result.flags.append(f"{name} is right for the id {shown!r}, not for {typed!r}.")
                result.student_ids += [shown] * (shown not in result.student_ids)
                return other
        return verdict

    def _unjudged(self, repaired: Repaired) -> dict[str, QuestionResult]:
        results = {}
        for name, question in self.assignment.questions.items():
            cell, written = repaired.answers.get(name), name not in self._tests
            chapter = self.assignment.chapter_title(question.chapter)
            results[name] = QuestionResult(
                name, question.title, question.points, chapter, written, cell.source if cell else ""
            )
        return results


def _generator(secret: bytes, assignment: Assignment, question: Question) -> np.random.Generator:
    digest = hmac.digest(secret, f"{assignment.name}/{question.name}".encode(), "sha256")
    return np.random.default_rng(int.from_bytes(digest))


def _trouble(name: str, reply: dict[str, Any], run: Run) -> tuple[str, str] | None:
    """The outcome and hint of an answer that never reached the judge."""
    if reply["status"] == "stopped":
        return "stopped", f"It {reply['cause']}. Look for a loop that never ends or repeats work."
    if reply["status"] != "missing":
        return None
    for statement, cause in run.stopped.items():
        if name in statement.binds:
            return "stopped", f"The statement that sets it {cause}."
    for statement, error in run.errors.items():
        if name in statement.binds and not error.startswith("NotImplementedError"):
            return "crashed", f"When the notebook was run from the top, it raised {_safe(error)}."
    return None


def _lost_to_the_setting(result: Result, run: Run) -> Iterator[str]:
    """Points that the limits or a missing library or file may have cost a right answer."""
    errors = [*run.errors.values(), *(reply.get("error", "") for reply in run.replies.values())]
    lacking = next((kind for kind in _LACKING for error in errors if error.startswith(kind)), None)
    for question in result.questions:
        if question.outcome == "stopped":
            yield f"{question.name} was stopped at a limit, and earned nothing."
        elif question.outcome == "crashed" and (lacking or run.stopped):
            cause = lacking or "a statement that was left out"
            yield f"{question.name} crashed, perhaps only in grading, after {cause}."


def _run_notes(run: Run) -> list[str]:
    notes = [f"{_where(s)} {cause}, and was left out." for s, cause in run.stopped.items()]
    notes += [f"{_where(s)} printed too much; its output was cut." for s in run.flooded]
    notes += [
        f"{_where(s)} needed code from further down, which was run first." for s in run.too_early
    ]
    notes += [
        f"{_where(statement)} raised {_safe(error)}. The rest was still run."
        for statement, error in run.errors.items()
        if not error.startswith("NotImplementedError")
    ]
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There were {len(notes) - _MOST_NOTES} more such problems."]
    return notes


def _safe(error: str) -> str:
    return " ".join(error.encode(errors="replace").decode().split()).rstrip(".")


def _where(statement: Statement) -> str:
    return f"A statement in cell {statement.cell}" if statement.cell else "A given cell"
