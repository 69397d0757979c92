import sqlite3
from contextlib import closing

from nbgrader.api import Gradebook

from course.grading.record.nbgrader_tables import create_gradebook
from course.home import use_own_programs


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return sorted(" ".join(line.split()) for line in database.iterdump())


def test_a_new_gradebook_is_nbgraders_own_yet_needs_no_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    create_gradebook(tmp_path / "ours.db")
    use_own_programs()
    Gradebook(f"sqlite:///{tmp_path / 'theirs.db'}").close()
    assert contents(tmp_path / "ours.db") == contents(tmp_path / "theirs.db")
