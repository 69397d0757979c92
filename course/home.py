"""Where the course's own files and programs are."""

import importlib.util
import os
import sysconfig
from pathlib import Path

from course.notebook_format import SOLUTIONS, AssignmentPaths, self_check_folder
from course.settings import FILE_NAME

PACKAGE = Path(__file__).resolve().parent
BUNDLE = PACKAGE / "bundle"  # the course's files as a wheel carries them


def find_root() -> Path:
    """The course around the current folder, or else the one that this package came with."""
    if named := os.environ.get("COURSE_ROOT"):  # set for programs that we start elsewhere
        return Path(named)
    for folder in (Path.cwd(), *Path.cwd().parents):
        is_marked = (folder / FILE_NAME).is_file() or (folder / "_toc.yml").is_file()
        if is_marked and (folder / SOLUTIONS).is_dir():
            return folder
    return BUNDLE if BUNDLE.is_dir() else PACKAGE.parent


def assignment_names(root: Path) -> list[str]:
    pattern = AssignmentPaths(Path(), "*").questions
    return sorted(path.parent.name for path in root.glob(str(pattern)))


def helpers_folder() -> Path:
    spec = importlib.util.find_spec("helpers")
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def course_variables(root: Path) -> dict[str, str]:
    """Under these, another process imports the same code and finds this course's self-checks."""
    folders = dict.fromkeys([str(helpers_folder().parent), str(PACKAGE.parent)])
    return {
        "PYTHONPATH": os.pathsep.join(folders),
        "SELFCHECK_FOLDER": str(self_check_folder(root)),
    }


def use_own_programs() -> None:
    """Put this environment's programs first on the PATH, as activating it would."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if not path.startswith(scripts + os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + path
