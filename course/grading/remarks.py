"""What a run tells beside the marks: notes for the student, and flags for the instructor."""

import importlib.util
from collections.abc import Collection, Iterator

from course.grading.repair.mending import Repaired
from course.grading.repair.statements import Statement
from course.grading.repair.steps import Ask, needed_for
from course.grading.repair.written import lacks_a_picture
from course.grading.results import QuestionResult, SubmissionResult
from course.grading.run.runner import Run
from helpers.selfcheck.personal import ID_VARIABLE
from helpers.selfcheck.syntax import imported_libraries, names_bound

_MOST_NOTES = 8
_LACKING = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError")
_COULD_NOT_GO_ON = ("EOFError", "SystemExit")


def was_mended(run: Run) -> bool:
    left_out = any(raised.error in _COULD_NOT_GO_ON for raised in run.errors.values())
    return bool(run.stopped_statements or run.flooded or run.too_early or left_out)


def run_notes(run: Run) -> list[str]:
    notes = [f"{_where(s)} {why}, and was left out." for s, why in run.stopped_statements.items()]
    notes += [f"{_where(s)} printed too much; its output was cut." for s in run.flooded]
    notes += [
        f"{_where(s)} needed code from further down, which was run first." for s in run.too_early
    ]
    notes += [f"{_where(s)} raised {why}. The rest was still run." for s, why in run.errors.items()]
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There were {len(notes) - _MOST_NOTES} more such problems."]
    return notes


def add_remarks(
    result: SubmissionResult, repaired: Repaired, run: Run, current: Collection[str]
) -> None:
    """`current` names the questions that the assignment has today."""
    if not result.student_ids[0]:
        result.notes.append(
            f"{ID_VARIABLE} was empty, so the numbers that the notebook showed count."
        )
    if added := [name for name in current if name not in repaired.questions]:
        result.notes.append(
            f"Not in this edition of the notebook, so not counted: {', '.join(added)}."
        )
    for question in result.questions:
        name = question.name
        if question.written:
            if name in repaired.answers and lacks_a_picture(repaired.answers[name]):
                text = f"The answer to {name} links to a picture that is not inside the notebook."
                result.notes.append(text)
                result.flags.append(f"Ask the student for the picture of {name}.")
        elif question.outcome != "right":
            result.flags += _lost_in_grading(question, repaired, run)
            result.provisional |= _may_be_the_machine(name, repaired, run)
            if question.outcome == "wrong" and (cell := _set_again(name, repaired, run)):
                result.notes.append(f"{name} counts as it was at its check, not as in cell {cell}.")
                result.flags.append(f"{name} is set again below its check, perhaps rightly.")


def _lost_in_grading(question: QuestionResult, repaired: Repaired, run: Run) -> Iterator[str]:
    """Points that the limits, or a missing library or file, may have cost a right answer."""
    name = question.name
    if question.outcome == "stopped":
        yield f"{name} was stopped at a limit, and earned nothing."
    if question.outcome != "crashed":
        return
    errors = [raised.error for raised in run.errors.values()] + [run.replies[name].get("error")]
    libraries = imported_libraries(needed_for(name, repaired.steps))
    if "ModuleNotFoundError" in errors and (lacking := [*filter(_is_missing, libraries)]):
        yield (
            f"{name} needs {', '.join(lacking)}, which is not installed. To allow it, install it, "
            "add it to `libraries` in course.toml, and grade again."
        )
    elif cause := next((kind for kind in _LACKING if kind in errors), None):
        yield f"{name} crashed, perhaps only in grading, after {cause}."
    elif run.stopped_statements:
        yield f"{name} crashed, perhaps only in grading, after a statement that was left out."


def _may_be_the_machine(name: str, repaired: Repaired, run: Run) -> bool:
    """Whether such a stop hit this answer, or a statement that touches what it is made of."""
    for step in (step for step, stop in run.stopped.items() if stop.may_be_the_machine):
        touched = {step.name} if isinstance(step, Ask) else step.binds | step.reads
        if touched & {name}.union(*map(names_bound, needed_for(name, repaired.steps))):
            return True
    return False


def _is_missing(library: str) -> bool:
    return library != "__main__" and importlib.util.find_spec(library) is None


def _set_again(name: str, repaired: Repaired, run: Run) -> int | None:
    below = repaired.steps[repaired.steps.index(run.asked_at[name]) :]
    return next((s.cell for s in below if isinstance(s, Statement) and name in s.binds), None)


def _where(statement: Statement) -> str:
    return f"A statement in cell {statement.cell}" if statement.cell else "A given cell"
