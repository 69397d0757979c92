"""Take arrivals into a results folder, and settle which version of each is the current one."""

import contextlib
from dataclasses import replace

from course.errors import CourseError
from course.grading.intake.sorting import Arrival, Fate
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.store import Store
from course.grading.results import UNKNOWN_ASSIGNMENT, NotGraded, Submission


def receive(
    arrivals: list[Arrival], folder: ResultsFolder, store: Store, insisted: bool
) -> list[Fate]:
    """`insisted` says that the instructor named the student, so the file counts whatever it is."""
    held = {(old.key, old.assignment): old for old, _ in store.submissions()}
    authors = {old.key: old.author for old in held.values() if old.author.lms}
    fates, current = [], []
    for arrival in arrivals:
        new = arrival.submission
        new.author = authors.get(new.key, new.author)
        old = held.get((new.key, new.assignment))
        settled, passed_over = _settle(old, arrival, insisted) if old else (new, "")
        current.append(settled)
        fate = "refused" if new.problem else "superseded" if passed_over else "graded"
        fates.append(arrival.chosen.fate(fate, new.problem or passed_over))
        for other in arrival.others:
            reason = other.problem or f"{new.file} was taken instead."
            fates.append(other.fate("ignored" if other.problem else "superseded", reason))
    for arrival in arrivals:
        for candidate in (arrival.chosen, *arrival.others):
            path = folder.received(arrival.submission, candidate.digest, str(candidate.file.path))
            if not path.exists():
                with contextlib.suppress(NotGraded):  # too large or unreadable, as its fate says
                    write_whole(path, candidate.file.read())
    # A file that belonged to no assignment is answered by the student's next readable one.
    readable = {new.key for new in current if not new.problem}
    withdrawn = [
        held[key, UNKNOWN_ASSIGNMENT] for key in readable if (key, UNKNOWN_ASSIGNMENT) in held
    ]
    store.receive(current, withdrawn)
    return fates


def _settle(old: Submission, arrival: Arrival, insisted: bool) -> tuple[Submission, str]:
    """The version that counts and, if that is not the new one, why."""
    new = arrival.submission
    if new.digest == old.digest:
        return old, ""
    if new.digest in old.superseded and not insisted:
        return old, "A later version has been graded already."
    seen = {*old.superseded, *new.superseded, old.digest, new.digest}
    is_blank = not arrival.chosen.attempts and not insisted
    if not old.problem and (new.problem or is_blank):
        cause = new.problem or "It has no answers."
        flag = f"A later file, {new.file}, was passed over. {cause}"
        superseded = sorted(seen - {old.digest})
        return replace(old, flags=[*old.flags, flag], superseded=superseded), cause
    differ = old.typed_id and new.typed_id and old.typed_id != new.typed_id
    if differ and not insisted and not new.author.lms:
        raise CourseError(
            f"{new.file} would replace the work of {old.author.label}, but its STUDENT_ID is "
            f"{new.typed_id!r} and not {old.typed_id!r}. Nothing was changed. Grade that file on "
            "its own with --student NAME to say whose it is."
        )
    return replace(new, superseded=sorted(seen - {new.digest})), ""
