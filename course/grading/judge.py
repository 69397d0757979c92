"""Judge a run's replies against the hidden tests. This never runs in a student's process."""

import ast
import hmac
from dataclasses import replace

import numpy as np

from course.assignment import Assignment
from course.grading import remarks
from course.grading.repair.mending import Repaired
from course.grading.repair.steps import needed_for
from course.grading.repair.written import is_prose
from course.grading.results import NotGraded, QuestionResult, SubmissionResult
from course.grading.run.runner import Request, Run
from course.questions.base import Question
from course.questions.calculation import Calculation
from helpers.selfcheck.judging import Verdict
from helpers.selfcheck.personal import ID_VARIABLE, normalised_id
from helpers.selfcheck.values import to_json


class Judge:
    """The hidden tests of one assignment, drawn from one secret."""

    def __init__(self, assignment: Assignment, secret: bytes) -> None:
        self.assignment = assignment
        self._tests = {
            question.name: question.hidden_test(_generator(secret, assignment, question))
            for question in assignment.automatic
        }
        self.requests = {ID_VARIABLE: Request(to_json({"name": ID_VARIABLE}))}
        for name, test in self._tests.items():
            self.requests[name] = Request(test.request, test.has_hidden_inputs)

    def undetermined(self, repaired: Repaired, cause: NotGraded) -> SubmissionResult:
        questions = self._unjudged(repaired)
        return SubmissionResult(
            "not graded", questions, [str(cause)], provisional=cause.provisional
        )

    def result(self, repaired: Repaired, run: Run) -> SubmissionResult:
        mended = repaired.repairs or remarks.was_mended(run)
        result = SubmissionResult("repaired" if mended else "graded", self._unjudged(repaired))
        result.notes = repaired.repairs + remarks.run_notes(run)
        result.student_ids = [normalised_id(run.replies[ID_VARIABLE].get("outputs", [""])[0])]
        # Text elsewhere in the notebook may be the answer, which only a person can tell.
        loose_text = any(map(is_prose, repaired.other_cells))
        for question in result.questions:
            if not question.written:
                self._judge(question, repaired, run, result)
            elif question.name not in repaired.answers and not loose_text:
                question.outcome = "not attempted"
        remarks.add_remarks(result, repaired, run, self.assignment.questions)
        return result

    def _judge(
        self, question: QuestionResult, repaired: Repaired, run: Run, result: SubmissionResult
    ) -> None:
        name, reply = question.name, run.replies[question.name]
        if reply["status"] == "stopped":
            question.outcome = "stopped"
            question.hint = f"It {reply['cause']}. Look for a loop that never ends or repeats work."
        elif reply["status"] == "missing":
            _explain_absence(question, run)
        else:
            needed = []
            if self._tests[name].reads_the_code:
                needed = needed_for(
                    name, repaired.steps[: repaired.steps.index(run.asked_at[name])]
                )
            verdict = self._verdict(name, run, needed, repaired.shown_ids, result)
            question.outcome, question.hint = verdict.outcome, verdict.hint
            question.mistake = verdict.mistake
            if verdict.outcome == "crashed":
                question.hint += " The check in the notebook may show you the details."

    def _verdict(
        self,
        name: str,
        run: Run,
        needed: list[ast.stmt],
        shown_ids: list[str],
        result: SubmissionResult,
    ) -> Verdict:
        judge, reply = self._tests[name].judge, run.replies[name]
        student = self.assignment.student(typed := result.student_ids[0])
        verdict = judge(reply, needed, student)
        personal = isinstance(self.assignment.questions[name], Calculation)
        if verdict.outcome != "wrong" or not personal:
            return verdict
        # The id may have been typed, or mended, after the sums were done.
        for shown in (shown for shown in shown_ids if shown != typed):
            if (other := judge(reply, needed, replace(student, id=shown))).outcome == "right":
                result.notes.append(f"{name} was judged on the numbers that the notebook showed.")
                result.flags.append(f"{name} is right for the id {shown!r}, not for {typed!r}.")
                result.student_ids += [shown] * (shown not in result.student_ids)
                return other
        return verdict

    def _unjudged(self, repaired: Repaired) -> list[QuestionResult]:
        results = []
        for question in map(self.assignment.questions.__getitem__, repaired.questions):
            name, cell = question.name, repaired.answers.get(question.name)
            chapter = self.assignment.readings.get(question.chapter, "")
            written = name not in self._tests
            result = QuestionResult(name, question.title, question.points, chapter, written, "")
            if cell:
                result.answer, result.pictures = cell.source, cell.pictures
            results.append(result)
        return results


def _generator(secret: bytes, assignment: Assignment, question: Question) -> np.random.Generator:
    digest = hmac.digest(secret, f"{assignment.name}/{question.name}".encode(), "sha256")
    return np.random.default_rng(int.from_bytes(digest))


def _explain_absence(question: QuestionResult, run: Run) -> None:
    """The answer's name was never set. Perhaps the statement that sets it did not get through."""
    question.outcome = "not attempted"
    for statement, error in run.errors.items():
        if question.name in statement.binds:
            question.outcome = "crashed"
            question.hint = f"When the notebook was run from the top, it raised {error}."
            break
    for statement, stop in run.stopped_statements.items():
        if question.name in statement.binds:
            question.outcome, question.hint = "stopped", f"The statement that sets it {stop}."
