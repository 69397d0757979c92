"""Read a class list as Excel, Moodle or Canvas saves it."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

import charset_normalizer

from course.errors import CourseError
from course.grading import limits
from course.grading.results import Enrolled

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251"]
# Headings, in lower case and with letters only.
_ROLES = {
    "id": "id studentid idnumber studentnumber sisuserid neptun neptuncode neptunkód",
    "login": "username login sisloginid email emailaddress",
    "participant": "identifier",
    "name": "name fullname studentname student név имя фио",
    "first": "firstname givenname",
    "last": "lastname surname familyname",
}
_NOT_STUDENTS = ("points possible", "student, test")


def read_roster(path: Path, known_names: Collection[str] = ()) -> list[Enrolled]:
    """`known_names`, from the submissions, settle how to read a file in an old Windows encoding."""
    if not path.is_file():
        raise CourseError(f"The roster {path} does not exist.")
    if path.stat().st_size > limits.ROSTER_BYTES:
        raise CourseError(f"The roster {path} is over {limits.ROSTER_BYTES // limits.MB} MB.")
    for table in _tables(path, known_names):
        rows = [[_tidy(value) for value in row] for row in table]
        header = max(range(len(rows[:20])), key=lambda k: len(_columns(rows[k])), default=None)
        if header is not None and (columns := _columns(rows[header])):
            body = [row for row in rows[header + 1 :] if row != rows[header]]
            return _checked(list(_students(body, columns)), path)
    raise CourseError(
        f"The roster {path} has no header row that names its columns. "
        'Give it a column "student id", a column "name", or both.'
    )


def _tables(path: Path, known_names: Collection[str]) -> list[list[list[object]]]:
    """The ways to read the file as a table, the likeliest first."""
    if zipfile.is_zipfile(path):
        import openpyxl

        try:
            sheets = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
        except (KeyError, OSError, SyntaxError, ValueError, zipfile.BadZipFile):
            raise CourseError(
                f"The roster {path} is not CSV or .xlsx. Save it as either."
            ) from None
        return [[list(row) for row in sheet.values] for sheet in sheets]
    text = _text(path, known_names)
    try:
        tables = [
            list(csv.reader(io.StringIO(text, None), delimiter=mark, skipinitialspace=True))
            for mark in ",;\t|"
        ]
    except csv.Error as error:
        raise CourseError(f"The roster {path} is not valid CSV: {error}.") from None
    tables.sort(key=lambda rows: -max((len(_columns(row)) for row in rows[:20]), default=0))
    return [[list(row) for row in rows] for rows in tables]


def _text(path: Path, known_names: Collection[str]) -> str:
    matches = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS)
    readings = [str(match) for match in matches if match.encoding.startswith(("utf", "ascii"))]
    readings = readings[:1] or [str(match) for match in matches]
    if not readings:
        raise CourseError(f'The roster {path} is not text. Save it as "CSV UTF-8" or as .xlsx.')
    words = {word for name in known_names for word in re.findall(r"\w+", name)}
    agreement = {text: len(words & set(re.findall(r"\w+", text))) for text in readings}
    best, *tied = (text for text in agreement if agreement[text] == max(agreement.values()))
    if tied:
        pairs = zip(best.splitlines(), tied[0].splitlines(), strict=False)
        one, other = next(pair for pair in pairs if pair[0] != pair[1])
        raise CourseError(
            f"The roster {path} is in an old encoding, in which {one!r} could also be {other!r}. "
            'Save it as "CSV UTF-8" or as .xlsx.'
        )
    return best


def _tidy(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else unicodedata.normalize("NFC", str(value))
    return " ".join(re.sub("[\0\ufeff\u200b]", "", text).split())


def _columns(row: list[str]) -> dict[int, str]:
    headings = [re.sub(r"[\W\d_]", "", value.casefold()) for value in row]
    roles = {
        position: role
        for position, heading in enumerate(headings)
        for role, spellings in _ROLES.items()
        if heading in spellings.split()
    }
    from_canvas = "sisloginid" in headings or headings[:3] == ["student", "id", "section"]
    if from_canvas and "id" in headings:  # there, ID is Canvas's own
        roles[headings.index("id")] = "participant"
    if "student" in headings and list(roles.values()).count("name") > 1:
        roles[headings.index("student")] = "id"
    return roles


def _students(rows: list[list[str]], columns: dict[int, str]) -> Iterator[Enrolled]:
    for row in rows:
        values: dict[str, list[str]] = {role: [] for role in _ROLES}
        for position, role in columns.items():
            values[role] += filter(None, row[position : position + 1])
        name = " ".join(values["name"][:1] or values["first"] + values["last"])
        lms_id = re.sub(r"\D", "", "".join(values["participant"][:1]))
        anything = "".join([name, lms_id, *values["id"], *values["login"]])
        if re.search(r"\w", anything) and name.casefold() not in _NOT_STUDENTS:
            yield Enrolled(name, values["id"], values["login"], lms_id)


def _checked(students: list[Enrolled], path: Path) -> list[Enrolled]:
    if not students:
        raise CourseError(f"The roster {path} has a header but no students.")
    unique: dict[object, Enrolled] = {}
    for position, student in enumerate(students):
        if student.ids and re.fullmatch(r"\d[.,]\d+E\+\d+", student.ids[0]):
            raise CourseError(
                f"In the roster {path}, the id of {student.name} reads {student.ids[0]}: a "
                "spreadsheet has rounded it. Format that column as text, and save it again."
            )
        key = student.lms_id or (student.ids[0].casefold() if student.ids else position)
        if unique.setdefault(key, student).name != student.name:
            raise CourseError(
                f"The roster {path} gives the id {key} to {unique[key].name} and {student.name}."
            )
    return list(unique.values())
