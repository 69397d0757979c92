"""A student is one person all term, and no mark goes to another. All the names are made up."""

import random
import zipfile

import pytest

from course.cli import main
from course.errors import CourseError
from course.grading.identity.authors import Arrival
from course.grading.identity.lms_names import Origin
from course.grading.identity.matching import identify
from course.grading.identity.students import Students
from course.grading.intake.recognise import id_in
from course.grading.notebook import read_cells

ICE, NEXT = "ice-by-hand", "linear-models"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/work.ipynb"


def worksheet(*people):
    return "Identifier,Full name\n" + "".join(f"Participant {n},{name}\n" for name, n in people)


@pytest.fixture
def ice(notebook):
    """ice("a1") earns 12, and ice("a1", 11) a point less."""

    def make(student_id, points=12):
        work = notebook().signed(student_id)
        return work if points == 12 else work.set("answer-fanning_curves", "fanning_curves = 'a'")

    return make


@pytest.fixture
def later(notebook):
    """A right answer to another assignment, which earns 14."""
    return lambda student_id: notebook(assignment=NEXT).signed(student_id)


def test_one_moodle_number_in_two_downloads_is_two_students(term, ice):
    term.hand_in({moodle("Anna Kis", 11): ice("A111")})
    rows = term.hand_in({moodle("Bela Nagy", 11): ice("B222", 11)})
    assert {label: row["score"] for label, row in rows.items()} == {
        "Anna Kis (11)": "12",
        "Bela Nagy (11)": "11",
    }
    assert all("Kept apart" in row["note"] for row in rows.values())
    assert term.exported() == {} and "another student has the number 11" in term.said
    term.hand_in({moodle("Anna Kis", 11): ice("A111")}, roster=worksheet(("Bela Nagy", 11)))
    assert term.exported() == {11: 11}


@pytest.mark.parametrize("typed", ["a1", ""])
def test_a_new_number_each_week_is_one_student(term, ice, later, typed):
    term.hand_in({moodle("Anna Kis", 101): ice(typed)})
    term.hand_in({moodle("Anna Kis", 301): later(typed)})
    assert term.marks() == {("Anna Kis (101)", ICE): "12", ("Anna Kis (101)", NEXT): "14"}
    assert (term.exported(ICE), term.exported(NEXT)) == ({101: 12}, {301: 14})
    assert len(list(term.out.glob("feedback/*"))) == 1


def test_namesakes_who_swap_numbers_keep_their_own_work(term, ice, later):
    term.hand_in({moodle("Anna Kis", 1): ice("a1"), moodle("Anna Kis", 2): ice("a2", 11)})
    term.hand_in({moodle("Anna Kis", 2): later("a1"), moodle("Anna Kis", 1): later("a2")})
    rows = term.table("grades.csv")
    assert {(r["student"], r["student_id"], r["note"]) for r in rows} == {
        ("Anna Kis (1)", "a1", ""),
        ("Anna Kis (2)", "a2", ""),
    }


def test_two_downloads_unpacked_into_one_folder(term, ice, later):
    files = {moodle("Anna Kis", 1): ice("a"), moodle("Bela Nagy", 2): ice("b", 11)}
    term.hand_in(files | {moodle("Anna Kis", 31): later("a")})
    assert {label for label, _ in term.marks()} == {"Anna Kis (1)", "Bela Nagy (2)"}
    assert (term.exported(ICE), term.exported(NEXT)) == ({1: 12, 2: 11}, {31: 14})


@pytest.mark.parametrize("classmates", [0, 1, 2])
@pytest.mark.parametrize("points", [11, 12], ids=["same file", "improved"])
def test_last_weeks_notebook_in_this_weeks_download(term, ice, later, classmates, points):
    term.hand_in({moodle("Anna Kis", 101): ice("a1", 11)})
    others = {moodle(f"Other {k}", 200 + k): later(f"o{k}") for k in range(classmates)}
    for _ in range(2):
        term.hand_in(others | {moodle("Anna Kis", 223): ice("a1", points)})
        (row,) = (row for row in term.table("grades.csv") if "Anna" in row["student"])
        assert (row["score"], term.exported(ICE)) == ("11", {101: 11})
        assert "another assignment" in row["note"]


