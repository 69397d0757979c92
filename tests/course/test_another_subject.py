"""A tiny course on another subject: no book, and none of this one's data."""

import csv
import io
import json
import os
import stat
import subprocess
import sys
import zipfile

import pytest

QUESTIONS = """
import numpy as np

from course.questions import Calculation, Function, Written, steps

moles = Calculation(
    name="moles", title="Moles of water", points=2.5, hint="Divide the mass by 18.",
    numbers={"grams": steps(20, 900, 1)}, practice={"grams": 9}, tolerance=0.01,
)

@moles.oracle
def divided(grams):
    return grams / 18

@moles.mistake("You multiplied.")
def multiplies(grams):
    return grams * 18

def draw(rng):
    return [{"readings": rng.normal(7, 2, 5)} for _ in range(3)]

middle = Function(
    name="middle", title="The middle reading", points=1, chapter="Lab manual, page 4",
    hint="Sort them.", draw=draw, ready_made=("median",),
)

@middle.oracle
def by_numpy(readings):
    return np.median(readings)

@middle.also_right
def by_partition(readings):
    return np.partition(readings, 2)[2]

@middle.mistake("This is the mean.")
def averages(readings):
    return readings.mean()

safety = Written(name="safety", title="Safety", rubric=["It names the goggles."])
"""
NOTEBOOK = """\
# Titration

```{code-cell} ipython3
import numpy as np
```

+++ {"prompt": "moles"}

How many moles are in that many grams of water?

```{code-cell} ipython3
:answer: moles

moles_practice, moles = practice.grams / 18, mine.grams / 18
```

+++ {"prompt": "middle"}

Write `middle(readings)`.

```{code-cell} ipython3
:answer: middle

def middle(readings):
    ### BEGIN SOLUTION
    return sorted(readings)[len(readings) // 2]
    ### END SOLUTION
```

+++ {"prompt": "safety"}

What do you wear?

+++ {"answer": "safety"}

Goggles.
"""
SETTINGS = 'title = "Chemistry 1"\nseed = "spring"\n'


def run(folder, module, *arguments, **variables):
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 300}
    return subprocess.run(command, cwd=folder, env=os.environ | variables, **options)


def succeed(*arguments, **variables):
    done = run(*arguments, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def scores(path, student="student"):
    with path.open(encoding="utf-8-sig", newline="") as table:
        return {row[student]: float(row["score"]) for row in csv.DictReader(table)}


def answered(course, name, middle):
    notebook = json.loads((course / "class/perfect/titration.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = middle if cell["id"] == "answer-middle" else cell["source"]
    (course / "class" / name).mkdir()
    (course / "class" / name / "work.ipynb").write_text(json.dumps(notebook))


@pytest.fixture
def course(tmp_path, needs_sandbox):
    (folder := tmp_path / "chemistry" / "solutions" / "titration").mkdir(parents=True)
    (folder / "questions.py").write_text(QUESTIONS)
    (folder / "titration.md").write_text(NOTEBOOK)
    (course := tmp_path / "chemistry").joinpath("course.toml").write_text(SETTINGS)
    succeed(course, "course", "release", "--pack", "pack.zip")
    succeed(course, "course", "demo-class", "class", "--students", 3)
    return course


def test_it_is_released_and_graded(course):
    answered(course, "shortcut", "def middle(r): return getattr(np, 'med' + 'ian')(r)")
    answered(
        course, "library", "import made_up_library\ndef middle(r): return made_up_library.f(r)"
    )
    succeed(course, "course", "grade", "class", "--out", "results")
    assert scores(course / "results/grades.csv") == {
        **{"perfect": 3.5, "blank": 0, "made-up-001": 0},
        **{"shortcut": 2.5, "library": 2.5},
    }
    page = (course / "results/feedback/shortcut/titration.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Chemistry 1", "2.5 of 3.5", "Lab manual, page 4"))
    assert "Explaining Predictions" not in page + (course / "results/report.html").read_text()
    with zipfile.ZipFile(course / "pack.zip") as pack:
        (wheel,) = (pack.read(name) for name in pack.namelist() if name.endswith(".whl"))
    released = [name for name in zipfile.ZipFile(io.BytesIO(wheel)).namelist() if ".json" in name]
    assert released == ["helpers/selfcheck/released/titration.json"]

    (course / "course.toml").write_text(f'{SETTINGS}libraries = ["made_up_library"]')
    grade = course, "course", "grade", "class", "--out", "results"
    assert "made_up_library, which is not installed" in run(*grade).stderr
    (course / "course.toml").write_text(SETTINGS.replace("spring", "autumn"))
    assert "released with another seed" in run(*grade).stderr


def test_a_round_through_a_sites_exchange_leaves_the_course_private(root, course, tmp_path):
    (course / "nbgrader_config.py").write_bytes((root / "nbgrader_config.py").read_bytes())
    course.chmod(0o700)
    site, student = tmp_path / "site", tmp_path / "student"
    for folder in (site, student):
        folder.mkdir()
    (site / "nbgrader_config.py").write_text(
        f"c = get_config()\nc.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\nc.CourseDirectory.course_id = 'chem'\n"
    )

    def nbgrader(folder, *arguments):
        checks = str(course / "helpers/selfcheck/released")
        variables = {"JUPYTER_CONFIG_DIR": str(site), "SELFCHECK_FOLDER": checks}
        return succeed(folder, "nbgrader", *arguments, **variables)

    nbgrader(course, "release_assignment", "titration")
    nbgrader(student, "fetch_assignment", "titration")
    (fetched,) = (student / "titration").iterdir()
    assert "Success" not in nbgrader(student, "validate", fetched)
    fetched.write_bytes((course / "class/perfect/titration.ipynb").read_bytes())
    assert "Success" in nbgrader(student, "validate", fetched)
    nbgrader(student, "submit", "titration")
    nbgrader(course, "collect", "titration")
    succeed(course, "course", "grade", "submitted", "--out", "results")
    assert list(scores(course / "results/grades.csv").values()) == [3.5]
    assert stat.S_IMODE(course.stat().st_mode) == 0o700 and not (course / "chem").exists()
