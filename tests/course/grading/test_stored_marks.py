"""A stored mark changes with its submission, or when the instructor has seen what would fall."""

import os
import signal
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from course.assignment import load_assignment
from course.errors import CourseError
from course.grading import pipeline
from course.grading.record.folder import ResultsFolder
from course.grading.report.publish import opened
from course.grading.run import session
from course.grading.run.sandbox import Sandbox
from course.grading.run.warm_up import Preload
from course.home import helpers_folder
from course.release.exercises import release
from course.review import Republisher

NAME = "ice-by-hand"
MOODLE = "Anna Kis_11_assignsubmission_file/a.ipynb"
SOUND, FAULTY = "for x2 in x2_rows) / 3", "for x2 in x2_rows) / 4"
SLOW = """
import time
def pdp_curve(predict, X, feature, grid):
    end = time.process_time() + 0.3
    while time.process_time() < end: pass
    return ice_curves(predict, X, feature, grid).mean(axis=0)
"""
ADDED = """
added = Choice(name="added", title="Added", points=1, hint="No.",
               options=[Option("Yes", "It is."), Option("No", "It is.", mistake="no")])
"""


def edit(term, file, old, new):
    path = term.root / "solutions" / NAME / file
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new) if old else text + new, encoding="utf-8")


def scores(rows):
    return {label: row["score"] for label, row in rows.items()}


@pytest.fixture
def two_answers(notebook):
    """Anna is right. Bob agrees with the faulty key."""
    faulty = notebook().signed("bob").add("pdp_point *= 3 / 4", after="answer-pdp_point")
    return {"anna.ipynb": notebook(), "bob.ipynb": faulty}


def test_a_regrade_that_lowers_nobody_is_applied_and_listed(term, notebook):
    term.own_copy(NAME)
    edit(term, "questions.py", SOUND, FAULTY)
    term.hand_in({"anna.ipynb": notebook(), "bob.ipynb": notebook("blank")})
    edit(term, "questions.py", FAULTY, SOUND)
    assert scores(term.hand_in({"bob.ipynb": notebook("blank")})) == {"anna": "12", "bob": "0"}
    assert "anna, ice-by-hand (regrade): pdp_point from 0 of 2 to 2 of 2" in term.said
    (logged,) = term.table("changes.csv")
    assert (logged["student"], logged["before"], logged["after"]) == ("anna", "0", "2")


def test_one_falling_mark_holds_the_whole_assignment_until_asked(term, two_answers, worse):
    term.own_copy(NAME)
    edit(term, "questions.py", SOUND, FAULTY)
    assert scores(term.hand_in(two_answers)) == {"anna": "10", "bob": "12"}
    stored = {path: path.read_bytes() for path in term.out.glob("[af]*/**/*.*")}
    edit(term, "questions.py", FAULTY, SOUND)
    for runs in (2, 0):  # the second run lists the same without running anything
        assert scores(term.hand_in(two_answers)) == {"anna": "10", "bob": "12"}
        assert "bob, ice-by-hand (regrade): pdp_point from 2 of 2 to 0 of 2" in term.said
        assert "--regrade" in term.said and term.run.regraded == runs
    assert all(path.read_bytes() == content for path, content in stored.items())
    assert "A regrade is waiting" in (term.out / "report.html").read_text(encoding="utf-8")

    assert scores(term.hand_in({"cili.ipynb": worse.signed("c")}))["cili"] == "11"
    rows = term.hand_in(two_answers, regrade=True)
    assert scores(rows) == {"anna": "12", "bob": "10", "cili": "11"}
    assert "--regrade" not in term.said and len(term.table("changes.csv")) == 2


def test_a_change_that_is_taken_back_leaves_nothing_waiting(term, two_answers):
    term.own_copy(NAME)
    before = term.hand_in(two_answers)
    for old, new in ((SOUND, FAULTY), (FAULTY, SOUND)):
        edit(term, "questions.py", old, new)
        assert term.hand_in(two_answers, regrade=old == FAULTY) == before
    assert not term.run.changes


