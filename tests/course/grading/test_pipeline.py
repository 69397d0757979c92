"""`course grade` from end to end, and run after run."""

import contextlib
import html
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
from nbgrader.api import Gradebook

from course.errors import CourseError
from course.grading import limits
from course.grading.judge import Judge
from course.grading.record.folder import ResultsFolder

NAME = "ice-by-hand"
FILE = f"{NAME}.ipynb"
MOODLE = "Anna Kis_11_assignsubmission_file/a.ipynb"
CANVAS = "kisanna_11_{}_ice-by-hand.ipynb"


def test_a_class_with_accidents(term, notebook, tmp_path):
    names = ["Kis, Anna", "kis, anna", "Иванов", "=1+1", "<b>Bob & co", "50% #1?"]
    files = {f"{name}/{FILE}": notebook().signed("shared").bytes() for name in names[:2]}
    files |= {f"{name}/work.pdf": b"%PDF" for name in names[2:]} | {"readme.txt": b"Hello"}
    rows = term.hand_in(files, roster="name\nZoe Absent\n")

    assert {line["file"].lstrip("'") for line in term.table("files.csv")} == set(files)
    assert (rows["Zoe Absent"]["status"], rows["Zoe Absent"]["score"]) == ("not graded", "")
    assert (rows["Иванов"]["score"], rows["Kis, Anna"]["max_score"]) == ("", "12")
    assert "shared with kis, anna" in rows["Kis, Anna"]["note"]
    pages = [rows[name.replace("=", "'=")]["feedback"] for name in names]
    assert len({page.casefold() for page in pages}) == len(names)
    report = (term.out / "report.html").read_text(encoding="utf-8")
    assert "<b>Bob" not in report and all(name in html.unescape(report) for name in names)
    for name, page in zip(names, pages, strict=True):
        text = html.unescape((term.out / page).read_text(encoding="utf-8"))
        assert [other for other in names if other in text] == [name]


def test_feedback_gives_hint_and_chapter_but_no_hidden_input(term, notebook):
    crashing = (
        "def ice_curves(predict, X, *rest):\n    print(X)\n    raise ValueError(f'#{len(X)}')"
    )
    work = notebook().set("answer-ice_curves", crashing)
    row = term.hand_in({f"anna/{FILE}": work})["anna"]
    page = html.unescape((term.out / row["feedback"]).read_text(encoding="utf-8"))
    body = page.partition("<body>")[2]
    assert row["score"] == "9" and crashing in body and body.count("To reread") == 1
    assert "ValueError" in body.replace(crashing, "")
    assert not any(f"#{digit}" in body for digit in range(10))


def test_a_second_run_grades_only_what_changed(term, notebook, worse):
    files = {f"anna/{FILE}": worse, f"bob/{FILE}": notebook("blank")}
    first = term.hand_in(files)
    assert term.hand_in(files) == first and term.run.new == 0
    rows = term.hand_in({f"anna/{FILE}": notebook()})
    assert (rows["anna"]["score"], rows["bob"], term.run.new) == ("12", first["bob"], 1)
    assert term.hand_in({f"anna/{FILE}": notebook()}, seconds=19) == rows
    assert (term.run.new, term.run.regraded) == (0, 2)


def test_hand_marks_reach_every_output_and_outlive_a_resubmission(term, notebook, worse):
    term.hand_in({MOODLE: worse})
    with Gradebook(f"sqlite:///{term.out / 'gradebook.db'}") as gradebook:
        where = ("answer-flat_pdp", NAME, NAME, "Anna Kis (11)")
        gradebook.find_grade(*where).manual_score = 2.5
        gradebook.find_comment(*where).manual_comment = "Say <why>."
        gradebook.db.commit()
    (row,) = term.hand_in({MOODLE.replace("Kis", "Nagy"): notebook()}).values()
    assert (row["score"], row["written_score"], row["total"], row["note"]) == (
        "12",
        "2.5",
        "14.5",
        "",
    )
    assert [line["Grade"] for line in term.table(f"exports/{NAME}-moodle.csv")] == ["14.5"]
    with zipfile.ZipFile(term.out / "exports" / f"{NAME}-moodle-feedback.zip") as archive:
        page = archive.read("Participant_11_assignsubmission_file_feedback.html").decode()
    assert "Say &lt;why&gt;." in page and "14.5" in page
    assert [line["fate"] for line in term.table("files.csv")] == ["superseded", "graded"]


def test_a_lower_resubmission_is_flagged_and_can_be_overruled(term, notebook, worse):
    term.hand_in({MOODLE: notebook()})
    (row,) = term.hand_in({MOODLE: worse}).values()
    assert (row["score"], row["note"]) == ("11", "An earlier version earned 12 automatic points.")
    (row,) = term.hand_in({FILE: notebook()}, student="Anna Kis (11)").values()
    assert (row["score"], row["note"]) == ("12", "")
    assert term.hand_in({MOODLE: worse})["Anna Kis (11)"]["score"] == "12"


