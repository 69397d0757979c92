"""Decide what each file is: a submission, an older version of one, or nothing to grade."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from course.grading.intake.authors import Origin, key_of, lms_origin, origins
from course.grading.intake.files import File
from course.grading.intake.recognise import Recogniser, typed_id
from course.grading.notebook import read_cells
from course.grading.results import UNKNOWN_ASSIGNMENT, Author, NotGraded, Submission

_NOT_OURS = "The notebook answers none of this course's assignments."
_NBGRADER_FOLDERS = {"autograded", "feedback", "release", "source", "exercises", "solutions"}


@dataclass(frozen=True)
class Fate:
    """One line of the account of files."""

    file: str
    fate: str  # graded, superseded, ignored or refused
    reason: str = ""
    student: str = ""
    assignment: str = ""


@dataclass
class Candidate:
    file: File
    origin: Origin
    digest: str = ""
    assignment: str | None = None
    typed_id: str = ""
    attempts: int = 0
    problem: str = ""

    @property
    def rank(self) -> tuple[object, ...]:
        """Readable before unreadable and attempted before blank; after that, the latest."""
        copy = re.search(r"(?:\(|-|Copy)(\d{1,3})\)?$", self.file.path.stem)
        # Unpacking and uploading stamp files alike, so a minute's difference says nothing.
        latest = (self.origin.upload, self.file.modified // 60, self.attempts)
        is_notebook = self.file.path.suffix.casefold() == ".ipynb"
        order = (int(copy[1]) if copy else 0, self.file.modified, str(self.file.path))
        return (not self.problem, self.attempts > 0, is_notebook, *latest, *order)

    def fate(self, fate: str, reason: str) -> Fate:
        label = self.origin.author.label
        return Fate(str(self.file.path), fate, reason, label, self.assignment or "")


@dataclass(frozen=True)
class Arrival:
    submission: Submission
    chosen: Candidate
    others: list[Candidate]


def sort_files(
    files: list[File], source: Path, root: Path, student: str | None = None
) -> tuple[list[Arrival], list[Fate]]:
    """One arrival for each student and assignment, and the fate of every file in none of them."""
    recogniser = Recogniser(root)
    has_submitted = any(file.path.parts[0] == "submitted" for file in files)
    reasons = [(file, _reason_to_ignore(file.path, has_submitted)) for file in files]
    fates = [Fate(str(file.path), "ignored", reason) for file, reason in reasons if reason]
    kept = [file for file, reason in reasons if not reason]
    fates += [Fate(str(file.path), "refused", file.refusal) for file in kept if _escapes(file)]
    kept = [file for file in kept if not _escapes(file)]

    found = _origins(kept, source, recogniser.names, student)
    candidates = [_examined(*pair, recogniser) for pair in zip(kept, found, strict=True)]
    readable = [candidate for candidate in candidates if not candidate.problem]
    authors = {candidate.origin.author for candidate in readable}
    assignments = {candidate.assignment for candidate in readable}
    the_only_one = assignments.pop() if len(assignments) == 1 else None

    groups: dict[tuple[Author, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        stray = candidate.origin.loose and len(candidates) > 1 and not _is_notebook(candidate.file)
        if stray or (not candidate.assignment and candidate.origin.author in authors):
            fates.append(candidate.fate("ignored", candidate.problem))
            continue
        candidate.assignment = candidate.assignment or the_only_one or UNKNOWN_ASSIGNMENT
        groups[candidate.origin.author, candidate.assignment].append(candidate)
    return [arrival for group in groups.values() for arrival in _arrivals(group)], fates


def _is_notebook(file: File) -> bool:
    return ".ipynb" in file.path.name.casefold()


def _escapes(file: File) -> bool:
    return file.path.is_absolute() or ".." in file.path.parts


def _reason_to_ignore(path: PurePosixPath, has_submitted: bool) -> str:
    if ".ipynb_checkpoints" in path.parts:
        return "It is Jupyter's automatic backup."
    hidden = any(re.match(r"\.[^.]|__MACOSX|__pycache__", part) for part in path.parts)
    if hidden or path.name.casefold() in ("thumbs.db", "desktop.ini", "timestamp.txt"):
        return "It is a hidden or system file."
    if has_submitted and (path.parts[0] in _NBGRADER_FOLDERS or len(path.parts) == 1):
        return "It is outside nbgrader's submitted folder."
    return ""


def _origins(
    files: list[File], source: Path, assignments: list[str], student: str | None
) -> list[Origin]:
    if student:
        return [Origin(Author(student))] * len(files)
    place = source.resolve()
    is_one_file = place.is_file() and place.suffix.casefold() != ".zip"
    around = [p.stem if p.is_file() else p.name for p in (place, *place.parents)][is_one_file:]
    top = next((name for name in around if name and name not in assignments), "student")
    if (moodle := lms_origin(PurePosixPath(top))) and moodle.author.lms == "moodle":
        return [moodle] * len(files)
    return origins([file.path for file in files], assignments, top)


def _examined(file: File, origin: Origin, recogniser: Recogniser) -> Candidate:
    candidate, data = Candidate(file, origin), b""
    try:
        data = file.read()
        cells = read_cells(data)
        candidate.assignment = recogniser.assignment_of(cells)
        if candidate.assignment is None:
            raise NotGraded(_NOT_OURS)
        candidate.typed_id = typed_id(cells)
        candidate.attempts = recogniser.attempts(cells, candidate.assignment)
    except NotGraded as cause:
        candidate.problem = str(cause)
        candidate.assignment = recogniser.mentioned_in(str(file.path), data)
    candidate.digest = hashlib.sha256(data or candidate.problem.encode()).hexdigest()
    return candidate


def _arrivals(group: list[Candidate]) -> Iterator[Arrival]:
    ids = {candidate.typed_id for candidate in group if candidate.typed_id}
    author = group[0].origin.author
    if len(ids) > 1 and not author.lms:
        # These are different people in one folder, and neither may replace the other.
        for candidate in group:
            label = f"{author.label} - {candidate.file.path.stem}"
            if sum(other.file.path.stem == candidate.file.path.stem for other in group) > 1:
                label = str(candidate.file.path.with_suffix(""))
            candidate.origin = replace(candidate.origin, author=Author(label))
            flag = f"{author.label} held notebooks with different ids, so each was graded apart."
            yield _arrival(candidate, [], [flag])
        return
    chosen, *others = sorted(group, key=lambda candidate: candidate.rank, reverse=True)
    rivals = [
        other.file.path.name
        for other in others
        if other.digest != chosen.digest
        and (other.attempts or (other.problem and _is_notebook(other.file)))
    ]
    flags = [f"{chosen.file.path.name} was graded, and not {', '.join(rivals)}."] if rivals else []
    yield _arrival(chosen, others, flags)


def _arrival(chosen: Candidate, others: list[Candidate], flags: list[str]) -> Arrival:
    submission = Submission(
        key=key_of(chosen.origin.author),
        author=chosen.origin.author,
        assignment=chosen.assignment or UNKNOWN_ASSIGNMENT,
        file=str(chosen.file.path),
        digest=chosen.digest,
        typed_id=chosen.typed_id,
        problem=chosen.problem,
        late=chosen.origin.late,
        flags=flags,
        superseded=sorted({other.digest for other in others} - {chosen.digest}),
    )
    return Arrival(submission, chosen, others)
