"""Whose each file is, and which version counts."""

import io
import tempfile
import unicodedata
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from course.errors import CourseError
from course.grading import limits
from course.grading.intake.files import list_files
from course.grading.intake.sorting import sort_files
from course.grading.record.folder import ResultsFolder
from course.grading.record.nbgrader_tables import create_gradebook
from course.grading.record.receive import receive
from course.grading.record.store import Store

NAME = "ice-by-hand.ipynb"
PDF = b"%PDF-1.7"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def work(notebook):
    """With no id, so that only the path can tell whose it is."""
    return notebook().signed("").bytes()


@pytest.fixture
def sort(root, tmp_path):
    def run(source, student=None):
        if not hasattr(source, "exists"):
            data = zipped(source) if isinstance(source, dict) else source
            (source := tmp_path / "handed.zip").write_bytes(data)
        folder = ResultsFolder(Path(tempfile.mkdtemp(dir=tmp_path)))
        create_gradebook(folder.gradebook)
        with ExitStack() as stack, closing(Store(folder.gradebook)) as store:
            files = list_files(source, tmp_path / "out", stack)
            candidates, others = sort_files(files, source, root, bool(student))
            assert len(receive(candidates, others, folder, store, student)) == len(files)
            run.students = students = store.students()
            submissions = [progress.submission for progress in store.progress()]
        return {students.owner(s.key).label: s for s in submissions}, others

    return run


@pytest.mark.parametrize(
    "layout",
    [
        "{}/ice-by-hand.ipynb",
        "{}/Untitled (3).IPYNB",
        "{}/homework.ipynb.txt",
        "{}.ipynb",
        "ice-by-hand/{}.ipynb",
        "ice-by-hand/{}/work.ipynb",
        "autumn/class/{}/deep/work.ipynb",
        "submitted/{}/ice-by-hand/ice-by-hand.ipynb",
        "class\\{}\\work.ipynb",
        "{}/hw_2026_10_final.ipynb",
    ],
)
def test_students_are_told_apart_in_any_plain_layout(sort, work, layout):
    found, _ = sort({layout.format(name): work for name in ("anna", "bob")})
    assert {name: (s.assignment, s.problem, s.flags) for name, s in found.items()} == {
        "anna": ("ice-by-hand", "", []),
        "bob": ("ice-by-hand", "", []),
    }


def test_a_stray_notebook_does_not_hide_a_wrapped_class(sort, work):
    found, _ = sort({f"class/{name}.ipynb": work for name in ("anna/a", "bob/b", "template")})
    assert set(found) == {"anna", "bob", "template"}


@pytest.mark.parametrize("wrapper", ["", "course/"])
def test_only_nbgraders_submitted_folder_is_graded(sort, work, wrapper):
    folders = ("submitted/anna", "autograded/anna", "source", "release")
    found, fates = sort({f"{wrapper}{folder}/ice-by-hand/{NAME}": work for folder in folders})
    assert list(found) == ["anna"]
    assert [fate.status for fate in fates] == ["ignored"] * 3


@pytest.mark.parametrize("name", [NAME, "ice-by-hand (1).ipynb"])
def test_one_notebook_is_named_after_its_folder_or_as_asked(sort, notebook, tmp_path, name):
    path = notebook().save(tmp_path / "anna" / name)
    assert list(sort(path)[0]) == ["anna"]
    assert list(sort(path, student="Kis, Anna")[0]) == ["Kis, Anna"]


def test_a_lab_folder_is_one_student(sort, notebook, tmp_path):
    lab = tmp_path / "work" / "ice-by-hand"
    for name in (NAME, "ice-by-hand-Copy1.ipynb", f".ipynb_checkpoints/{NAME}"):
        notebook().save(lab / name)
    (lab / "Untitled.ipynb").write_text('{"cells": [{"source": "1 + 1"}]}')
    (lab / "figure.pdf").write_bytes(PDF)
    found, _ = sort(lab.parent)
    assert [(name, s.flags, s.problem) for name, s in found.items()] == [("work", [], "")]


