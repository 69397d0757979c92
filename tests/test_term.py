"""A term, played through the `course` command in a copy of the course.

TERM_STUDENTS=200 pytest tests/test_term.py plays it at full size.
"""

import csv
import json
import os
import subprocess
import sys
import zipfile

import pytest
from nbgrader.api import Gradebook

from course.assignment import load_assignment
from course.demo_class import made_up_class
from course.grading.run.isolation import why_unavailable
from course.home import find_root

NAME = "ice-by-hand"
SIZE = int(os.environ.get("TERM_STUDENTS", "14"))
UNISOLATED = ["--no-sandbox"] if why_unavailable() else []
SOUND = "for x2 in x2_rows) / 3"
FAULTY = "for x2 in x2_rows) / 4"


def edited(change):
    def accident(text):
        notebook = json.loads(text)
        notebook["cells"] = change(notebook["cells"])
        return json.dumps(notebook)

    return accident


def scratch(source):
    return edited(lambda cells: [*cells, {"cell_type": "code", "source": source}])


HARMLESS = [
    edited(lambda cells: [copy for cell in cells for copy in (cell, cell)]),
    edited(lambda cells: [cell for cell in cells if not cell["id"].startswith("check-")]),
    edited(lambda cells: [{"cell_type": c["cell_type"], "source": c["source"]} for c in cells]),
    lambda text: "\ufeff" + text,
    scratch("%pip install shap\nname = input()"),
    scratch("import os\nos._exit(1)"),
    *[str] * 4,
]


def course(folder, *arguments):
    command = [sys.executable, "-P", "-m", "course", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def table(path, key):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return {row[key]: row for row in csv.DictReader(stream)}


def moodle_zip(path, notebooks):
    with zipfile.ZipFile(path, "w") as archive:
        for number, text in notebooks.items():
            archive.writestr(f"Made Up_{number}_assignsubmission_file/work ({number}).ipynb", text)
    return path


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def home(tmp_path):
    course(tmp_path, "init", "my course é")
    return tmp_path / "my course é"


def test_a_term(home):
    # Release, with a question whose key is wrong.
    questions = home / "solutions" / NAME / "questions.py"
    replace_in(questions, SOUND, FAULTY)
    course(home, "release", "--pack", "pack.zip", "--without-book")
    with zipfile.ZipFile(home / "pack.zip") as pack:
        assert f"exercises/{NAME}/{NAME}.ipynb" in pack.namelist()

    # The class hands in, with the usual accidents. Everyone has the same name.
    assignment = load_assignment(find_root(), NAME)
    students = dict(enumerate(made_up_class(assignment, SIZE), start=100))
    deserved = {
        number: sum(q.points for q in assignment.automatic if q.name not in student.mistakes)
        for number, student in students.items()
    }
    perfect, blank, truncated, absent = 100, 101, 102, 99
    deserved[blank] = 0
    handed_in = {n: HARMLESS[n % len(HARMLESS)](s.notebook) for n, s in students.items()}
    handed_in[truncated] = students[truncated].notebook[:2000]
    roster = [f"Participant {number};Made Up" for number in (absent, *students)]
    (home / "roster.csv").write_text("\n".join(["Identifier;Full name", *roster]))
    download = moodle_zip(home / "first.zip", handed_in)

    def grade(source, *options):
        said = course(home, "grade", source, "--out", "results", *options, *UNISOLATED)
        rows = table(home / "results" / "grades.csv", "student")
        return said, {number: rows[f"Made Up ({number})"] for number in (absent, *students)}

    _, rows = grade(download, "--roster", "roster.csv")
    assert rows[perfect]["score"] == "10"  # the faulty question costs two points
    for number, cause in ((truncated, "cut short"), (absent, "Handed in nothing")):
        assert (rows[number]["status"], rows[number]["score"]) == ("not graded", "")
        assert cause in rows[number]["note"]

    # The written answers are marked.
    by_hand = {number: number % 3 + 1 for number in students if number != truncated}
    by_hand[blank] = 0
    with Gradebook(f"sqlite:///{home / 'results' / 'gradebook.db'}") as gradebook:
        for number, points in by_hand.items():
            where = ("answer-flat_pdp", NAME, NAME, f"Made Up ({number})")
            mark = gradebook.find_grade(*where)
            mark.manual_score, mark.needs_manual_grade = points, False
            gradebook.find_comment(*where).manual_comment = f"A comment for {number}."
        gradebook.db.commit()

    # The question is corrected and reworded, and the old notebooks are graded again.
    replace_in(questions, FAULTY, SOUND)
    replace_in(questions.with_name(f"{NAME}.md"), "Give one number.", "Give a single number.")
    course(home, "release")
    _, rows = grade(download)
    assert {n: int(rows[n]["score"]) for n in by_hand} == {n: deserved[n] for n in by_hand}

    # Two late files: a whole one for the truncated, and a better one from a marked student.
    improved = 103
    better = json.loads(students[perfect].notebook.replace('\\"perfect\\"', '\\"made-up-002\\"'))
    late = {truncated: students[truncated].notebook, improved: json.dumps(better)}
    deserved[improved] = 12
    said, _ = grade(moodle_zip(home / "late.zip", late))
    assert "New or changed submissions: 2." in said

    # The first download, dropped in again by mistake, undoes nothing.
    said, rows = grade(download)
    assert "New or changed submissions: 0." in said
    assert {number: int(rows[number]["score"]) for number in students} == deserved
    exported = table(home / "results" / "exports" / f"{NAME}-moodle.csv", "Identifier")
    totals = {number: deserved[number] + points for number, points in by_hand.items()}
    assert {key: int(row["Grade"]) for key, row in exported.items()} == {
        f"Participant {number}": total for number, total in totals.items()
    }
    for number in by_hand:
        page = (home / "results" / rows[number]["feedback"]).read_text(encoding="utf-8")
        assert f"A comment for {number}." in page


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    command = [sys.executable, "-m", "course", "init", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (1, ["notes.txt"])
    assert "is not empty" in done.stderr
