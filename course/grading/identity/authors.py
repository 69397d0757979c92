"""Group the files of one hand-over by their author, before any student is known."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from course.grading.identity.lms_names import Origin
from course.grading.identity.names import id_key, name_key
from course.grading.identity.students import Student, sighting


class Arrival(NamedTuple):
    """What one file tells about its author."""

    origin: Origin
    assignment: str
    digest: str
    typed_id: str
    is_readable: bool


@dataclass(eq=False)
class Author:
    """The files of one hand-over that are surely one person's."""

    files: list[Arrival]
    shares_a_label: bool = False
    student: Student = field(init=False)
    key: str = ""  # for new work, if it is not to have the student's first
    flags: list[str] = field(default_factory=list)
    numbered_for: set[str] = field(default_factory=set)  # as far as the neighbours' files tell
    # Assignments that this person's upload holds, but that the download was not for.
    strays: set[str] = field(default_factory=set)

    @property
    def origin(self) -> Origin:
        return min((file.origin for file in self.files), key=lambda o: (o.anonymous, bool(o.doubt)))

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(file.typed_id for file in self.files if file.typed_id))

    @property
    def assignments(self) -> set[str]:
        return {file.assignment for file in self.files}

    @property
    def answered(self) -> set[str]:
        return {file.assignment for file in self.files if file.is_readable}

    @property
    def sightings(self) -> list[str]:
        """Canvas keeps an upload's number when it reveals whose it is."""
        named = [sighting(file.origin.label, file.digest) for file in self.files]
        return named + [
            sighting(f"#{f.origin.upload}", f.digest) for f in self.files if f.origin.upload
        ]

    def is_renumbered(self, student: Student, assignment: str) -> bool:
        """Whether that student has another number than ours for the assignment."""
        held = student.account(self.origin.lms, assignment)
        return held is not None and held.number != self.origin.number


def authors_of(arrivals: Iterable[Arrival]) -> Iterator[Author]:
    """An LMS vouches for its account. In a plain folder, another id is another person."""
    groups = defaultdict(list)
    for file in arrivals:
        origin = file.origin
        groups[origin.download, origin.lms, origin.number or origin.label].append(file)
    for (_, lms, _), files in groups.items():
        marks = [name_key(file.origin.name) if lms else id_key(file.typed_id) for file in files]
        if len(set(marks) - {""}) <= 1:
            yield Author(files)
            continue
        for mark in dict.fromkeys(marks):
            own = [file for file, other in zip(files, marks, strict=True) if other == mark]
            yield Author(own, shares_a_label=not lms)