def test_a_stray_notebook_counts_if_there_is_no_other_but_its_number_does_not(term, ice, later):
    term.hand_in({moodle("Bela Nagy", 102): ice("b")})
    this_week = {moodle("Bela Nagy", 222): later("b"), moodle("Cili Tot", 221): later("c")}
    rows = term.hand_in(this_week | {moodle("Anna Kis", 223): ice("a1")})
    assert rows["Anna Kis (223)"]["score"] == "12" and term.exported(ICE) == {102: 12}
    assert "Not in the export of ice-by-hand" in term.said
    term.hand_in({"mail.ipynb": later("a1")}, student="Anna Kis (223)")
    assert term.exported(NEXT)[223] == 14


def test_two_sections_with_one_folder_name(term, ice, later):
    for work in (ice("a1"), ice("a2", 11), later("a2"), later("a1")):
        term.hand_in({"anna/work.ipynb": work})
    rows = term.table("grades.csv")
    assert {(r["student"], r["student_id"], r["feedback"].split("/")[1]) for r in rows} == {
        ("anna", "a1", "anna"),
        ("anna - a2", "a2", "anna - a2"),
    }
    assert len(rows) == 4 and all("Kept apart" in row["note"] for row in rows)


@pytest.mark.parametrize(
    ("name", "typed"), [("nagyanna", "a1"), ("kisanna", "a2"), ("nagyanna", "a2"), ("nagyanna", "")]
)
def test_a_canvas_user_outlasts_a_new_surname_or_a_corrected_id(term, ice, name, typed):
    term.hand_in({"kisanna_11_900_a.ipynb": ice("a1", 11)})
    rows = term.hand_in({f"{name}_11_950_a.ipynb": ice(typed)})
    assert list(rows) == ["kisanna (11)"] and term.exported(lms="canvas") == {11: 12}


def test_a_copied_id_does_not_take_a_classmates_place(term, ice, later):
    term.hand_in({moodle("Anna Kis", 1): ice("a1")})
    term.hand_in({moodle("Bela Nagy", 32): later("a1")})
    assert set(term.marks()) == {("Anna Kis (1)", ICE), ("Bela Nagy (32)", NEXT)}
    assert all("Kept apart" in row["note"] for row in term.table("grades.csv"))


def test_blind_marking_follows_the_typed_id(term, ice, later):
    term.hand_in({moodle("Participant", 1): ice("a"), moodle("Participant", 2): ice("b")})
    term.hand_in({moodle("Anna Kis", 32): later("a"), moodle("Participant", 31): later("b")})
    assert {(row["student"], row["student_id"]) for row in term.table("grades.csv")} == {
        ("Participant (1)", "a"),
        ("Participant (2)", "b"),
    }


def test_a_revealed_name_takes_back_work_that_a_copied_id_gave_away(term, ice, later):
    term.hand_in({moodle("Anna Kis", 11): ice("a")})
    term.hand_in({moodle("Participant", 22): later("a")})
    term.enter("Participant (22)", "common_scale", manual_score=0, assignment=NEXT)
    for name in ("Bela Nagy", "Participant"):
        term.hand_in({moodle(name, 22): later("a")})
        assert term.marks() == {("Anna Kis (11)", ICE): "12", ("Bela Nagy (22)", NEXT): "13"}
    assert [(r["name"], "Kept apart" in r["note"]) for r in term.table("grades.csv")] == [
        ("Anna Kis", True),
        ("Bela Nagy", True),
    ]


def test_the_owner_of_a_copied_id_is_found_in_the_revealing_download(term, ice, later):
    term.hand_in({moodle("Anna Kis", 11): ice("a")})
    term.hand_in({moodle("Participant", 22): later("a")})
    term.hand_in({moodle("Bela Nagy", 22): later("a"), moodle("Anna Kis", 21): later("a")})
    assert {label for label, _ in term.marks()} == {"Anna Kis (11)", "Bela Nagy (22)"}
    assert term.exported(NEXT) == {21: 14, 22: 14}


def test_canvas_reveals_an_anonymous_upload(term, ice):
    term.hand_in({"anon_aB3xY_900_a.ipynb": ice("")})
    (row,) = term.hand_in({"kisanna_11_900_a.ipynb": ice("")}).values()
    assert (row["name"], term.exported(lms="canvas")) == ("kisanna", {11: 12})


