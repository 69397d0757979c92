import os
import subprocess
import sys
import zipfile

import pytest

from course.cli import main
from course.jupyter import copy_exercises


@pytest.mark.parametrize("command", ["book", "lab", "release", "grade", "review", "demo-class"])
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


def test_any_name_is_graded_under_an_ascii_locale(root, tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name in ("Zoë", "Иван"):
            archive.write(root / "exercises/ice-by-hand/ice-by-hand.ipynb", f"{name}/work.ipynb")
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    ascii_locale["PYTHONPATH"] = str(root)  # Python could not follow a .pth file's accents here
    command = [sys.executable, "-m", "course", "grade", "class.zip", "--out", "é", "--no-sandbox"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | ascii_locale, check=True)
    marks = (tmp_path / "é" / "grades.csv").read_text(encoding="utf-8")
    assert "Zoë" in marks and "Иван" in marks