@pytest.mark.parametrize("layout", ["file/", "file_/", "file_"])
def test_moodle_keeps_two_students_of_one_name_apart(sort, work, layout):
    students = ("Kis Anna_11", "Kis Anna_12", ". Sukarno_13")
    sort({f"{who}_assignsubmission_{layout}hw_1_2_a.ipynb": work for who in students})
    assert {s.label: (s.accounts[0].lms, s.accounts[0].number) for s in sort.students} == {
        "Kis Anna (11)": ("moodle", "11"),
        "Kis Anna (12)": ("moodle", "12"),
        ". Sukarno (13)": ("moodle", "13"),
    }


@pytest.mark.parametrize("wrapper", ["", "week 3/"])
def test_canvas_names(sort, work, wrapper):
    files = {
        "kisanna_11_900_ice-by-hand.ipynb": work,
        "kisanna_LATE_12_901_ice-by-hand-1.ipynb": work,
        "team_a_13_902_work.zip": zipped({"inner/a.ipynb": work}),
        "иванов_14_text.html": b"<html>",
        "bob_15_903_Kis Anna_11_assignsubmission_file_a.ipynb": work,
        "LATE_anon_aB3xY_904_a.ipynb": work,
    }
    found, _ = sort({wrapper + name: data for name, data in files.items()})
    assert {name: (s.late, bool(s.problem)) for name, s in found.items()} == {
        "kisanna (11)": (False, False),
        "kisanna (12)": (True, False),
        "team_a (13)": (False, False),
        "иванов (14)": (False, True),
        "bob (15)": (False, False),
        "anon (aB3xY)": (True, False),
    }


def test_a_date_in_a_file_name_is_not_a_canvas_id(sort, work):
    sort({f"{name}_2026_10_hw.ipynb": work for name in ("anna", "bob")})
    assert [student.accounts for student in sort.students] == [[], []]


def test_the_later_canvas_upload_counts(sort, work):
    found, _ = sort({"anna_1_1000_a-1.ipynb": work + b" ", "anna_1_999_z.ipynb": work})
    assert found["anna (1)"].file == "anna_1_1000_a-1.ipynb"
    assert "anna_1_999_z.ipynb" in found["anna (1)"].flags[0]


def test_a_later_draft_does_not_displace_a_fuller_version(sort, notebook):
    draft = notebook().set("answer-flat_pdp", "")
    found, _ = sort({"a_1_1_a.ipynb": notebook().bytes(), "a_1_2_b.ipynb": draft.bytes()})
    assert found["a (1)"].file == "a_1_1_a.ipynb"
    assert found["a (1)"].flags


def test_another_assignment_in_a_download_is_flagged(sort, work, root):
    other = (root / "exercises/shapley-values/shapley-values.ipynb").read_bytes()
    found, _ = sort({"a_1_1_a.ipynb": work, "b_2_2_a.ipynb": work, f"c_3_3_{NAME}": other})
    assert found["c (3)"].assignment == "shapley-values"
    assert "download of another assignment" in found["c (3)"].flags[0]


def test_different_ids_in_one_folder_are_graded_apart(sort, notebook):
    found, _ = sort({f"mail/{name}.ipynb": notebook().signed(name).bytes() for name in "ab"})
    assert {name: s.typed_id for name, s in found.items()} == {"mail - a": "a", "mail - b": "b"}


@pytest.mark.parametrize("layout", ["all/{}.ipynb", "monday/{}/ice-by-hand.ipynb"])
def test_equal_files_that_may_be_two_peoples_are_flagged(sort, work, layout):
    found, _ = sort({layout.format(n): work for n in ("anna", "bob")} | {"other/c.ipynb": work})
    flags = " ".join(flag for submission in found.values() for flag in submission.flags)
    assert "anna" in flags and "bob" in flags


def test_names_that_differ_in_case_or_unicode_form_stay_apart(sort, work):
    decomposed = unicodedata.normalize("NFD", "Őrs")
    names = {"Őrs", "őrs", decomposed}
    assert set(sort({f"{name}/{NAME}": work for name in names})[0]) == names
    assert list(sort({f"{decomposed}/{NAME}": work})[0]) == ["Őrs"]


