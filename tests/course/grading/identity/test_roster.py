import io
import time
import zipfile

import openpyxl
import pytest

from course.errors import CourseError
from course.grading import limits
from course.grading.identity.roster import RosterEntry, read_roster

CLEAN = 'student id,name\n00123,"Kis, Anna"\nAB12,Kovács Őrs\n'
ROWS = [["student id", "name"], ["00123", "Kis, Anna"], ["AB12", "Kovács Őrs"]]
STUDENTS = [RosterEntry("Kis, Anna", ["00123"], []), RosterEntry("Kovács Őrs", ["AB12"], [])]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def read(tmp_path):
    def run(content, encoding="utf-8"):
        path = tmp_path / "roster"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return read_roster(path)

    return run


def workbook(*sheets, hidden=(), **cells):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for position, rows in enumerate(sheets):
        sheet = book.create_sheet()
        sheet.sheet_state = "hidden" if position in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for address, value in cells.items():
        sheet[address] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(xlsx, old, new):
    source, saved = zipfile.ZipFile(io.BytesIO(xlsx)), io.BytesIO()
    assert old in source.read(SHEET)
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(old, new) if name == SHEET else part)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("Őrs", "Őrs\0") + ",\n```\n", "utf-8"),
        (CLEAN + CLEAN, "utf-8"),
        ("Student ID\tName\r\n00123\tKis, Anna\r\nAB12\tKovács Őrs\r\n", "utf-16"),
        ("sep=;\nAutumn;\n\nStudent_ID;NAME\n00123;Kis, Anna\n;\nAB12 ;Kovács\xa0Őrs", "utf-8"),
        ("Neptun kód;Név\r\n00123;Kis, Anna\r\nAB12;Kovács Őrs\r\n", "utf-8"),
    ],
)
def test_csv_as_excel_saves_it(read, text, encoding):
    assert read(text, encoding) == STUDENTS


def test_an_emoji_garbles_no_name(read):
    names = ["Zoë Müller", "Иванов Иван", "李明", "Đặng Ánh 🎓"]
    assert [entry.name for entry in read("\n".join(["name", *names]))] == names


@pytest.mark.parametrize(("name", "encoding"), [("Γιώργος", "cp1253"), ("Zoë", "cp1252")])
def test_a_windows_encoding_is_not_guessed(read, name, encoding):
    with pytest.raises(CourseError, match=r'"CSV UTF-8" or as \.xlsx'):
        read(f"id,name\n1,{name}\n", encoding)


@pytest.mark.parametrize(
    ("text", "student"),
    [
        (
            'Identifier,"Full name","Email address",Status,Grade\n'
            '"Participant 11","Anna Kis",a@example.org,Submitted,\nTotal 30,,,,\n',
            RosterEntry("Anna Kis", [], ["a@example.org"], "moodle", "11"),
        ),
        (
            'ID,"Vollständiger Name",Matrikelnummer,E-Mail-Adresse,Status,Bewertung,Bestwertung\n'
            'Teilnehmer/in11,"Anna Kis",S1,a@example.org,"Keine Abgabe",,"12,00"\n',
            RosterEntry("Anna Kis", ["S1"], ["a@example.org"], "moodle", "11"),
        ),
        (
            'ID,Status,Bewertung,Bestwertung\nTeilnehmer/in11,"Keine Abgabe",,"12,00"\n',
            RosterEntry("", [], [], "moodle", "11"),
        ),
        (
            '"First name","Last name","ID number","Email address",Groups\nAnna,Kis,S1,,\n',
            RosterEntry("Anna Kis", ["S1"], []),
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Essay (7)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10\n"Kis, Anna",11,S1,akis,A,\n"Student, Test",99,,f00,A,\n'
            "Total,,,,,3\n",
            RosterEntry("Kis, Anna", ["S1"], ["akis"], "canvas", "11"),
        ),
        (
            'Student,ID,Section\n"Kis, Anna",11.0,A\n',
            RosterEntry("Kis, Anna", [], [], "canvas", "11"),
        ),
        ("Name;Vorname;Matrikelnummer\nKis;Anna;1\n", RosterEntry("Anna Kis", ["1"], [])),
        ("Name\nKis, Anna\n", RosterEntry("Kis, Anna", [], [])),
        ("Identifier,Name\nAB12,Anna\n", RosterEntry("Anna", ["AB12"], [])),
        ("ID,Name,a,b,c,d\ns1234,Anna,,,,\n", RosterEntry("Anna", ["s1234"], [])),
        ("Student ID,Name,a,b,c,d\nstudent7,Anna,,,,\n", RosterEntry("Anna", ["student7"], [])),
    ],
    ids=[
        "Moodle worksheet",
        "German worksheet",
        "blind marking",
        "Moodle participants",
        "Canvas",
        "Canvas without SIS",
        "German list",
        "one column",
        "own identifiers",
        "ids with one letter",
        "ids with a word",
    ],
)
def test_kinds_of_list(read, text, student):
    assert read(text, "utf-8-sig") == [student]