def test_a_namesake_of_another_section_is_not_overwritten(term, ice, later):
    term.hand_in({moodle("Anna Kis", 1): ice("a")})
    blank = later("").set("answer-common_scale", "")
    section_b = {moodle("Anna Kis", 61): blank, moodle("Cili Tot", 62): later("c")}
    section_a = {moodle("Anna Kis", 21): later("a"), moodle("Bela Nagy", 22): later("b")}
    for download in (section_b, section_a, section_b):
        rows = term.hand_in(download)
    assert term.exported(NEXT) == {61: 13, 62: 14, 21: 14, 22: 14}
    assert "Kept apart" in rows["Anna Kis (21)"]["note"]


def test_a_whole_download_under_new_numbers_is_followed_and_flagged(term, ice):
    term.hand_in({moodle("Anna Kis", 1): ice("a", 11), moodle("Bela Nagy", 2): ice("b")})
    rows = term.hand_in({moodle("Anna Kis", 51): ice("a"), moodle("Bela Nagy", 52): ice("b")})
    assert term.exported() == {51: 12, 52: 12}
    assert [row["note"] for row in rows.values()] == [
        f"The LMS's number changed from {n} to {n + 50}." for n in (1, 2)
    ]


@pytest.mark.parametrize("beside", ["notebook", "PDF"])
def test_a_stray_in_a_small_late_download(term, ice, later, beside):
    people = {"Anna Kis": 1, "Bela Nagy": 2, "Cili Tot": 3}
    term.hand_in({moodle(name, 100 + k): ice(f"s{k}", 11) for name, k in people.items()})
    term.hand_in({moodle("Cili Tot", 203): later("s3")})
    other = later("s2") if beside == "notebook" else b"%PDF"
    term.hand_in({moodle("Anna Kis", 201): ice("s1"), moodle("Bela Nagy", 202): other})
    assert term.exported(ICE) == {101: 11, 102: 11, 103: 11}
    assert len({label for label, _ in term.marks()}) == 3


@pytest.mark.parametrize("week", [1, 2])
def test_either_weeks_worksheet_keeps_a_lone_strays_number_out(term, ice, later, week):
    people = [("Anna Kis", 1), ("Bela Nagy", 2), ("Cili Tot", 3)]
    roster = worksheet(*((name, 100 * week + k) for name, k in people))
    for number, work in ((1, ice), (2, later)):
        files = {moodle(name, 100 * number + k): work(f"s{k}") for name, k in people[1:]}
        term.hand_in(files, roster=roster if number == week else None)
    term.hand_in({moodle("Anna Kis", 201): ice("s1")})
    assert term.exported(ICE) == {102: 12, 103: 12} and "worksheet" in term.said


@pytest.mark.parametrize("roster", [None, worksheet(("Anna Kis", 11), ("Anna Kis", 12))])
def test_a_bare_name_does_not_overwrite_a_namesake(term, ice, roster):
    term.hand_in({moodle("Anna Kis", 11): ice("a1")}, roster=roster)
    with pytest.raises(CourseError, match="any of" if roster else "another id"):
        term.hand_in({"mail.ipynb": ice("a2", 11)}, student="Anna Kis")
    assert term.exported() == {11: 12}


def test_a_weeks_first_notebook_by_email_says_why_it_has_no_export(term, ice, later):
    term.hand_in({moodle("Anna Kis", 11): ice("a")})
    term.hand_in({"mail.ipynb": later("a")}, student="Anna Kis")
    assert f"Not in the export of {NEXT}" in term.said


@pytest.mark.parametrize(
    ("file", "student"),
    [("mail.ipynb", "Bela Nagy (12)"), ("mail.ipynb", "Nagy Bela"), ("Bela Nagy.ipynb", None)],
)
def test_an_emailed_notebook_reaches_the_export(term, ice, file, student):
    roster = worksheet(("Anna Kis", 11), ("Bela Nagy", 12))
    term.hand_in({moodle("Anna Kis", 11): ice("a")}, roster=roster)
    assert len(term.hand_in({file: ice("b", 11)}, student=student)) == 2
    assert term.exported() == {11: 12, 12: 11}
    with zipfile.ZipFile(term.out / f"exports/{ICE}-moodle-feedback.zip") as feedback:
        assert [name.split("_")[1] for name in feedback.namelist()] == ["11", "12"]


def test_last_weeks_worksheet_gives_no_number_for_this_week(term, ice, later):
    roster = worksheet(("Anna Kis", 11), ("Bela Nagy", 12))
    term.hand_in({moodle("Anna Kis", 11): ice("a")}, roster=roster)
    term.hand_in({moodle("Anna Kis", 31): later("a")}, roster=roster)
    term.hand_in({"mail.ipynb": later("b")}, student="Bela Nagy")
    assert term.exported(NEXT) == {31: 14}
    assert "number for this student is not known: Bela Nagy" in term.said


