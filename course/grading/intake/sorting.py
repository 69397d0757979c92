"""Decide what each file is: a submission, an older version of one, or nothing to grade."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from course.grading.intake.authors import (
    COPY,
    Origin,
    base_name,
    is_hand_in,
    key_of,
    moodle_origin,
    origins,
)
from course.grading.intake.files import File, leads_out
from course.grading.intake.recognise import Recogniser, typed_id
from course.grading.notebook import read_cells
from course.grading.results import UNKNOWN_ASSIGNMENT, Author, NotGraded, Submission

_NOT_OURS = "The notebook answers none of this course's assignments."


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
        """Readable before unreadable, then the most answers, and only then the latest."""
        copy = COPY.search(self.file.path.stem)
        # Unpacking and uploading stamp files alike, so a minute's difference says nothing.
        latest = (self.origin.upload, self.file.modified // 60, int(copy[1] or 1) if copy else 0)
        order = (self.file.modified, str(self.file.path))
        return (not self.problem, self.attempts, _is_notebook(self.file), *latest, *order)

    @property
    def is_damaged(self) -> bool:
        """A notebook that cannot be read, and so may have held answers."""
        return _is_notebook(self.file) and self.problem not in ("", _NOT_OURS)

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
    fates = [
        Fate(str(file.path), "refused", file.refusal) for file in files if leads_out(file.path)
    ]
    inside = [file for file in files if not leads_out(file.path)]
    submitted = _submitted_folder([file.path for file in inside if not _is_litter(file.path)])
    reasons = [(file, _reason_to_ignore(file.path, submitted)) for file in inside]
    fates += [Fate(str(file.path), "ignored", reason) for file, reason in reasons if reason]
    kept = [file for file, reason in reasons if not reason]

    found = _origins(kept, source, recogniser.names, student)
    candidates = [_examined(*pair, recogniser) for pair in zip(kept, found, strict=True)]
    readable = [candidate for candidate in candidates if not candidate.problem]
    authors = {candidate.origin.author for candidate in readable}
    counts = Counter(candidate.assignment for candidate in readable)
    usual = next((name for name, count in counts.items() if 2 * count > len(readable)), None)

    groups: dict[tuple[Author, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        origin, file = candidate.origin, candidate.file
        stray = origin.loose and len(candidates) > 1 and not is_hand_in(file.path)
        if stray or (
            not candidate.assignment and origin.author in authors and not candidate.is_damaged
        ):
            fates.append(candidate.fate("ignored", candidate.problem))
            continue
        candidate.assignment = candidate.assignment or usual or UNKNOWN_ASSIGNMENT
        groups[origin.author, candidate.assignment].append(candidate)
    arrivals = [arrival for group in groups.values() for arrival in _arrivals(group)]
    for submission in (arrival.submission for arrival in arrivals):
        if usual and submission.author.lms and submission.assignment != usual:
            submission.flags.append(f"{submission.file} came in a download of {usual}.")
    return arrivals, fates


def _is_notebook(file: File) -> bool:
    return ".ipynb" in file.path.name.casefold()


def _submitted_folder(paths: list[PurePosixPath]) -> PurePosixPath | None:
    """nbgrader's, at the top or under folders that hold everything."""
    shared = os.path.commonprefix([path.parent.parts for path in paths])
    folder = PurePosixPath(*shared, "submitted")
    # Only nbgrader's has a folder for each student, and in that one for each assignment.
    deep = (path for path in paths if len(path.parts) > len(folder.parts) + 1)
    return folder if any(path.is_relative_to(folder) for path in deep) else None


def _is_litter(path: PurePosixPath) -> bool:
    # In Moodle, someone with a single name often has a full stop for the other.
    parts = [part for part in path.parts if part.startswith("._") or not moodle_origin(part)]
    hidden = any(re.match(r"\.[^.]|__MACOSX|__pycache__", part) for part in parts)
    return hidden or path.name.casefold() in ("thumbs.db", "desktop.ini", "timestamp.txt")


def _reason_to_ignore(path: PurePosixPath, submitted: PurePosixPath | None) -> str:
    if ".ipynb_checkpoints" in path.parts:
        return "It is Jupyter's automatic backup."
    if _is_litter(path):
        return "It is a hidden or system file."
    if submitted and not path.is_relative_to(submitted):
        return "It is outside nbgrader's submitted folder."
    return ""


def _origins(
    files: list[File], source: Path, assignments: list[str], student: str | None
) -> list[Origin]:
    if student:
        return [Origin(Author(unicodedata.normalize("NFC", student)))] * len(files)
    place = source.resolve()
    is_one_file = place.is_file() and place.suffix.casefold() != ".zip"
    around = [p.stem if p.is_file() else p.name for p in (place, *place.parents)][is_one_file:]
    top = next((name for name in around if name and name not in assignments), "student")
    if moodle := moodle_origin(top):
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
    paths = [chosen.file.path, *(other.file.path for other in others if _is_rival(other, chosen))]
    depth = len(os.path.commonprefix([path.parent.parts for path in paths]))
    taken, *rivals = ("/".join(path.parts[depth:]) for path in paths)
    flags = [f"{taken} was taken, and not {', '.join(rivals)}."] if rivals else []
    yield _arrival(chosen, others, flags)


def _is_rival(other: Candidate, chosen: Candidate) -> bool:
    """Whether it might hold better answers, or be someone else's. A plain copy is neither."""
    if other.problem:
        return other.is_damaged
    if other.attempts and other.digest != chosen.digest:
        return True
    path, taken = other.file.path, chosen.file.path
    is_copy = base_name(path) in (base_name(taken), chosen.assignment)
    return not (chosen.origin.author.lms or (is_copy and path.parent == taken.parent))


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
        upload=chosen.origin.upload,
        superseded=sorted({other.digest for other in others} - {chosen.digest}),
    )
    return Arrival(submission, chosen, others)
