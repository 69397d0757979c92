"""The `course` command: its arguments, help and errors. The work is in `commands`."""

import argparse
import io
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from course import commands
from course.errors import CourseError
from course.grading import limits
from course.home import PACKAGE, find_root


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = vars(parser.parse_args(argv))
    if "run" not in arguments:
        parser.print_help()
        return 0
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name must not crash an ASCII terminal
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    root = find_root()
    # A copy of the course runs on its own code, so that upgrading the package cannot break it.
    own = root / "course"
    if (
        (own / "__main__.py").is_file()
        and (own / "__init__.py").is_file()
        and not own.samefile(PACKAGE)
    ):
        _restart(own, sys.argv[1:] if argv is None else argv)
    where = arguments.get("out") or arguments.get("results") or "A file"
    try:
        arguments.pop("run")(root, **arguments)
    except CourseError as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        return 1
    except OSError as error:
        print(f"course: {error.filename or where}: {error.strerror or error}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ncourse: Stopped. Run the same command to go on from here.", file=sys.stderr)
        return 130
    return 0


def _restart(package: Path, arguments: Sequence[str]) -> NoReturn:
    """Hand the command over to the code in `package`."""
    command = [sys.executable, "-P", "-m", "course", *arguments]
    os.environ.update(PYTHONPATH=str(package.parent))
    if sys.platform == "win32":  # where exec would return to the prompt at once
        raise SystemExit(subprocess.call(command))
    os.execv(sys.executable, command)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="course",
        description="Explaining Predictions: read the book, solve the exercises, grade a class.",
        epilog="`course COMMAND --help` says more.",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(run: Callable[..., None], example: str) -> Callable[..., object]:
        name, description = run.__name__.replace("_", "-"), run.__doc__ or ""
        sub = subparsers.add_parser(
            name,
            help=description.splitlines()[0],
            description=description,
            epilog=f"Example: course {name} {example}",
        )
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(commands.book, "--open")
    add("--open", dest="show", action="store_true", help="open the result when it is built")
    add("--pdf", action="store_true", help="also print a PDF (needs Chromium, Chrome or Edge)")

    add = command(commands.lab, "my-work")
    add("work", metavar="DIR", type=Path, nargs="?", default=Path("work"), help="default: work")
    _server_options(add)

    add = command(commands.release, "--pack pack.zip")
    add("--pack", metavar="FILE.zip", type=Path, help="also write all that a student needs")
    add("--without-book", action="store_true", help="leave the book out of the pack")

    add = command(commands.grade, "moodle.zip --out results --roster class.csv")
    add("source", metavar="PATH", type=Path, help="a notebook, a folder, or a Moodle or Canvas zip")
    add("--out", metavar="DIR", type=Path, required=True, help="the results folder, new or earlier")
    add("--roster", metavar="CSV", type=Path, help="a class list (CSV or .xlsx) with ids or names")
    add("--student", metavar="NAME", help="whose work PATH is, as the student column spells it")
    add("--no-sandbox", action="store_true", help="run notebooks with all your rights, unisolated")
    add(
        "--time-limit",
        metavar="SECONDS",
        type=_positive(float),
        help=f"for one statement or answer; kept for the assignment (at first {limits.SECONDS:g})",
    )
    add("--workers", metavar="N", type=_positive(int), help="default: one a processor, up to 8")
    add("--regrade", action="store_true", help="apply a regrade although it lowers a mark")

    add = command(commands.review, "results")
    add("results", metavar="DIR", type=Path, help="the --out folder of `course grade`")
    _server_options(add)

    add = command(commands.forget, 'results --student "Anna Kis (11)"')
    add("results", metavar="DIR", type=Path, help="the --out folder of `course grade`")
    add("--student", metavar="NAME", required=True, help="as the student column spells it")

    add = command(commands.merge, 'results --student "anna - ab21" --into anna')
    add("results", metavar="DIR", type=Path, help="the --out folder of `course grade`")
    add("--student", metavar="NAME", required=True, help="the one who goes from the student column")
    add("--into", metavar="NAME", required=True, help="the one who stays")

    add = command(commands.demo_class, "class --students 30 --assignment ice-by-hand")
    add("folder", metavar="DIR", type=Path, help="gets DIR/<student>/<assignment>.ipynb")
    add("--students", metavar="N", type=_positive(int), default=10, help="default: %(default)s")
    add("--assignment", metavar="NAME", help="default: all of them")

    add = command(commands.demo, "")
    add("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo"), help="default: demo")

    add = command(commands.init, "my-course")
    add("folder", metavar="DIR", type=Path, help="a new or empty folder")
    return parser


def _server_options(add: Callable[..., object]) -> None:
    add("--no-browser", action="store_true", help="print the address instead of opening it")
    add("--port", metavar="N", type=_positive(int), help="default: the first free one from 8888")


def _positive(kind: type) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < (value := kind(text)) < float("inf"):
            raise ValueError(text)
        return value

    return positive_number