def test_a_student_without_a_name_has_a_label():
    assert RosterEntry("", [], [], "moodle", "11").label == "Participant (11)"


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    ("heading", "participant"),
    [
        ("ID", "Deelnemer"),
        ("ID", "Người tham gia "),
        ("Identificador", "Participante"),
        ("Identifiant", "Participant"),
        ("識別碼", "參與者"),
    ],
)
def test_a_worksheet_in_another_language_is_refused(read, heading, participant, delimiter):
    rows = [f"{heading},a,Email,b,c,d", *(f"{participant}{k},Anna,a@b.org,,,-" for k in (11, 12))]
    with pytest.raises(CourseError, match="Moodle language to English"):
        read("\n".join(rows).replace(",", delimiter))


def test_a_workbook_with_a_cover_a_hidden_sheet_and_numeric_ids(read):
    last_year = [["Surname", "First name", "ID"], ["Nagy", "Béla", 7]]
    students = [["Class list"], [], ["Surname", "First name", "ID"], ["Kis", "Anna", 123.0]]
    xlsx = workbook([["Name", "Autumn term"]], last_year, students, hidden=[1])
    assert read(xlsx) == [RosterEntry("Anna Kis", ["123"], [])]


def test_a_space_in_the_last_cell_of_a_sheet(read):
    xlsx, start = workbook(ROWS, XFD1048576=" "), time.process_time()
    assert read(xlsx) == STUDENTS
    assert time.process_time() - start < 3


@pytest.mark.parametrize("size", [b"A1:A1", b"B2:B2", b"A1:XFD1048576"])
def test_the_size_that_a_sheet_declares_is_ignored(read, size):
    assert read(edited(workbook(ROWS), b"A1:B3", size)) == STUDENTS


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b" " * limits.ROSTER_BYTES, "over 16 MB when unpacked"),
        (b'<row r="99999999999"/>', "over 5,000,000 cells"),
        (b"".join(b'<row><c r="XFD%d"/></row>' % k for k in range(4, 999)), "5,000,000 cells"),
        (b"<row>", "damaged"),
    ],
    ids=["unpacks huge", "distant row", "distant columns", "broken XML"],
)
def test_a_small_workbook_cannot_take_long(read, ending, cause):
    xlsx = edited(workbook(ROWS), b"</sheetData>", ending + b"</sheetData>")
    with pytest.raises(CourseError, match=cause):
        read(xlsx)


@pytest.mark.parametrize(("limit", "cause"), [("ROSTER_BYTES", "MB"), ("ROSTER_ROWS", "2 rows")])
def test_limits(read, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(CourseError, match=f"holds over.* {cause}"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("id,name\n", "no students"),
        ("id,name\n1.23457E+11,Anna\n", "rounded"),
        ("Student,ID,Section\nAnna,1E+17,A\n", "rounded"),
        ("id,name\n1,Anna\n1,Bob\n", "Anna and Bob"),
        ('id,name\n1,"Anna\n2,Bob\n', "quotation mark"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_bad_roster_names_its_fault(read, content, cause):
    with pytest.raises(CourseError, match=cause):
        read(content)


def test_a_missing_roster(tmp_path):
    with pytest.raises(CourseError, match="absent.csv does not exist"):
        read_roster(tmp_path / "absent.csv")
