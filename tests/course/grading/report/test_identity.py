from course.grading.report.identity import apply_roster, flag_shared_ids
from course.grading.report.marks import Row
from course.grading.results import Author, Enrolled

ROSTER = [
    Enrolled("Anna Kis", ["1"], []),
    Enrolled("Anna Kis", ["2"], []),
    Enrolled("Őrs Kovács", ["3"], []),
]


def row(label, typed=""):
    return Row(Author(label), "hw", student_ids=[typed])


def test_namesakes_are_told_apart_by_id():
    rows = [row("Anna Kis", "002"), row("kovácsőrs")]
    (absent,) = apply_roster(rows, ROSTER)
    assert (absent.author.label, absent.score) == ("1", None)
    assert [(r.name, r.flags) for r in rows] == [("Anna Kis", []), ("Őrs Kovács", [])]


def test_a_namesake_without_an_id_is_not_guessed():
    rows = [row("Anna Kis")]
    assert len(apply_roster(rows, ROSTER)) == 3
    assert "roster" in rows[0].flags[0]


def test_typing_a_classmates_id_does_not_take_their_place():
    rows = [row("Kovács Őrs", "1")]
    assert [absent.author.label for absent in apply_roster(rows, ROSTER)] == ["1", "2"]
    assert rows[0].flags == ["The typed id '1' is not the roster's '3'."]


def test_only_a_typed_id_counts_as_shared():
    rows = [row("a", "x"), row("b", "x"), row("c"), row("d")]
    flag_shared_ids(rows)
    assert [len(r.flags) for r in rows] == [1, 1, 0, 0]