def test_a_canvas_group_whose_name_ends_in_a_number(term, ice):
    term.hand_in({"team_1_13_902_a.ipynb": ice("a")})
    assert term.exported(lms="canvas") == {} and "more than one user number" in term.said


def test_canvas_neighbours_settle_which_number_is_the_users(term, ice):
    names = ["team_1_13_902_a", "kisanna_11_900_a", "bob_12_901_20481_a", "team_2_LATE_14_903_a"]
    term.hand_in({f"{name}.ipynb": ice(name) for name in names})
    assert set(term.exported(lms="canvas")) == {11, 12, 13, 14}


@pytest.mark.parametrize(
    ("folders", "roster"),
    [
        (["Team 1_7", "Red Pandas_8"], None),
        (["Red Pandas_7", "Blue Jays_8", "Default group"], None),
        (["Red Pandas_7", "Blue Jays_8"], worksheet(("Anna Kis", 7), ("Bela Nagy", 31))),
    ],
)
def test_a_moodle_group_download_gets_no_export(term, ice, folders, roster):
    files = {f"{name}_assignsubmission_file/a.ipynb": ice(name) for name in folders}
    rows = term.hand_in(files, roster=roster)
    assert [row["score"] for row in rows.values()].count("12") == len(folders)
    assert not list(term.out.glob("exports/*")) and "group download" in term.said


def test_a_worksheet_clears_a_person_whose_name_sounds_like_a_group(term, ice):
    term.hand_in({moodle("Ann Pair", 7): ice("a")}, roster=worksheet(("Ann Pair", 7)))
    assert term.exported() == {7: 12}


def test_a_german_worksheet(term, ice):
    roster = "ID,Vollständiger Name,Status\nTeilnehmer/in11,Anna Kis,\nTeilnehmer/in12,Jörg 🙂,\n"
    rows = term.hand_in({moodle("Anna Kis", 11): ice("a")}, roster=roster)
    assert {label: row["note"] for label, row in rows.items()} == {
        "Anna Kis (11)": "",
        "Jörg 🙂 (12)": "Handed in nothing.",
    }


ROSTER = "id,name\n1,Anna Kis\n2,Anna Kis\n3,Őrs Kovács\n"


def test_a_roster_tells_namesakes_apart_by_id(term, ice):
    rows = term.hand_in({"Anna Kis.ipynb": ice("002"), "kovácsőrs.ipynb": ice("3")}, roster=ROSTER)
    assert [(label, row["name"], row["note"]) for label, row in rows.items()] == [
        ("Anna Kis", "Anna Kis", ""),
        ("kovácsőrs", "Őrs Kovács", ""),
        ("1", "Anna Kis", "Handed in nothing."),
    ]


def test_a_namesake_without_an_id_is_not_guessed(term, ice):
    rows = term.hand_in({"Anna Kis.ipynb": ice("")}, roster=ROSTER)
    assert len(rows) == 4 and "No row of the roster" in rows["Anna Kis"]["note"]


def test_typing_a_classmates_id_does_not_take_their_row(term, ice):
    rows = term.hand_in({"Kovács Őrs.ipynb": ice("1")}, roster=ROSTER)
    assert list(rows) == ["Kovács Őrs", "1", "2"]
    assert rows["Kovács Őrs"]["note"] == "The typed id '1' is not the roster's '3'."


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ('STUDENT_ID = "o\'neil7"', "o'neil7"),
        ('STUDENT_ID = f"ab12"', "ab12"),
        ('STUDENT_ID: str = "x"', "x"),
        ('STUDENT_ID = (\n    "Ａb#12"\n)  # mine', "ab#12"),
        ("STUDENT_ID = \u201cab12\u201d", "ab12"),
        ("STUDENT_ID = 20481", "20481"),
    ],
)
def test_intake_and_the_notebook_read_one_id(graded, notebook, line, meant):
    work = notebook().set("student-id", line)
    assert [id_in(read_cells(work.bytes()))] == graded(work).result.student_ids == [meant]


def test_an_id_of_thousands_of_digits_stops_nobody(term, notebook):
    work = notebook().set("student-id", "STUDENT_ID = 0x" + "f" * 6000)
    assert term.hand_in({"anna.ipynb": work})["anna"]["score"] == "12"


