import pytest

from course.assignment import load_assignment
from course.demo_class import made_up_class, size_for_every_mistake, write_class
from course.errors import CourseError
from course.home import assignment_names, find_root


@pytest.mark.parametrize("name", assignment_names(find_root()))
def test_perfect_has_all_blank_has_none_and_each_mistake_gets_its_hint(root, graded, name):
    assignment = load_assignment(root, name)
    hinted = set()
    for student in made_up_class(assignment, size_for_every_mistake(assignment)):
        result, _ = graded(student.notebook.encode(), 20, name)
        assert (result.status, result.notes) == ("graded", []), student.name
        for question in (question for question in result.questions if not question.written):
            if student.name == "blank":
                assert question.outcome == "not attempted"
            elif mistake := student.mistakes.get(question.name):
                hint = assignment.questions[question.name].hints[mistake]
                assert (question.score, question.hint) == (0, hint)
                hinted.add((question.name, mistake))
            else:
                assert question.score == question.points, (student.name, question)
    assert hinted == {(q.name, mistake) for q in assignment.automatic for mistake in q.hints}


def test_no_two_students_are_alike(root):
    students = list(made_up_class(load_assignment(root, "ice-by-hand"), 100))
    assert len({student.notebook for student in students}) == 100
    assert all(student.mistakes for student in students[2:])


def test_real_work_is_never_overwritten(root, tmp_path):
    real = tmp_path / "perfect" / "ice-by-hand.ipynb"
    real.parent.mkdir()
    real.write_text("{}")
    with pytest.raises(CourseError, match="not a made-up notebook"):
        write_class(load_assignment(root, "ice-by-hand"), 3, tmp_path)
    assert real.read_text() == "{}"
