"""The downloadable script runs alone, gives the reference figures and is chapter 3's code."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import matplotlib.image
import pytest

CHAPTERS = Path(__file__).parents[2] / "chapters"
SCRIPT = CHAPTERS / "local_explanation_demo.py"
CHAPTER = CHAPTERS / "03-worked-example.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("download")


@pytest.fixture(scope="module")
def run(folder):
    shutil.copy(SCRIPT, folder)
    return subprocess.run(
        [sys.executable, "-I", SCRIPT.name],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        text=True,
        check=False,
    )


def printed(run, label):
    match = re.search(rf"^{re.escape(label)}: ([-+]?\d+\.\d+)", run.stdout, re.MULTILINE)
    assert match, f"The script printed no line for {label!r}:\n{run.stdout}{run.stderr}"
    return float(match[1])


def statements(code):
    return [ast.unparse(statement) for statement in ast.parse(code).body]


def test_it_runs_without_an_error_or_a_warning(run):
    assert run.returncode == 0, run.stderr
    assert "Warning" not in run.stderr


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Coefficient of x1", 1.2804),
        ("Coefficient of x2", 1.5629),
        ("Intercept", -0.9110),
        ("Test ROC AUC", 0.9012),
        ("Importance of x1", 0.1036),
        ("Importance of x2", 0.1879),
    ],
)
def test_it_prints_the_reference_figures(run, label, expected):
    assert printed(run, label) == pytest.approx(expected, abs=1.5e-4)


def test_its_contributions_rebuild_the_prediction(run):
    terms = ["Intercept", "Contribution of x1", "Contribution of x2"]
    total = sum(printed(run, term) for term in terms)
    assert total == pytest.approx(printed(run, "Rebuilt log odds"), abs=2e-4)
    assert printed(run, "Rebuilt probability") == printed(run, "Model's probability")


@pytest.mark.usefixtures("run")
def test_it_saves_the_figure_and_nothing_else(folder):
    assert {path.name for path in folder.iterdir()} == {SCRIPT.name, "local_pdp_ice.png"}
    red, _, blue, _ = matplotlib.image.imread(folder / "local_pdp_ice.png").transpose(2, 0, 1)
    middle = red.shape[1] // 2
    assert (blue - red > 0.1)[:, :middle].mean() > 0.05, "no blue ICE curves on the left"
    assert (red - blue > 0.1)[:, middle:].mean() > 0.05, "no orange ICE curves on the right"


def test_it_imports_nothing_from_the_course():
    # The course is installed where the tests run, so a successful run cannot show this.
    modules = []
    for node in ast.walk(ast.parse(SCRIPT.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules.append(node.module)
    packages = {module.split(".")[0] for module in modules}
    assert packages == {"matplotlib", "numpy", "pandas", "scipy", "sklearn"}


def test_the_chapter_shows_the_same_code_as_the_script():
    cells = jupytext.read(CHAPTER).cells
    shown = [cell.source for cell in cells if "demo-script" in cell.metadata.get("tags", [])]
    # The page shows the figure, where the script saves it and says so.
    in_chapter = [line for line in statements("\n".join(shown)) if line != "plt.show()"]
    _docstring, *in_script = statements(SCRIPT.read_text(encoding="utf-8"))
    assert in_chapter == [line for line in in_script if "local_pdp_ice.png" not in line]


def test_the_chapter_offers_the_script_for_download():
    targets = re.findall(r"\{download\}`[^`<]*<([^>]+)>`", CHAPTER.read_text(encoding="utf-8"))
    assert set(targets) == {SCRIPT.name}