def test_utf8_names_without_the_zip_flag(sort, work):
    data = zipped({f"XXrs/{NAME}": work}).replace(b"XXrs", "Őrs".encode())
    assert list(sort(data)[0]) == ["Őrs"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("bob/work.pdf", PDF, "a PDF"),
        ("bob.pdf", PDF, "a PDF"),
        ("bob/work.ipynb", b"", "empty"),
        ("bob/work.ipynb", b'{"cells": [{"source": "a', "cut short"),
        ("bob.zip", b"PK\x03\x04broken", "zip archive"),
        ("bob.zip", zipped({f"{k}.txt": "" for k in range(201)}), "over 200 files"),
    ],
    ids=["pdf", "loose pdf", "empty", "truncated", "broken zip", "crowded zip"],
)
def test_an_unreadable_file_is_that_students_problem_alone(sort, work, name, data, cause):
    found, _ = sort({f"class/anna/{NAME}": work, f"class/cleo/{NAME}": work, f"class/{name}": data})
    assert not found["anna"].problem
    assert found["bob"].assignment == "ice-by-hand"
    assert cause in found["bob"].problem


def test_a_damaged_notebook_beside_a_whole_one_is_flagged(sort, work):
    found, _ = sort({"anna/draft.ipynb": work, "anna/final.ipynb": b"", "anna/notes.pdf": PDF})
    assert found["anna"].flags == ["draft.ipynb was taken, and not final.ipynb."]


def test_a_students_own_zip_is_opened(sort, work):
    own = zipped({"hw/a.ipynb": work, "__MACOSX/hw/._a.ipynb": b"\0", "hw/data.csv": b"1"})
    found, fates = sort({"anna.zip": own, "Bob_2_assignsubmission_file/hw.zip": own})
    assert {name: s.problem for name, s in found.items()} == {"anna": "", "Bob (2)": ""}
    assert [fate.status for fate in fates] == ["ignored"] * 4


def test_paths_that_lead_out_are_refused(sort, work):
    outside = ["../a.ipynb", "/a.ipynb", "b/../../a.ipynb", "..\\b.ipynb", "C:\\a.ipynb"]
    found, fates = sort(dict.fromkeys([f"anna/{NAME}", ".", *outside], work))
    assert list(found) == ["anna"]
    assert [fate.status for fate in fates] == ["refused"] * len(outside)


def test_links_tool_folders_and_old_results_are_not_opened(sort, notebook, tmp_path):
    folder = tmp_path / "class"
    target = notebook().save(folder / "anna" / NAME)
    for name in ("anna/.venv/a", "anna/.venv/b", "old/secret.key", "old/grades.csv", "old/x.ipynb"):
        notebook().save(folder / name)
    (folder / "bob").mkdir()
    (folder / "bob" / NAME).symlink_to(target)
    found, fates = sort(folder)
    assert set(found) == {"anna", "bob"} and "link" in found["bob"].problem
    assert {fate.file for fate in fates} == {"anna/.venv", "old"}


def test_one_huge_file_costs_only_its_owner(sort, work, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * len(work))
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 4 * len(work))
    found, _ = sort({"anna/a.ipynb": work, "bob/b.zip": zipped({"b.ipynb": work * 9})})
    assert not found["anna"].problem and "larger than" in found["bob"].problem


@pytest.mark.parametrize("limit", ["FILES", "ARCHIVE_BYTES"])
def test_too_much_is_refused_before_any_file_is_read(sort, work, monkeypatch, limit):
    data = zipped({f"{k}.zip": work for k in range(3)})
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.setattr(zipfile.ZipExtFile, "read", pytest.fail)
    with pytest.raises(CourseError, match="Grade it in parts"):
        sort(data)


def test_names_in_an_unknown_encoding_are_not_guessed(sort, work):
    with pytest.raises(CourseError, match="Unpack it"):
        sort(zipped({f"Xrs/{NAME}": work}).replace(b"Xrs", "Őrs".encode("cp852")))


def test_a_broken_download_says_so(sort, work):
    with pytest.raises(CourseError, match="not a whole zip"):
        sort(zipped({NAME: work})[:-30])


def test_every_assignment_is_recognised_under_any_name(sort, root):
    released = {path.stem: path.read_bytes() for path in root.glob("exercises/*/*.ipynb")}
    found, _ = sort({f"for {name}/Untitled.ipynb": data for name, data in released.items()})
    assert len(found) > 1
    assert {label: (s.assignment, s.problem) for label, s in found.items()} == {
        f"for {name}": (name, "") for name in released
    }