def test_forget_leaves_no_trace(term, ice, later):
    backup = moodle("Zsofia Unique", 11).replace("/", "/.ipynb_checkpoints/")
    files = {moodle("Zsofia Unique", 11): ice("zq77", 11), moodle("Bela Nagy", 12): ice("b")}
    term.hand_in(
        files | {backup: b"{}"}, roster=worksheet(("Zsofia Unique", 11), ("Bela Nagy", 12))
    )
    term.enter("Zsofia Unique (11)", "flat_pdp", "A private remark.", manual_score=2)
    term.enter("Bela Nagy (12)", "flat_pdp", "Kept.", manual_score=3)
    term.hand_in({moodle("Zsofia Unique", 11): ice("zq77")})
    term.hand_in({moodle("Zsofia Unique", 31): later("zq77")})

    assert main(["forget", str(term.out), "--student", "Zsofia Unique"]) == 1
    assert main(["forget", str(term.out), "--student", "Zsofia Unique (11)"]) == 0
    for path in term.out.rglob("*"):
        held = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
        assert not any(trace in held for trace in (b"Zsofia", b"zq77", b"private remark")), path
    (row,) = term.table("grades.csv")
    assert (row["total"], term.exported(ICE), term.exported(NEXT)) == ("15", {12: 12}, {})
    assert "Kept." in term.page(row)


def test_forget_takes_someone_who_handed_in_nothing_off_the_roster(term, ice):
    term.hand_in({moodle("Anna Kis", 1): ice("a")}, roster=worksheet(("Anna Kis", 1), ("Bela", 2)))
    assert main(["forget", str(term.out), "--student", "Bela (2)"]) == 0
    assert list(term.marks()) == [("Anna Kis (1)", ICE)]


def test_merge_joins_two_who_were_kept_apart(term, ice, later):
    files = [{moodle("Anna Kis", 1): ice("ab12")}, {moodle("Anna Kis", 31): later("ab21")}]
    for download in files:
        term.hand_in(download)
    term.enter("Anna Kis (31)", "common_scale", manual_score=0, assignment=NEXT)
    assert (
        main(["merge", str(term.out), "--student", "Anna Kis (31)", "--into", "Anna Kis (1)"]) == 0
    )
    term.hand_in(files[1])
    assert {(row["student"], row["note"]) for row in term.table("grades.csv")} == {
        ("Anna Kis (1)", "")
    }
    assert term.exported(NEXT) == {31: 13}
    assert len(list(term.out.glob("feedback/*"))) == 1


def test_merge_drops_no_mark(term, ice, capsys):
    term.hand_in({"a.ipynb": ice("a"), "b.ipynb": ice("b")})
    assert main(["merge", str(term.out), "--student", "a", "--into", "b"]) == 1
    assert "would drop a mark" in capsys.readouterr().err and len(term.marks()) == 2


def test_an_ambiguous_student_option_changes_nothing(term, ice):
    term.hand_in({moodle("Anna Kis", 1): ice("a"), moodle("Anna Kis", 2): ice("b")})
    with pytest.raises(CourseError, match="could be any of"):
        term.hand_in({"mail.ipynb": ice("a", 11)}, student="Anna Kis")
    assert term.exported() == {1: 12, 2: 12}


@pytest.mark.parametrize("seed", range(20))
def test_a_made_up_term_never_joins_two_people_nor_splits_one(seed):
    """Few names, numbers that are dealt anew each week, absences, and downloads in parts."""
    rng, students, found = random.Random(seed), Students(), set()
    names = [
        f"{rng.choice(['Anna', 'Bela'])} {rng.choice(['Kis', 'Nagy', 'Tot'])}" for _ in range(15)
    ]
    for week in rng.sample(range(5), 5):
        numbers = rng.sample(range(1, 30), len(names))
        for _ in range(3):
            arrivals = {}
            for who in rng.sample(range(len(names)), rng.randint(1, 12)):
                origin = Origin(
                    f"{names[who]} ({numbers[who]})", names[who], "moodle", str(numbers[who])
                )
                arrivals[Arrival(origin, f"week {week}", str(rng.random()), f"id{who}", True)] = who
            for arrival, author in identify(list(arrivals), students).items():
                found.add((arrivals[arrival], author.student))
                account = author.student.account("moodle", f"week {week}")
                assert account.number == arrival.origin.number
    assert len(found) == len({who for who, _ in found}) == len({student for _, student in found})
