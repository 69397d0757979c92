"""The students of a term, and all that is known to tell them apart."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from course.errors import CourseError
from course.grading.identity.names import id_key, same_name
from course.grading.identity.roster import Lms

_UNSAFE = re.compile(r"""[\x00-\x1f<>:"'&/\\|?*\[\]{}%#]|^[. ]|[. ]$""")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


@dataclass(frozen=True)
class Account:
    """An LMS's number for a student. Moodle's holds for one assignment, and Canvas's for all."""

    lms: Lms
    number: str
    assignment: str = ""
    doubt: str = ""  # why the number may not be this person's
    typed_id: str = ""  # in the notebook that brought it
    key: str = ""  # under blind marking its work is kept apart, in case the name is another's


@dataclass(eq=False)
class Student:
    label: str  # the `student` column: unique, and the same all term
    # Folder names, and nbgrader's ids. Any after the first come from a merge or a blind account.
    keys: list[str]
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # the labels that their files came under
    ids: list[str] = field(default_factory=list)  # as typed in their notebooks
    accounts: list[Account] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # a `sighting` of each of their files

    def is_labelled(self, text: str) -> bool:
        """A table may have put an apostrophe before the label."""
        return self.label in (unicodedata.normalize("NFC", text), text.removeprefix("'"))

    def account(self, lms: Lms, assignment: str) -> Account | None:
        fitting = (a for a in self.accounts if a.lms == lms and a.assignment in ("", assignment))
        return next(fitting, None)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Student":
        return cls(**{**data, "accounts": [Account(**account) for account in data["accounts"]]})


def sighting(label: str, digest: str) -> str:
    """The same file under the same label is the same student's, however little else is known."""
    return hashlib.sha256(f"{digest} {label}".encode()).hexdigest()[:16]


class Students:
    def __init__(self, students: Iterable[Student] = ()) -> None:
        self._by_label = {student.label: student for student in students}
        self._by_key = {_on_disk(key): student for student in self for key in student.keys}

    def __iter__(self) -> Iterator[Student]:
        return iter(self._by_label.values())

    def owner(self, key: str) -> Student:
        return self._by_key[_on_disk(key)]

    def add(self, label: str, suffix: str = "") -> Student:
        """A new student, whose label and folder differ from all others on any disk."""
        wanted, copies = label, 1
        if suffix and label in self._by_label:
            wanted = label = f"{label} - {suffix}"
        while label in self._by_label:
            copies += 1
            label = f"{wanted} - {copies}"
        self._by_label[label] = student = Student(label, [])
        self.add_key(student, label)
        return student

    def add_key(self, student: Student, label: str) -> str:
        key = _UNSAFE.sub("_", label).encode()[:100].decode(errors="ignore")
        is_usable = key == label != "" and not _RESERVED_ON_WINDOWS.fullmatch(key)
        if not is_usable or _on_disk(key) in self._by_key:
            key = (
                f"_{key}-{hashlib.sha256(f'{label} {len(self._by_key)}'.encode()).hexdigest()[:8]}"
            )
        self._by_key[_on_disk(key)] = student
        student.keys.append(key)
        return key

    def split_off(self, student: Student, account: Account, label: str) -> None:
        """Make a student of the work that came under one blind account."""
        other = self.add(label)
        del self._by_key[_on_disk(other.keys.pop())]
        student.keys.remove(account.key)
        student.accounts.remove(account)
        other.keys, other.accounts = [account.key], [replace(account, key="")]
        self._by_key[_on_disk(account.key)] = other

    def find(self, text: str) -> Student | None:
        """The student whom an instructor means: by label or, failing that, by name or id."""
        text = unicodedata.normalize("NFC", text)
        if student := self._by_label.get(text) or self._by_label.get(text.removeprefix("'")):
            return student
        for found in (
            [s for s in self if text in s.aliases],
            [s for s in self if same_name(text, s.name) or id_key(text) in map(id_key, s.ids)],
        ):
            if len(found) > 1:
                labels = ", ".join(repr(student.label) for student in found[:10])
                raise CourseError(f"{text!r} could be any of {labels}. Give one of those.")
            if found:
                return found[0]
        return None

    def require(self, text: str) -> Student:
        """For what cannot be undone, only the label will do."""
        student = self.find(text)
        if student is None:
            raise CourseError(f"There is no student {text!r}. Spell the name as grades.csv does.")
        if not student.is_labelled(text):
            raise CourseError(f"There is no student {text!r}. Did you mean {student.label!r}?")
        return student

    def remove(self, student: Student) -> None:
        del self._by_label[student.label]
        for key in student.keys:
            del self._by_key[_on_disk(key)]

    def merge(self, other: Student, into: Student) -> None:
        self.remove(other)
        self._by_key |= dict.fromkeys(map(_on_disk, other.keys), into)
        into.name = into.name or other.name
        into.keys += other.keys
        into.aliases = list(dict.fromkeys([*into.aliases, other.label, *other.aliases]))
        into.ids = list(dict.fromkeys(into.ids + other.ids))
        into.accounts = list(dict.fromkeys(into.accounts + other.accounts))
        into.seen += other.seen


def _on_disk(key: str) -> str:
    return unicodedata.normalize("NFC", key).casefold()
