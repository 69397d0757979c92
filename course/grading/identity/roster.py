"""Read a class list as Excel, Moodle or Canvas saves it."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import webencodings

from course.errors import CourseError
from course.grading import limits

Row = list[str]
Lms = Literal["", "moodle", "canvas"]

_HEADER_WITHIN_ROWS = 20
# What a column holds, by its heading in lower case and with letters only.
_FIELDS = {
    heading: field
    for field, headings in {
        "id": "id identifier studentid idnumber studentnumber sisuserid "
        "idnummer matrikelnummer neptun neptuncode neptunkód",
        "login": "username login sisloginid email emailaddress anmeldename emailadresse",
        "name": "name fullname studentname student vollständigername név имя фио",
        "first": "firstname givenname vorname",
        "last": "lastname surname familyname nachname",
    }.items()
    for heading in headings.split()
}
_CANVAS_TEST_STUDENT = "Student, Test"
# A Moodle worksheet starts each row with its language's word for "participant" and a number.
_PARTICIPANT = re.compile(r"(?:Participant ?|Teilnehmer\D*)(\d+)", re.IGNORECASE)
_ANY_WORD_AND_NUMBER = re.compile(r"(\D{4,}|[^\0-\x7f]\D*)\d+")
_FEWEST_WORKSHEET_COLUMNS = 6
_SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


@dataclass(frozen=True)
class RosterEntry:
    """One student. A Moodle worksheet under blind marking gives only `lms_id`."""

    name: str
    ids: list[str]
    logins: list[str]
    lms: Lms = ""
    lms_id: str = ""

    @property
    def label(self) -> str:
        if self.lms_id:
            return f"{self.name or 'Participant'} ({self.lms_id})"
        return (*self.ids, *self.logins, self.name)[0]


class _RosterError(Exception):
    """The rest of a message that starts with the file's name."""


