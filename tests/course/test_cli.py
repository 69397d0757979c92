import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from course.cli import main
from course.grading.record.store import Store
from course.lab import copy_exercises


@pytest.mark.parametrize(
    "command", ["book", "lab", "release", "grade", "review", "forget", "merge"]
)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert stop.value.code == 0
    assert f"Example: course {command}" in capsys.readouterr().out


def test_help_loads_no_heavy_library():
    code = "import sys, course.cli; print({'numpy', 'nbgrader', 'sphinx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "nowhere", "--out", "out", "--no-sandbox"], "nowhere does not exist"),
        (["review", "nowhere"], "has no gradebook"),
        (["demo-class", "class", "--assignment", "ice"], "Choose from: "),
        (["release", "--pack", "pack"], "needs the name of a zip file"),
    ],
)
def test_an_error_names_its_cause_and_leaves_nothing(
    arguments, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_lab_never_copies_over_a_students_work(root, tmp_path):
    (first, *others), _ = copy_exercises(root, tmp_path)
    first.write_text("my work")
    others[0].unlink()
    copied, _ = copy_exercises(root, tmp_path)
    assert copied == [others[0]]
    assert first.read_text() == "my work"


def course(folder, *arguments, **variables):
    command = [sys.executable, "-P", "-m", "course", *map(str, arguments)]
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, cwd=folder, env=os.environ | variables, **options)


def test_a_locale_that_cannot_spell_names_is_told_how_to(root, notebook, tmp_path):
    notebook().save(tmp_path / "class" / "anna" / "work.ipynb")
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    ascii_locale["PYTHONPATH"] = str(root)  # Python could not follow a .pth file's accents here
    done = course(tmp_path, "grade", "class", "--out", "out", "--no-sandbox", **ascii_locale)
    assert done.returncode == 1 and "Set PYTHONUTF8=1" in done.stderr


def test_a_plain_folder_called_course_is_not_taken_for_the_program(tmp_path):
    for name in ("course", "solutions"):
        (tmp_path / name).mkdir()
    (tmp_path / "course.toml").touch()
    assert "has no gradebook" in course(tmp_path, "review", "nowhere").stderr


def test_a_full_disk_names_the_file(notebook, tmp_path, monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    source = notebook().save(tmp_path / "anna" / "work.ipynb")
    monkeypatch.setattr(Path, "write_bytes", full)
    assert main(["grade", str(source), "--out", str(tmp_path / "out"), "--no-sandbox"]) == 1
    said = capsys.readouterr().err
    assert str(tmp_path / "out") in said and "No space left" in said


def test_a_disk_that_fills_under_the_gradebook_names_it(notebook, tmp_path, monkeypatch, capsys):
    def limited(store, *_):
        store._db.execute("PRAGMA max_page_count = 1")
        store.set("padding", "x" * 10**6)

    source = notebook().save(tmp_path / "anna" / "work.ipynb")
    monkeypatch.setattr(Store, "save_students", limited)
    assert main(["grade", str(source), "--out", str(tmp_path / "out"), "--no-sandbox"]) == 1
    assert "gradebook.db cannot be used: database or disk is full" in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["sandbox", "kernels"])
def test_ctrl_c_ends_a_run_with_one_line(notebook, tmp_path, needs_sandbox, options):
    notebook().save(tmp_path / "class" / "anna" / "work.ipynb")
    notebook().signed("b").add("while True: pass").save(tmp_path / "class" / "bob" / "work.ipynb")
    command = [
        sys.executable,
        "-m",
        "course",
        "grade",
        "class",
        "--out",
        "out",
        "--time-limit",
        "500",
    ]
    run = subprocess.Popen(
        command + options, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0
    )
    while run.poll() is None and not any(tmp_path.glob("out/autograded/anna")):
        time.sleep(0.02)
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate(timeout=60)[1]
    assert (run.returncode, said.strip()) == (
        130,
        "course: Stopped. Run the same command to go on from here.",
    )
