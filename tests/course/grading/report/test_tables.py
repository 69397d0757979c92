import csv
import io
from pathlib import Path

import pytest

from course.grading.identity.students import Account
from course.grading.report.exports import lms_files
from course.grading.report.rows import Row
from course.grading.report.tables import grades_table


def parsed(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def exports(lms):
    rows = [
        (Row(name, "hw", "graded", score, 12, written, 3, name=name), Account(lms, str(k)))
        for k, (name, score, written) in enumerate(
            [("Kis, Anna", 10, 2.5), ("Unmarked", 0, None), ("Unreadable", None, None)], start=1
        )
    ]
    return {
        name: parsed(data) for name, data in lms_files("hw", rows, Path()) if name.endswith(".csv")
    }


@pytest.mark.parametrize("name", ["Kis, Anna", "Kovács Őrs", "Иванов", 'A "B"\nC', "=1+1", "@x"])
def test_names_stay_text_in_their_own_column(name):
    header, line = parsed(grades_table([Row(name, "hw")]))
    assert header[:6] == ["student", "assignment", "status", "score", "max_score", "note"]
    assert line[:4] == ["'" * (name[0] in "=@") + name, "hw", "not graded", ""]


def test_moodle_gets_its_three_required_columns_and_only_known_marks():
    tables = exports("moodle")
    assert tables["hw-moodle.csv"] == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 1", "Kis, Anna", "12.5", "15", ""],
    ]
    assert [line[2] for line in tables["hw-moodle-automatic.csv"][1:]] == ["10", "0"]


def test_canvas_gets_its_student_columns_and_no_empty_mark():
    assert exports("canvas")["hw-canvas.csv"] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw"],
        ["Points Possible", "", "", "", "", "15"],
        ["Kis, Anna", "1", "", "", "", "12.5"],
    ]