def read_roster(path: Path) -> list[RosterEntry]:
    """Read a CSV file, or the sheet of an .xlsx whose header says most about students."""
    try:
        if not path.is_file():
            raise _RosterError("does not exist.")
        _check_limit(path.stat().st_size / limits.MB, limits.ROSTER_BYTES // limits.MB, "MB")
        data = path.read_bytes()
        tables = _read_xlsx(data) if data.startswith(b"PK\x03\x04") else [_read_csv(data)]
        return _without_repeats(_entries(max(tables, key=_header_score, default=[])))
    except OSError as error:
        raise CourseError(f"The roster {path} cannot be read: {error.strerror}.") from None
    except _RosterError as error:
        raise CourseError(f"The roster {path} {error}") from None


def _check_limit(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise _RosterError(
            f"holds over {limit:,} {unit}. Copy the names and ids into a new file, and use that."
        )


def _read_csv(data: bytes) -> list[Row]:
    try:
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError:
        raise _RosterError(f"is not UTF-8 text. {_SAVE_AGAIN}") from None

    def rows(mark: str, strict: bool = False) -> Iterator[Row]:
        lines = io.StringIO(text, newline=None)
        return _filled_rows(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict))

    try:
        # The comma comes last, so that a lone column of "Kis, Anna" is not split.
        delimiter = max(";\t|,", key=lambda mark: _header_score(rows(mark)))
        return list(rows(delimiter, strict=True))
    except csv.Error as error:
        raise _RosterError(
            f"is not valid CSV ({error}). Look for a stray quotation mark, or save it as .xlsx."
        ) from None


def _read_xlsx(data: bytes) -> list[list[Row]]:
    import openpyxl  # slow to import, and most rosters are CSV

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        _check_limit(unpacked / limits.MB, limits.ROSTER_BYTES // limits.MB, "MB when unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles that openpyxl would not save
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # or rows are cut, or padded, to the size that it declares
            return [list(_filled_rows(sheet.values)) for sheet in sheets]
    except (
        LookupError,
        OSError,
        SyntaxError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise _RosterError(f"is damaged, or is not CSV or .xlsx. {_SAVE_AGAIN}") from None


def _filled_rows(rows: Iterable[Sequence[object]]) -> Iterator[Row]:
    cells = filled = 0
    for values in rows:
        cells += len(values) or 1
        _check_limit(cells, limits.ROSTER_CELLS, "cells")
        if values and any(row := ["" if value is None else _text(value) for value in values]):
            filled += 1
            _check_limit(filled, limits.ROSTER_ROWS, "rows")
            yield row


def _text(value: object) -> str:
    visible = re.sub("[\0\ufeff\u200b]", "", str(value))
    text = " ".join(unicodedata.normalize("NFC", visible).split())
    return re.sub(r"^(\d+)\.0$", r"\1", text)  # pandas saves a column of ids with a gap as floats


def _headings(row: Row) -> list[str]:
    return [re.sub(r"[\W\d_]", "", value.casefold()) if value else "" for value in row]


def _known_headings(row: Row) -> int:
    return sum(heading in _FIELDS for heading in _headings(row))


def _header_score(rows: Iterable[Row]) -> tuple[int, int]:
    """Rank the ways to read a file. Width decides where no heading is known."""
    first_rows = islice(rows, _HEADER_WITHIN_ROWS)
    return max(((_known_headings(row), len(row)) for row in first_rows), default=(0, 0))


def _entries(table: list[Row]) -> Iterator[RosterEntry]:
    header = max(table[:_HEADER_WITHIN_ROWS], key=lambda row: _header_score([row]), default=[])
    body = [row for row in table[table.index(header) :] if row != header] if header else []
    lms, fields = _columns(_headings(header), body)
    for row in body:
        values: dict[str, list[str]] = {field: [] for field in (*_FIELDS.values(), "lms_id")}
        for position, field in fields.items():
            values[field] += filter(None, row[position : position + 1])
        name = " ".join(values["name"][:1] or values["first"] + values["last"])
        lms_id = "".join(values["lms_id"])
        if lms == "moodle":
            lms_id = match[1] if (match := _PARTICIPANT.fullmatch(lms_id)) else ""
        # In an LMS's table a name alone is a row such as "Points Possible".
        identifying = [lms_id, *values["id"], *values["login"], "" if lms else name]
        if re.search(r"\w", "".join(identifying)) and name != _CANVAS_TEST_STUDENT:
            yield RosterEntry(name, values["id"], values["login"], lms if lms_id else "", lms_id)


def _columns(headings: list[str], body: list[Row]) -> tuple[Lms, dict[int, str]]:
    """Return the LMS that wrote the table, and the field in each column that matters."""
    fields = {k: _FIELDS[heading] for k, heading in enumerate(headings) if heading in _FIELDS}
    found = list(fields.values())
    if "student" in headings and found.count("name") > 1:
        fields[headings.index("student")] = "id"
    if "name" in headings and "vorname" in headings and "last" not in found:
        fields[headings.index("name")] = "last"

    if "id" in headings and (
        "sisloginid" in headings or headings[:3] == ["student", "id", "section"]
    ):
        return "canvas", fields | {headings.index("id"): "lms_id"}
    for position in (k for k in fields if headings[k] in ("id", "identifier")):
        if any(map(_PARTICIPANT.fullmatch, _column(body, position))):
            return "moodle", fields | {position: "lms_id"}
    if _looks_like_worksheet(headings, body):
        raise _RosterError(
            f"looks like a Moodle grading worksheet ({body[0][0]!r}) in a language other than "
            "English or German. Switch your Moodle language to English and download it again. "
            'If its first column holds the ids that students type, head it "student id".'
        )
    if not fields:
        raise _RosterError(
            "has no header row that names its columns. "
            'Give it a column "student id", a column "name", or both.'
        )
    return "", fields


def _column(rows: list[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _looks_like_worksheet(headings: list[str], body: list[Row]) -> bool:
    if sum(map(bool, headings)) < _FEWEST_WORKSHEET_COLUMNS:
        return False
    if headings[0] in _FIELDS and headings[0] not in ("id", "identifier", "idnummer"):
        return False
    values = _column(body, 0)
    words = [match[1] for match in map(_ANY_WORD_AND_NUMBER.fullmatch, values) if match]
    return len(set(words)) == 1 and 2 * len(words) >= len(values)


def _without_repeats(entries: Iterable[RosterEntry]) -> list[RosterEntry]:
    unique: dict[object, RosterEntry] = {}
    for position, entry in enumerate(entries):
        for student_id in (*entry.ids, entry.lms_id):
            if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student_id, re.IGNORECASE):
                raise _RosterError(
                    f"has the id {student_id}, which a spreadsheet has rounded. "
                    "Format that column as text, enter the ids again, and save it."
                )
        key = entry.lms_id or (entry.ids[0].casefold() if entry.ids else position)
        if unique.setdefault(key, entry).name != entry.name:
            raise _RosterError(f"gives the id {key} to {unique[key].name} and {entry.name}.")
    if not unique:
        raise _RosterError("has a header but no students.")
    return list(unique.values())
