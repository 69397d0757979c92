"""The pack, `exercises/` and the built site hold no solution, hidden test or secret."""

import ast
import html
import io
import json
import re
import zipfile

import pytest

from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.questions import Choice
from course.release.pack import write_pack
from course.release.solved import solved_notebook

ROOT = find_root()
ASSIGNMENTS = [load_assignment(ROOT, name) for name in assignment_names(ROOT)]
SHORTEST_TELLING = 60  # letters; less than this is an idiom that anyone would write


def squeezed(text):
    """Text without what reformatting changes: spaces, quotes and brackets."""
    return re.sub(r"""[\s"'()]""", "", text)


def secrets_of(assignment):
    """Each secret as its lines: model answers, oracles, mistakes, and the keys to choices."""
    for cell in solved_notebook(assignment).cells:
        if cell.id.startswith("answer-") and cell.cell_type == "markdown":
            yield from ((cell.id, [sentence]) for sentence in cell.source.split(". "))
        elif region := re.search(r"(?s)BEGIN SOLUTION(.*)### END SOLUTION", cell.source):
            yield cell.id, [line.split("#")[0] for line in region[1].splitlines()]
    source = assignment.paths.questions.read_text(encoding="utf-8")
    for node in ast.parse(source).body:
        decorators = map(ast.unparse, getattr(node, "decorator_list", []))
        if any(re.match(r"\w+\.(oracle|also_right|mistake)", text) for text in decorators):
            yield node.name, "\n".join(map(ast.unparse, node.body)).splitlines()
    for question in assignment.automatic:
        if isinstance(question, Choice):
            yield from ((question.name, [option.reason]) for option in question.options)


def leaks(files):
    """A secret has leaked if one file holds all its lines."""
    texts = {name: squeezed(readable(name, data)) for name, data in files.items()}
    return {
        (assignment.name, secret, name)
        for assignment in ASSIGNMENTS
        for secret, lines in secrets_of(assignment)
        if len("".join(wanted := [squeezed(line) for line in lines])) >= SHORTEST_TELLING
        for name, text in texts.items()
        if all(line in text for line in wanted)
    }


def readable(name, data):
    def strings(value):
        if isinstance(value, dict | list):
            return "".join(map(strings, value.values() if isinstance(value, dict) else value))
        return value if isinstance(value, str) and not value.startswith("iVBOR") else ""

    if name.endswith((".ipynb", ".json")):
        return strings(json.loads(data))
    if name.endswith(".html"):
        return html.unescape(re.sub(r"<[^>]*>", "", data.decode()))
    return data.decode() if name.endswith((".py", ".md", ".txt", ".csv", "index.js")) else ""


def unpacked(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory, built_site):
    pack = tmp_path_factory.mktemp("pack") / "pack.zip"
    write_pack(ROOT, pack, built_site)
    files = unpacked(pack)
    (wheel,) = (name for name in files if name.endswith(".whl"))
    files |= unpacked(io.BytesIO(files[wheel]))
    exercises = (path for path in (ROOT / "exercises").rglob("*") if path.is_file())
    return files | {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in exercises}


def test_the_search_finds_the_solutions_where_they_are():
    for assignment in ASSIGNMENTS:
        solved = {"solved.ipynb": json.dumps(solved_notebook(assignment))}
        tests = {"questions.py": assignment.paths.questions.read_bytes()}
        for files in (solved, tests):
            assert sum(found[0] == assignment.name for found in leaks(files)) >= 3


def test_no_solution_is_handed_out(handed_out):
    assert {"book/index.html", "helpers/selfcheck/released/ice-by-hand.json"} <= set(handed_out)
    assert not leaks(handed_out)


def test_no_hidden_test_or_secret_is_handed_out(handed_out):
    private = r"questions\.py|secret\.key|gradebook|(^|/)(solutions|course|tests)/"
    assert not [name for name in handed_out if re.search(private, name)]
    for name, data in handed_out.items():
        assert not re.search(rb"(BEGIN|END) (SOLUTION|HIDDEN)|from course\b", data), name


def test_the_self_check_cannot_tell_a_choice(handed_out):
    for assignment in ASSIGNMENTS:
        public = json.loads(handed_out[f"helpers/selfcheck/released/{assignment.name}.json"])
        for question in assignment.automatic:
            if isinstance(question, Choice):
                assert set(public[question.name]) == {"kind", "letters", "several"}
