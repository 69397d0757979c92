"""Take files into a results folder, as the work of the students whom they belong to."""

import contextlib
from collections import defaultdict
from dataclasses import replace

from course.grading.identity.authors import Author
from course.grading.identity.matching import identify, identify_as
from course.grading.identity.roster import RosterEntry
from course.grading.identity.students import Student
from course.grading.intake.sorting import Candidate
from course.grading.intake.versions import Versions, counting, reason_to_pass_over
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.store import Progress, Store
from course.grading.results import UNKNOWN_ASSIGNMENT, FileStatus, NotGraded, Submission


def receive(
    candidates: list[Candidate],
    others: list[FileStatus],
    folder: ResultsFolder,
    store: Store,
    named: str | None = None,
    roster: list[RosterEntry] | None = None,
) -> list[FileStatus]:
    """Returns each file's status. If the student is `named`, the file counts whatever it is."""
    students, rosters = store.students(), store.rosters()
    rosters.latest = roster or rosters.latest
    arrivals = [candidate.arrival for candidate in candidates]
    if named:
        authors = identify_as(named, arrivals, students, rosters.latest)
    else:
        authors = identify(arrivals, students)
    groups: dict[tuple[Student, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        groups[authors[candidate.arrival].student, candidate.assignment].append(candidate)
    held = {
        (students.owner(p.submission.key), p.submission.assignment): p for p in store.progress()
    }

    statuses = list(others)
    for (student, assignment), group in groups.items():
        versions, old = Versions.of(group), held.get((student, assignment))
        author = authors[versions.chosen.arrival]
        new = versions.submission(old.submission.key if old else author.key or student.keys[0])
        new.flags += author.flags
        if assignment in author.strays and not old:
            new.flags.append(f"{new.file} came in the download of another assignment.")
        settled, passed_over = (
            _settle(old, new, versions, author, named, store) if old else (new, "")
        )
        store.receive(settled)
        statuses += _statuses(versions, student, passed_over)
        _keep(group, new, folder)
        # A file that belonged to no assignment is answered by the student's next readable one.
        unknown = (student, UNKNOWN_ASSIGNMENT)
        if not new.problem and unknown in held and unknown not in groups:
            store.withdraw(held[unknown].submission)

    given_with = {assignment for _, assignment in groups} if roster else set()
    rosters.place_worksheet(students, given_with)
    store.save_students(students)
    store.save_rosters(rosters)
    store.save_files(_with_earlier(statuses, store.files()))
    return statuses


def _settle(
    held: Progress,
    new: Submission,
    versions: Versions,
    author: Author,
    named: str | None,
    store: Store,
) -> tuple[Submission, str]:
    """The version that counts and, if that is not the new one, why."""
    old = held.submission
    if named:  # the instructor has chosen, which answers every doubt
        return counting(replace(new, late=old.late, upload=old.upload), old, new.flags), ""
    is_stray = new.assignment in author.strays
    if cause := reason_to_pass_over(old, versions.chosen, is_stray):
        return counting(old, new, [*old.flags, f"{new.file} was passed over. {cause}"]), cause
    if new.digest == old.digest:
        same = replace(old, file=new.file, upload=max(old.upload, new.upload))
        again = [f"{new.file} was uploaded to another assignment too."] * (
            is_stray and new.file != old.file
        )
        return counting(old if is_stray else same, new, old.flags + new.flags + again), ""
    result = store.last_result(old)
    best = max(old.earlier_score, result.automatic_score if result else 0.0)
    if not (old.problem or author.origin.lms or (old.typed_id and new.typed_id)):
        new.flags.append(f"It replaced {old.file}, and no id shows that the two are one student's.")
    return counting(replace(new, earlier_score=best), old, new.flags), ""


def _keep(group: list[Candidate], submission: Submission, folder: ResultsFolder) -> None:
    for candidate in group:
        path = folder.received(
            replace(submission, file=str(candidate.file.path), digest=candidate.digest)
        )
        if not path.exists() or path.stat().st_size != candidate.file.size:
            with contextlib.suppress(NotGraded):  # too large or unreadable, as its status says
                write_whole(path, candidate.file.read())


def _statuses(versions: Versions, student: Student, passed_over: str) -> list[FileStatus]:
    chosen = versions.chosen
    whose = student.label, chosen.assignment
    statuses = [FileStatus(str(chosen.file.path), "graded", "", *whose)]
    if chosen.problem:
        statuses[0] = replace(statuses[0], status="refused", reason=chosen.problem)
    elif passed_over:
        statuses[0] = replace(statuses[0], status="superseded", reason=passed_over)
    for other in versions.others:
        reason = other.problem or f"{chosen.file.path} was taken instead."
        path = str(other.file.path)
        statuses.append(
            FileStatus(path, "ignored" if other.problem else "superseded", reason, *whose)
        )
    return statuses


def _with_earlier(statuses: list[FileStatus], earlier: list[FileStatus]) -> list[FileStatus]:
    again = {(entry.file, entry.student, entry.assignment) for entry in statuses}
    taken = {(e.student, e.assignment): e.file for e in statuses if e.status == "graded"}
    kept = []
    for entry in earlier:
        later = taken.get((entry.student, entry.assignment))
        if later and entry.status == "graded":
            entry = replace(entry, status="superseded", reason=f"{later} was taken instead.")
        if (entry.file, entry.student, entry.assignment) not in again:
            kept.append(entry)
    return kept + statuses
