import openpyxl
import pytest

from course.errors import CourseError
from course.grading.intake.roster import read_roster
from course.grading.results import Enrolled

CLEAN = 'student id,name\n00123,"Kis, Anna"\nAB12,Kovács Őrs\n'
STUDENTS = [Enrolled("Kis, Anna", ["00123"], []), Enrolled("Kovács Őrs", ["AB12"], [])]


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8", known=()):
        (path := tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(path, known)

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("Őrs", "Őrs\0") + ",\n```\n", "utf-8"),
        ("Student ID\tName\r\n00123\tKis, Anna\r\nAB12\tKovács Őrs\r\n", "utf-16"),
        ("sep=;\nAutumn;\n\nStudent_ID;NAME\n00123;Kis, Anna\n;\nAB12 ;Kovács\xa0Őrs", "utf-8"),
        ("Neptun kód;Név\r\n00123;Kis, Anna\r\nAB12;Kovács Őrs\r\n", "cp1250"),
    ],
)
def test_csv_as_excel_saves_it(read, text, encoding):
    assert read(text, encoding, known=["Kovács Őrs (7)"]) == STUDENTS


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Zoë Müller", "cp1252"), ("Иванов Иван", "cp1251"), ("李明", "utf-8"), ("Đặng Ánh", "utf-8")],
)
def test_other_alphabets(read, name, encoding):
    assert read(f"id,name\n1,{name}\n", encoding, known=[name])[0].name == name


def test_an_ambiguous_encoding_is_not_guessed(read):
    with pytest.raises(CourseError, match="CSV UTF-8"):
        read(CLEAN, "cp1250")


def test_a_workbook_with_a_cover_sheet_and_numeric_ids(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Autumn term"])
    sheet = book.create_sheet()
    for row in (["Class list"], [], ["Surname", "First name", "ID"], ["Kis", "Anna", 123.0]):
        sheet.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == [Enrolled("Anna Kis", ["123"], [])]


@pytest.mark.parametrize(
    ("text", "student"),
    [
        (
            'Identifier,"Full name","Email address",Status,Grade\n'
            '"Participant 11","Anna Kis",a@example.org,Submitted,\n',
            Enrolled("Anna Kis", [], ["a@example.org"], "11"),
        ),
        (
            '"First name","Last name","ID number","Email address",Groups\nAnna,Kis,S1,,\n',
            Enrolled("Anna Kis", ["S1"], []),
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Essay (7)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10\n"Kis, Anna",11,S1,akis,A,\n"Student, Test",99,,f00,A,\n',
            Enrolled("Kis, Anna", ["S1"], ["akis"], "11"),
        ),
        ('Student,ID,Section\n"Kis, Anna",11,A\n', Enrolled("Kis, Anna", [], [], "11")),
    ],
    ids=["Moodle worksheet", "Moodle participants", "Canvas", "Canvas without SIS"],
)
def test_lms_lists(read, text, student):
    assert read(text, "utf-8-sig") == [student]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("id,name\n", "no students"),
        ("id,name\n1.23457E+11,Anna\n", "rounded"),
        ("id,name\n1,Anna\n1,Bob\n", "Anna and Bob"),
    ],
)
def test_a_bad_roster_names_its_fault(read, text, cause):
    with pytest.raises(CourseError, match=cause):
        read(text)
