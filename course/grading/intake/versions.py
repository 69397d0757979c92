"""Settle which version of a student's work counts: within one hand-over, and against the last."""

import os
from dataclasses import dataclass, replace

from course.grading.identity.origins import COPY, base_name
from course.grading.intake.sorting import Candidate
from course.grading.results import Submission


@dataclass(frozen=True)
class Versions:
    """One student's files for one assignment, in one hand-over."""

    chosen: Candidate
    others: list[Candidate]

    @classmethod
    def of(cls, candidates: list[Candidate]) -> "Versions":
        chosen, *others = sorted(candidates, key=_rank, reverse=True)
        return cls(chosen, others)

    def submission(self, key: str) -> Submission:
        chosen = self.chosen
        rivals = [other.file.path for other in self.others if _is_rival(other, chosen)]
        paths = [chosen.file.path, *rivals]
        depth = len(os.path.commonprefix([path.parent.parts for path in paths]))
        taken, *passed = ("/".join(path.parts[depth:]) for path in paths)
        return Submission(
            key=key,
            assignment=chosen.assignment,
            file=str(chosen.file.path),
            digest=chosen.digest,
            typed_id=chosen.typed_id,
            problem=chosen.problem,
            late=chosen.origin.late,
            flags=[f"{taken} was taken, and not {', '.join(passed)}."] if passed else [],
            upload=chosen.origin.upload,
            superseded=sorted({other.digest for other in self.others} - {chosen.digest}),
        )


def reason_to_pass_over(old: Submission, chosen: Candidate, is_stray: bool) -> str:
    """Why a new file does not replace the one that is held, if it does not."""
    if old.problem or chosen.digest == old.digest:
        return ""
    if chosen.problem or not chosen.attempts:
        return chosen.problem or "It has no answers."
    upload = chosen.origin.upload
    if is_stray:
        return "It was uploaded to another assignment. To count it, grade it with --student."
    if upload and old.upload and upload != old.upload:
        return "A later upload has been graded already." if upload < old.upload else ""
    return "Another version has replaced it already." if chosen.digest in old.superseded else ""


def counting(version: Submission, rival: Submission, flags: list[str]) -> Submission:
    """`version`, remembering all the others, so that none of them can come back by accident."""
    seen = {*version.superseded, *rival.superseded, rival.digest} - {version.digest}
    return replace(version, flags=list(dict.fromkeys(flags)), superseded=sorted(seen))


def _rank(candidate: Candidate) -> tuple[object, ...]:
    """Readable before unreadable, then the most answers, and only then the latest."""
    file = candidate.file
    copy = COPY.search(file.path.stem)
    # Unpacking and uploading stamp files alike, so a minute's difference says nothing.
    latest = (candidate.origin.upload, file.modified // 60, int(copy[1] or 1) if copy else 0)
    order = (file.modified, str(file.path))
    return (not candidate.problem, candidate.attempts, candidate.is_notebook, *latest, *order)


def _is_rival(other: Candidate, chosen: Candidate) -> bool:
    """Whether it might hold better answers, or be someone else's. A plain copy is neither."""
    if other.problem:
        return other.is_damaged
    if other.attempts and other.digest != chosen.digest:
        return True
    path, taken = other.file.path, chosen.file.path
    is_copy = base_name(path) in (base_name(taken), chosen.assignment)
    return not (chosen.origin.lms or (is_copy and path.parent == taken.parent))