def test_a_mark_set_by_hand_does_not_hold_a_regrade(term, two_answers):
    term.own_copy(NAME)
    edit(term, "questions.py", SOUND, FAULTY)
    term.hand_in(two_answers)
    term.enter("bob", "pdp_point", manual_score=2)
    edit(term, "questions.py", FAULTY, SOUND)
    assert scores(term.hand_in(two_answers)) == {"anna": "12", "bob": "12"}


def test_a_time_limit_stays_with_its_assignment(term, notebook, monkeypatch):
    monkeypatch.setattr(pipeline.limits, "SECONDS", 0.3)
    files = {"anna.ipynb": notebook().set("answer-pdp_curve", SLOW)}
    assert scores(term.hand_in(files)) == {"anna": "10"}
    assert scores(term.hand_in(files, seconds=60)) == {"anna": "12"}
    term.hand_in({"anna.ipynb": notebook("blank", "linear-models").signed("perfect")})
    assert term.marks()["anna", NAME] == "12" and term.run.regraded == 0
    term.hand_in(files, seconds=0.3)
    assert term.marks()["anna", NAME] == "12" and "--regrade" in term.said


@pytest.mark.parametrize("when", ["graded before", "handed in late", "without metadata"])
def test_a_question_added_later_does_not_count(term, notebook, when):
    term.own_copy(NAME)
    work = notebook()
    if when == "graded before":
        term.hand_in({"anna.ipynb": work})
    if when == "without metadata":
        work["cells"] = [
            {"cell_type": c["cell_type"], "source": c["source"]} for c in work["cells"]
        ]
    edit(term, "questions.py", "", ADDED)
    edit(term, f"{NAME}.md", "", '\n+++ {"prompt": "added"}\n\nIs it?\n')
    edit(term, f"{NAME}.md", "Reply in three to five", "Answer in three to five")
    release(assignment := load_assignment(term.root, NAME))
    rows = term.hand_in({"anna.ipynb": work, "bob.ipynb": assignment.paths.exercise.read_bytes()})
    anna = rows["anna"]
    assert (anna["score"], anna["max_score"], rows["bob"]["max_score"]) == ("12", "12", "13")
    assert "not counted: added" in anna["note"] and "deleted" not in anna["note"]
    assert "three to five" not in term.page(anna) and "--regrade" not in term.said


def test_deleting_a_question_does_not_excuse_it(graded, notebook):
    work = notebook()
    work["cells"] = [cell for cell in work["cells"] if not cell["id"].endswith("fanning_curves")]
    assert [q.outcome for q in graded(work).result.questions][5] == "not attempted"


class Suspends:
    """Holds up the process that is asked for one answer, as a paused machine would."""

    def __init__(self, real, times):
        self.real, self.times = real, times

    def start(self):
        started = self.real.start()
        request = started.request

        def held_up(message, seconds):
            if self.times and '"name":"pdp_curve"' in message:
                self.times -= 1
                started._process.suspend()
            return request(message, seconds)

        started.request = held_up
        return started

    def close(self):
        pass


def test_one_stop_by_the_clock_is_tried_again_at_once(graded, processes, notebook):
    result = graded(notebook(), 0.5, launcher=Suspends(processes, 1)).result
    assert (result.automatic_score, result.provisional, result.flags) == (12, False, [])


def test_a_lasting_one_is_tried_again_at_the_next_run(term, processes, notebook, monkeypatch):
    slow_machine = Suspends(processes, 2)
    monkeypatch.setattr(pipeline, "launcher", lambda *_: slow_machine)
    row = term.hand_in({MOODLE: notebook()}, seconds=0.5)["Anna Kis (11)"]
    assert row["score"] == "10" and "tries again" in row["note"]
    row = term.hand_in({MOODLE: notebook()})["Anna Kis (11)"]
    assert (row["score"], row["note"]) == ("12", "")


