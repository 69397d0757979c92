"""Decide what each file is: a candidate for grading, or nothing to grade."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from course.grading.identity.authors import Arrival
from course.grading.identity.lms_names import Origin, moodle_origin
from course.grading.identity.origins import is_hand_in, origins
from course.grading.intake.files import File, leads_out
from course.grading.intake.recognise import Recogniser, id_in
from course.grading.notebook import read_cells
from course.grading.results import UNKNOWN_ASSIGNMENT, FileStatus, NotGraded

_NOT_OURS = "The notebook answers none of this course's assignments."


@dataclass
class Candidate:
    file: File
    origin: Origin
    digest: str = ""
    assignment: str = ""
    typed_id: str = ""
    attempts: int = 0
    problem: str = ""

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.file.path.name.casefold()

    @property
    def is_damaged(self) -> bool:
        """A notebook that cannot be read, and so may have held answers."""
        return self.is_notebook and self.problem not in ("", _NOT_OURS)

    @property
    def arrival(self) -> Arrival:
        return Arrival(self.origin, self.assignment, self.digest, self.typed_id, not self.problem)


def sort_files(
    files: list[File], source: Path, root: Path, one_student: bool = False
) -> tuple[list[Candidate], list[FileStatus]]:
    """The files that may be someone's work, and the status of all the others."""
    recogniser = Recogniser(root)
    others = [FileStatus(str(f.path), "refused", f.refusal) for f in files if leads_out(f.path)]
    inside = [file for file in files if not leads_out(file.path)]
    submitted = _submitted_folder([file.path for file in inside if not _is_litter(file.path)])
    reasons = [(file, _reason_to_ignore(file.path, submitted)) for file in inside]
    others += [FileStatus(str(file.path), "ignored", reason) for file, reason in reasons if reason]
    kept = [file for file, reason in reasons if not reason]

    paths = [file.path for file in kept]
    found = [Origin("")] * len(kept) if one_student else origins(paths, source, recogniser.names)
    examined = [_examined(*pair, recogniser) for pair in zip(kept, found, strict=True)]
    readable = [candidate for candidate in examined if not candidate.problem]
    labels = {candidate.origin.label for candidate in readable}
    counts = Counter(candidate.assignment for candidate in readable)
    usual = next((name for name, count in counts.items() if 2 * count > len(readable)), None)

    candidates = []
    for candidate in examined:
        origin, path = candidate.origin, candidate.file.path
        is_nobodys = origin.loose and len(examined) > 1 and not is_hand_in(path)
        is_extra = not candidate.assignment and origin.label in labels and not candidate.is_damaged
        if is_nobodys or is_extra:
            others.append(FileStatus(str(path), "ignored", candidate.problem))
        else:
            candidate.assignment = candidate.assignment or usual or UNKNOWN_ASSIGNMENT
            candidates.append(candidate)
    return candidates, others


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


def _examined(file: File, origin: Origin, recogniser: Recogniser) -> Candidate:
    candidate, data = Candidate(file, origin), b""
    try:
        data = file.read()
        cells = read_cells(data)
        if not (assignment := recogniser.assignment_of(cells)):
            raise NotGraded(_NOT_OURS)
        candidate.assignment, candidate.typed_id = assignment, id_in(cells)
        candidate.attempts = recogniser.attempts(cells, assignment)
    except NotGraded as cause:
        candidate.problem = str(cause)
        candidate.assignment = recogniser.mentioned_in(str(file.path), data) or ""
    candidate.digest = hashlib.sha256(data or candidate.problem.encode()).hexdigest()
    return candidate
