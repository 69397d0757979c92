"""What each command does and says. Imports wait until they are needed, so help is instant."""

import shlex
import subprocess
import sys
from pathlib import Path

from course.errors import CourseError
from course.home import BUNDLE, assignment_names


def book(root: Path, show: bool = False, pdf: bool = False) -> None:
    """Build the book.

    Every page is run, and _build/html then works with no network. Only changed pages are rerun.
    """
    import webbrowser

    from course.book.build import build_book

    if pdf:
        from course.book.pdf import build_pdf

        result = build_pdf(_editable(root))
    else:
        result = build_book(_editable(root))
    print(f"The book is at {result}")
    if show:
        webbrowser.open(result.as_uri())


def lab(root: Path, work: Path, no_browser: bool, port: int | None) -> None:
    """Open the exercises in JupyterLab.

    They are copied to a work folder first. A notebook that is there already is never replaced.
    """
    from course import lab as jupyterlab

    copied, kept = jupyterlab.copy_exercises(root, work)
    print(f"{work}: {len(copied)} notebooks copied, {len(kept)} left as they were.")
    print("Starting JupyterLab. Press Ctrl+C here when you have saved your work.")
    jupyterlab.serve(root, work, _server_options(no_browser, port))


def release(root: Path, pack: Path | None, without_book: bool) -> None:
    """Regenerate exercises/ from solutions/.

    Run it after you change a question. The pack holds no solution and no hidden test.
    """
    from course.assignment import load_assignment
    from course.release import exercises

    if pack and (pack.suffix.casefold() != ".zip" or pack.is_dir()):
        raise CourseError(f"--pack needs the name of a zip file, such as pack.zip, not {pack}.")
    for name in assignment_names(_editable(root)):
        assignment = load_assignment(root, name)
        exercises.release(assignment)
        print(f"exercises/{name}: {len(assignment.questions)} questions")
    if pack:
        from course.book.build import build_book
        from course.release.pack import write_pack

        has_book = (root / "_toc.yml").is_file()
        write_pack(root, pack, build_book(root).parent if has_book and not without_book else None)
        print(f"Hand out {pack}")


def grade(
    root: Path,
    source: Path,
    out: Path,
    roster: Path | None = None,
    student: str | None = None,
    no_sandbox: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    regrade: bool = False,
) -> None:
    """Grade a notebook, a folder or an LMS zip.

    Each notebook runs in isolation. A later run on the same --out grades only what has changed,
    keeps the marks entered by hand, and lowers no other mark without --regrade. In a plain folder,
    each student has a subfolder.
    """
    from course.grading import pipeline
    from course.grading.run.launch import require_isolation
    from course.grading.summary import describe

    if not no_sandbox:
        require_isolation(_typed("course", *sys.argv[1:], "--no-sandbox"))
    options = pipeline.Options(student, roster, not no_sandbox, time_limit, workers, regrade)
    run = pipeline.grade(root, source, out, options)
    print(*describe(run, _typed("course", *sys.argv[1:], "--regrade")), sep="\n")
    print(f"Marks:  {out / 'grades.csv'}\nReport: {out / 'report.html'} (links to all feedback)")
    if run.published.exports:
        print(f"For your LMS: {out / 'exports'}")
    if waiting := sum(view.awaiting_marking for view in run.published.assignments):
        review_command = _typed("course", "review", str(out))
        print(f"Totals that wait for written answers: {waiting}. Mark them with: {review_command}")
    run.published.require_whole()


def forget(root: Path, results: Path, student: str) -> None:
    """Remove a student, with their marks and all their files.

    This cannot be undone. A later download that holds their work brings them back.
    """
    from course.grading.record import corrections
    from course.grading.report.publish import opened

    with opened(results) as (folder, store):
        corrections.forget(folder, store, student)
    print(f"{student} is no longer in {results}.")


def merge(root: Path, results: Path, student: str, into: str) -> None:
    """Say that two students who were kept apart are one person.

    All marks and comments stay. Later work under either name goes to the one student.
    """
    from course.grading.record import corrections
    from course.grading.report.publish import opened

    with opened(results) as (_, store):
        corrections.merge(store, student, into)
    print(f"The work of {student} is now under {into}.")


def review(root: Path, results: Path, no_browser: bool, port: int | None) -> None:
    """Mark written answers in nbgrader's formgrader.

    Marks and comments reach grades.csv, the exports and the feedback as you enter them.
    """
    from course import review as formgrader

    print("Starting formgrader. Press Ctrl+C here when you have finished marking.")
    formgrader.serve(root, results, _server_options(no_browser, port))
    print(f"The marks, exports and feedback in {results} are up to date.")


def demo_class(root: Path, folder: Path, students: int, assignment: str | None) -> None:
    """Write the notebooks of a made-up class.

    `perfect` is right throughout, `blank` answers nothing, and the others make known mistakes.
    """
    from course.assignment import load_assignment
    from course.demo_class import write_class

    names = [assignment] if assignment else assignment_names(root)
    for name in names:
        write_class(load_assignment(root, name), students, folder)
    print(f"{folder}: {students * len(names)} notebooks of {students} made-up students.")


def demo(root: Path, folder: Path) -> None:
    """Grade a small made-up class, to show what grading gives."""
    from course.assignment import load_assignment
    from course.demo_class import size_for_every_mistake
    from course.grading.run.isolation import why_unavailable

    sizes = [size_for_every_mistake(load_assignment(root, name)) for name in assignment_names(root)]
    demo_class(root, folder / "class", max(sizes), assignment=None)
    # These notebooks are our own, so they can do without a sandbox.
    grade(root, folder / "class", folder / "results", no_sandbox=why_unavailable() is not None)


def init(root: Path, folder: Path) -> None:
    """Make your own copy of the course, solutions included.

    Inside that folder, every command uses the copy, and you can change its pages and questions.
    """
    from course.copying import copy_course

    copy_course(root, folder)
    print(f"The course is in {folder}. Go there, and try `course book` and `course demo`.")


def _editable(root: Path) -> Path:
    if root == BUNDLE:
        raise CourseError("This needs your own copy of the course. Make one: course init DIR")
    return root


def _server_options(no_browser: bool, port: int | None) -> list[str]:
    return [f"--ServerApp.open_browser={not no_browser}", *([f"--port={port}"] if port else [])]


def _typed(*words: str) -> str:
    """A command as it must be typed in this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
