"""The tests of the tests: each check accepts right answers and rejects realistic wrong ones."""

import numpy as np
import pytest

from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.questions import Calculation, Choice
from course.questions.base import Student
from course.release.solved import solved_notebook
from helpers.selfcheck.asking import ask
from helpers.selfcheck.syntax import needed_by, statements_of
from helpers.selfcheck.values import from_json

ROOT = find_root()
NAMES = assignment_names(ROOT)


@pytest.fixture(scope="module", params=NAMES)
def assignment(request):
    return load_assignment(ROOT, request.param)


@pytest.fixture(scope="module")
def cells(assignment):
    return {c.id: c.source for c in solved_notebook(assignment).cells if c.cell_type == "code"}


@pytest.fixture(scope="module")
def given(cells):
    namespace = {}
    for cell_id, source in cells.items():
        if cell_id.startswith(("setup", "given-")):
            exec(source, namespace)
    return namespace


@pytest.fixture
def run(assignment, cells, given):
    """Run one answer cell after the given cells alone, so that no answer leans on another."""

    def namespace_after(source, student):
        namespace = {**given, "STUDENT_ID": student.id, "_ih": [source]}
        exec(cells["setup"], namespace)
        exec(source, namespace)
        return namespace

    return namespace_after


def verdict_of(question, test, namespace, student):
    needed = needed_by(question.name, statements_of(namespace["_ih"]))
    return test.judge(ask(namespace, **from_json(test.request)), needed, student)


@pytest.mark.parametrize("seed", [1, 2])
def test_hidden_tests_tell_right_from_each_mistake(assignment, cells, run, seed):
    student = Student(assignment.name, f"made-up-{seed}")
    for question in assignment.automatic:
        test = question.hidden_test(np.random.default_rng(seed))
        for source in (cells[f"answer-{question.name}"], question.other_right_answer(student)):
            verdict = verdict_of(question, test, run(source, student), student)
            assert verdict.outcome == "right", (question.name, source, verdict)
        assert len(set(question.hints.values())) == len(question.hints) >= 2, question.name
        for mistake, hint in question.hints.items():
            namespace = run(question.mistaken_answer(mistake, student), student)
            verdict = verdict_of(question, test, namespace, student)
            assert (verdict.outcome, verdict.mistake, verdict.hint) == ("wrong", mistake, hint)


def test_blanks_and_constants_earn_nothing(assignment, run):
    student = Student(assignment.name, "made-up")
    for question in assignment.automatic:
        test = question.hidden_test(np.random.default_rng(3))
        assert verdict_of(question, test, run("", student), student).outcome == "not attempted"
        for constant in ("0", "0.5", "True", "False", "None", "[]", "'x1'", "float('nan')"):
            for source in (constant, f"lambda *inputs: {constant}"):
                namespace = run(f"{question.name} = {source}", student)
                verdict = verdict_of(question, test, namespace, student)
                assert verdict.outcome != "right", (question.name, source)


def test_self_check_gives_each_mistake_its_hint(assignment, cells, run, capsys):
    student = Student(assignment.name, "made-up")

    def said(question, source):
        run(source, student)["check"](question.name)
        return "".join(capsys.readouterr().out.split())

    for question in assignment.automatic:
        when_right = said(question, cells[f"answer-{question.name}"])
        assert "Takecare" not in when_right
        if isinstance(question, Choice):
            assert "Formaccepted" in when_right
            continue
        assert "Rightsofar" in when_right or "Practice:right" in when_right, question.name
        for mistake, hint in question.hints.items():
            when_wrong = said(question, question.mistaken_answer(mistake, student))
            assert "".join(hint.split()) in when_wrong, (question.name, mistake)


def test_personal_numbers_differ_and_never_hide_a_mistake(assignment):
    for question in assignment.automatic:
        if not isinstance(question, Calculation):
            continue
        hidden = question.hidden_test(np.random.default_rng(0))
        practice = question.test(question.practice).expected
        answers = set()
        for number in range(300):
            student = Student(assignment.name, f"made-up-{number}")
            numbers = question.numbers_of(student)
            assert numbers != question.practice
            test = question.test(numbers)
            answers.add(str(test.expected))
            for mistake, outputs in test.mistaken.items():
                verdict = hidden.judge({"status": "answered", "outputs": outputs}, [], student)
                assert (verdict.outcome, verdict.mistake) == ("wrong", mistake), numbers
        assert len(answers - {str(practice)}) >= 30, question.name
