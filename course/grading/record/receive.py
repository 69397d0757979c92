"""Take arrivals into a results folder, and settle which version of each is the current one."""

import contextlib
import unicodedata
from dataclasses import asdict, replace

from course.grading.intake.authors import key_of
from course.grading.intake.sorting import Arrival, Fate
from course.grading.record.folder import ResultsFolder, write_whole
from course.grading.record.store import Store
from course.grading.results import UNKNOWN_ASSIGNMENT, Author, NotGraded, Submission


def receive(
    arrivals: list[Arrival], folder: ResultsFolder, store: Store, insisted: bool
) -> list[Fate]:
    """`insisted` says that the instructor named the student, so the file counts whatever it is."""
    held = {(old.key, old.assignment): old for old, _ in store.submissions()}
    students = _Students(list(held.values()))
    fates, current = [], {}
    for arrival in arrivals:
        new = arrival.submission
        students.identify(new)
        old = held.get((new.key, new.assignment))
        if old and not insisted and _is_someone_else(old, new):
            new.flags.append(
                f"Its id is not the {old.typed_id!r} of {old.author.label}, so it was graded apart."
            )
            new.author = Author(f"{new.author.label} - {new.typed_id}")
            students.identify(new)
            old = held.get((new.key, new.assignment))
        settled, passed_over = _settle(old, arrival, insisted, store) if old else (new, "")
        held[new.key, new.assignment] = current[new.key, new.assignment] = settled
        fates += [replace(f, student=new.author.label) for f in _fates(arrival, passed_over)]
        for candidate in (arrival.chosen, *arrival.others):
            path = folder.received(new, candidate.digest, str(candidate.file.path))
            if not path.exists():
                with contextlib.suppress(NotGraded):  # too large or unreadable, as its fate says
                    write_whole(path, candidate.file.read())
    # A file that belonged to no assignment is answered by the student's next readable one.
    answered = {(new.key, UNKNOWN_ASSIGNMENT) for new in current.values() if not new.problem}
    withdrawn = [held[place] for place in answered & held.keys() - current.keys()]
    store.receive(list(current.values()), withdrawn)
    return fates


def account_for(fates: list[Fate], store: Store) -> None:
    """Add this run's files to those of earlier runs."""
    again = {(fate.file, fate.student) for fate in fates}
    taken = {(fate.student, fate.assignment): fate.file for fate in fates if fate.fate == "graded"}
    account = []
    for fate in (Fate(**entry) for entry in store.setting("files", [])):
        later = taken.get((fate.student, fate.assignment))
        if later and fate.fate == "graded":
            fate = replace(fate, fate="superseded", reason=f"{later} was taken instead.")
        if (fate.file, fate.student) not in again:
            account.append(fate)
    store.set("files", [asdict(fate) for fate in sorted(account + fates, key=lambda f: f.file)])


class _Students:
    """Gives a known student their old key, and a new one a key that differs on any disk."""

    def __init__(self, held: list[Submission]) -> None:
        self._known = {mark: old for old in held for mark in self._marks(old)}
        self._taken = {self._on_disk(old.key) for old in held}

    def identify(self, new: Submission) -> None:
        if old := next(filter(None, map(self._known.get, self._marks(new))), None):
            new.key, new.author = old.key, old.author if old.author.lms else new.author
            return
        new.key = key_of(new.author, plain=self._on_disk(key_of(new.author)) not in self._taken)
        self._taken.add(self._on_disk(new.key))
        self._known |= dict.fromkeys(self._marks(new), new)

    @staticmethod
    def _marks(submission: Submission) -> list[tuple[str, ...]]:
        """A name can change between two downloads, as when blind marking ends. An id cannot."""
        author = submission.author
        marks: list[tuple[str, ...]] = [(author.label,)]
        if author.lms == "moodle":
            marks.append(("moodle", author.lms_id))
        elif author.lms == "canvas" and submission.typed_id:  # its file names are less distinctive
            marks.append(("canvas", author.lms_id, submission.typed_id))
        return marks

    @staticmethod
    def _on_disk(key: str) -> str:
        return unicodedata.normalize("NFC", key).casefold()


def _is_someone_else(old: Submission, new: Submission) -> bool:
    differ = old.typed_id and new.typed_id and old.typed_id != new.typed_id
    return bool(differ) and not new.author.lms and new.digest not in old.superseded


def _fates(arrival: Arrival, passed_over: str) -> list[Fate]:
    new = arrival.submission
    fate = "refused" if new.problem else "superseded" if passed_over else "graded"
    return [arrival.chosen.fate(fate, new.problem or passed_over)] + [
        other.fate(
            "ignored" if other.problem else "superseded",
            other.problem or f"{new.file} was taken instead.",
        )
        for other in arrival.others
    ]


def _settle(
    old: Submission, arrival: Arrival, insisted: bool, store: Store
) -> tuple[Submission, str]:
    """The version that counts and, if that is not the new one, why."""
    new = arrival.submission
    seen = {*old.superseded, *new.superseded, old.digest, new.digest}

    def counts(version: Submission, flags: list[str]) -> Submission:
        others = sorted(seen - {version.digest})
        return replace(version, flags=list(dict.fromkeys(flags)), superseded=others)

    if insisted:  # the instructor has chosen, which answers every doubt
        return counts(replace(new, late=old.late, upload=old.upload), new.flags), ""
    if new.digest == old.digest:
        same = replace(old, file=new.file, upload=max(old.upload, new.upload))
        return counts(same, old.flags + new.flags), ""
    if cause := _reason_to_pass_over(old, arrival):
        return counts(old, [*old.flags, f"{new.file} was passed over. {cause}"]), cause
    result = store.result(old.key, old.assignment)
    best = max(old.earlier_score, result.automatic_score if result else 0.0)
    unsure = not (old.problem or new.author.lms or (old.typed_id and new.typed_id))
    doubt = f"It replaced {old.file}, and no id shows that the two are one student's."
    return counts(replace(new, earlier_score=best), new.flags + [doubt] * unsure), ""


def _reason_to_pass_over(old: Submission, arrival: Arrival) -> str:
    new = arrival.submission
    if old.problem:
        return ""
    if new.problem or not arrival.chosen.attempts:
        return new.problem or "It has no answers."
    if new.upload and old.upload and new.upload != old.upload:
        return "A later upload has been graded already." if new.upload < old.upload else ""
    return "Another version has replaced it already." if new.digest in old.superseded else ""