def test_time_for_which_the_grader_was_suspended_is_not_counted(processes, monkeypatch):
    jumps = iter([0, 0, 30])
    clock = SimpleNamespace(offset=0, real=session.time.monotonic)

    def monotonic():
        clock.offset += next(jumps, 0)
        return clock.real() + clock.offset

    with closing(processes.start()) as started:
        started.request("start", 120)
        monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=monotonic))
        assert "error" not in started.request("run __import__('time').sleep(0.5)", 20)
    assert clock.offset == 30


def test_a_sandbox_that_cannot_read_helpers_stops_the_run(
    term, notebook, monkeypatch, needs_sandbox
):
    monkeypatch.setattr(
        pipeline, "launcher", lambda *_: Sandbox(term.root, [helpers_folder()], Preload([], []))
    )
    with pytest.raises(CourseError, match="the sandbox cannot read .*helpers"):
        term.hand_in({MOODLE: notebook()})
    with opened(term.out):
        pass
    assert [(row["status"], row["score"]) for row in term.table("grades.csv")] == [("waiting", "")]


def test_many_workers_parse_in_one_thread(term, notebook, monkeypatch):
    import ast

    threads, parse = set(), ast.parse
    monkeypatch.setattr(
        ast, "parse", lambda *a, **k: threads.add(threading.get_ident()) or parse(*a, **k)
    )
    files = {f"s{k}.ipynb": notebook().signed(f"s{k}") for k in range(12)}
    assert set(scores(term.hand_in(files, workers=8)).values()) == {"12"}
    assert threads == {threading.get_ident()}


def test_a_resubmission_whose_run_was_killed_is_shown_as_waiting(
    term, notebook, worse, monkeypatch
):
    term.hand_in({MOODLE: worse})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "launcher", lambda *_: os.kill(os.getpid(), signal.SIGINT))
        term.hand_in({MOODLE: notebook()})
    Republisher(ResultsFolder(term.out)).catch_up()
    (row,) = term.table("grades.csv")
    assert (row["status"], row["score"], term.exported()) == ("waiting", "", {})
    assert "Waiting" in term.page(row)
    term.hand_in({MOODLE: notebook()})
    assert "fanning_curves from 0 of 1 to 1 of 1" in term.said and term.exported() == {11: 12}


def test_a_mark_outlives_its_file(term, notebook):
    term.hand_in({"anna.ipynb": notebook()})
    (kept,) = term.out.glob("received/anna/*/*")
    kept.unlink()
    row = term.hand_in({"bob.ipynb": notebook("blank")}, seconds=19, regrade=True)["anna"]
    assert row["score"] == "12" and kept.name in row["note"] and kept.name in term.said
    assert term.hand_in({"anna.ipynb": notebook()})["anna"]["note"] == ""


@pytest.mark.parametrize("entry", [{"extra_credit": 0.5}, {"comment": "Nearly."}])
def test_what_stands_under_a_resubmitted_answer_is_flagged(term, notebook, worse, entry):
    term.hand_in({"anna.ipynb": worse})
    term.enter("anna", "fanning_curves", **entry)
    for _ in range(2):
        row = term.hand_in({"anna.ipynb": notebook()})["anna"]
        assert f"Check its {next(iter(entry)).replace('_', ' ')}" in row["note"]
    assert ("on an earlier version" in term.page(row)) == ("comment" in entry)
    term.enter("anna", "fanning_curves", **{key: value * 0 for key, value in entry.items()})
    assert term.hand_in({"anna.ipynb": notebook()})["anna"]["note"] == ""


def test_a_table_that_is_open_in_excel_does_not_end_marking(term, notebook, monkeypatch, capsys):
    term.hand_in({MOODLE: notebook()})
    replace, publisher = Path.replace, Republisher(ResultsFolder(term.out))

    def as_windows(source, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    term.enter("Anna Kis (11)", "flat_pdp", manual_score=2)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_windows)
        publisher.catch_up()
        publisher.catch_up()
    assert capsys.readouterr().err.count("grades.csv could not be brought up to date") == 1
    assert term.table(f"exports/{NAME}-moodle.csv")[0]["Grade"] == "14"
    publisher.catch_up()
    assert term.table("grades.csv")[0]["total"] == "14" and not list(term.out.rglob("*.partial"))