def test_a_broken_blank_or_older_file_never_replaces_graded_work(term, notebook, worse):
    term.hand_in({CANVAS.format(5): notebook()})
    for upload, content in ((6, b""), (7, notebook("blank")), (4, worse)):
        files = {CANVAS.format(upload): content}
        (row,) = term.hand_in(files).values()
        assert row["score"] == "12" and f"{CANVAS.format(upload)} was passed over" in row["note"]
        assert list(term.hand_in(files).values()) == [row]


def test_a_version_added_beside_the_graded_one_is_flagged(term, notebook):
    files = {f"anna/{FILE}": notebook()}
    term.hand_in(files)
    files["anna/new.ipynb"] = notebook().set("answer-flat_pdp", "")
    assert "not new.ipynb" in term.hand_in(files)["anna"]["note"]


def test_another_id_under_the_same_name_replaces_nobody(term, notebook):
    term.hand_in({f"mail/{FILE}": notebook()})
    for _ in range(2):
        rows = term.hand_in({f"mail/{FILE}": notebook().signed("bob")})
        assert list(rows) == ["mail", "mail - bob"] and rows["mail"]["score"] == "12"


def test_a_file_of_no_assignment_gives_way_to_a_notebook(term, notebook):
    (row,) = term.hand_in({MOODLE: b""}).values()
    assert (row["assignment"], row["status"]) == ("unknown", "not graded")
    term.hand_in({MOODLE: notebook()})
    assert [line["assignment"] for line in term.table("grades.csv")] == [NAME]
    assert not list(term.out.rglob("unknown*.*"))


def test_a_failure_of_the_grader_is_no_zero_and_is_tried_again(term, notebook, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Judge, "result", lambda *_: 1 / 0)
        assert term.hand_in({f"anna/{FILE}": notebook()})["anna"]["score"] == ""
    assert term.hand_in({f"anna/{FILE}": notebook()})["anna"]["score"] == "12"


def test_marks_are_not_regraded_without_their_secret(term):
    term.hand_in({MOODLE: b""})
    (term.out / "secret.key").write_text("another")
    with pytest.raises(CourseError, match="not the secret"):
        term.hand_in({MOODLE: b""})
    (term.out / "secret.key").unlink()
    with pytest.raises(CourseError, match="is missing"):
        term.hand_in({MOODLE: b""})


def test_a_second_run_at_once_is_turned_away(term):
    with ResultsFolder(term.out).locked(), pytest.raises(CourseError, match="Another run"):
        term.hand_in({MOODLE: b""})
    assert not (term.out / "received").exists()


def test_killed_runs_leave_no_process_and_the_same_results(
    needs_sandbox, grade, notebook, tmp_path, term
):
    files = {f"{n}/{FILE}": notebook(n) for n in ("perfect", "blank", "made-up-001", "made-up-002")}
    source, killed = tmp_path / "class", tmp_path / "killed"
    for name, work in files.items():
        work.save(source / name)
    command = [sys.executable, "-m", "course", "grade", source, "--out", killed, "--workers", "1"]
    for moment in ("secret.key", "received/*", "autograded/*"):
        run = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while run.poll() is None and not any(killed.glob(moment)):
            time.sleep(0.005)
        assert run.poll() is None, f"The run ended before {moment} appeared."
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        run.wait()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                deadline = time.monotonic() + 60
                while child.status() != psutil.STATUS_ZOMBIE:
                    assert time.monotonic() < deadline, f"{child} outlived the grader."
                    time.sleep(0.02)
    shutil.copy(killed / "secret.key", tmp_path / "out")
    assert grade(source, killed) == list(term.hand_in(files).values())
    assert not list(killed.rglob("*.partial"))
    originals = {name: work.bytes() for name, work in files.items()}
    assert {
        p.relative_to(source).as_posix(): p.read_bytes() for p in source.rglob("*.*")
    } == originals
    assert {path.read_bytes() for path in killed.glob("received/*/*/*")} == set(originals.values())


def test_the_reference_names_every_limit(root):
    text = (root / "docs" / "grading.md").read_text(encoding="utf-8")
    names = set(filter(str.isupper, vars(limits))) - {"MB", "SECONDS_ALLOWED"}
    assert {name for name in names if f"| `{name}` |" not in text} == set()


def test_one_participant_under_two_names_is_one_row(term, notebook):
    blind = MOODLE.replace("Anna Kis", "Participant")
    (row,) = term.hand_in({MOODLE: notebook(), blind: notebook("blank")}).values()
    assert (row["student"], row["score"]) == ("Anna Kis (11)", "12")
