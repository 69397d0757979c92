"""Time `course grade` beside stock nbgrader, on the same made-up submissions. Linux only."""

import argparse
import csv
import os
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import nbformat
import psutil

from course.assignment import load_assignment
from course.demo_class import write_class
from course.grading.run.session import STUDENT_ENVIRONMENT
from course.home import assignment_names, find_root, use_own_programs
from course.release.solved import solved_notebook

ROOT = find_root()
ONE_THREAD = {key: value for key, value in STUDENT_ENVIRONMENT.items() if "THREADS" in key}


@dataclass(frozen=True)
class Cost:
    wall: float
    processor: float
    megabytes: float  # the peak of the command's own process, without its workers


def timed(folder: Path, *commands: str) -> Cost:
    def processor_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    environment = {**os.environ, **ONE_THREAD, "COURSE_ROOT": str(ROOT), "PYTHONPATH": str(ROOT)}
    started, spent, peak = time.perf_counter(), processor_seconds(), 0
    for command in commands:
        with tempfile.TemporaryFile() as log:
            process = psutil.Popen(
                command.split(), cwd=folder, env=environment, stdout=log, stderr=log
            )
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
            if process.returncode:
                log.seek(0)
                raise subprocess.SubprocessError(f"{command}:\n{log.read().decode()[-2000:]}")
    return Cost(time.perf_counter() - started, processor_seconds() - spent, peak / 2**20)


def scores(table: Path, student: str, score: str) -> dict[str, float]:
    with table.open(encoding="utf-8-sig", newline="") as stream:
        return {row[student]: float(row[score]) for row in csv.DictReader(stream)}


def stock(folder: Path, name: str) -> tuple[Cost, dict[str, float]]:
    course = folder / "stock"
    (course / "solutions" / name).mkdir(parents=True)
    solved = solved_notebook(load_assignment(ROOT, name))
    nbformat.write(solved, course / "solutions" / name / f"{name}.ipynb")
    config = "from benchmarks.stock_nbgrader import configure\nconfigure(get_config())\n"
    (course / "nbgrader_config.py").write_text(config)
    shutil.copy(folder / "results" / "secret.key", course)
    for student in (folder / "class").iterdir():
        shutil.copytree(student, course / "submitted" / student.name / name)
    timed(course, f"nbgrader generate_assignment {name}")
    cost = timed(course, f"nbgrader autograde {name}", f"nbgrader generate_feedback {name}")
    timed(course, "nbgrader export")
    return cost, scores(course / "grades.csv", "student_id", "score")


def compare(folder: Path, name: str, students: int) -> float:
    write_class(load_assignment(ROOT, name), students, folder / "class")
    ours = timed(folder, "course grade class --out results")
    theirs, their_scores = stock(folder, name)
    if their_scores != scores(folder / "results" / "grades.csv", "student", "score"):
        raise SystemExit(f"The two graders disagree on {name}.")
    print(
        f"| `{name}` | {students} | {theirs.wall:.0f} s | {ours.wall:.1f} s "
        f"| **{theirs.wall / ours.wall:.1f}x** "
        f"| {theirs.processor:.0f} s | {ours.processor:.1f} s |",
        flush=True,
    )
    return theirs.wall / ours.wall


def scale(folder: Path, name: str, students: int, options: str) -> str:
    write_class(load_assignment(ROOT, name), students, folder / "class")
    first, again = (timed(folder, f"course grade class --out results {options}") for _ in range(2))
    return (
        f"| {students} {options} | {first.wall:.1f} s | {first.processor:.1f} s "
        f"| {first.megabytes:.0f} MB | {again.wall:.2f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grading", description=__doc__)
    parser.add_argument("assignments", nargs="*", default=assignment_names(ROOT))
    parser.add_argument("--students", type=int, nargs="+", default=[100])
    parser.add_argument("--alone", action="store_true", help="time only ours, and a regrade")
    parser.add_argument("--no-sandbox", action="store_const", const="--no-sandbox", default="")
    options = parser.parse_args()
    use_own_programs()
    if options.alone:
        print("| Submissions | Wall | CPU | Grader's peak memory | Unchanged regrade |")
    else:
        print("| Assignment | Submissions | Stock | Ours | Ratio | Stock CPU | Our CPU |")
    ratios = []
    for name in options.assignments:
        for students in options.students:
            with tempfile.TemporaryDirectory() as scratch:
                if options.alone:
                    print(scale(Path(scratch), name, students, options.no_sandbox), flush=True)
                else:
                    ratios.append(compare(Path(scratch), name, students))
    if ratios:
        print(f"Geometric mean of the ratios: {geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
