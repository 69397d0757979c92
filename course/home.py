"""Where the course's own files and programs are."""

import importlib.util
import os
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BUNDLE = PACKAGE / "bundle"  # the course's files as a wheel carries them


def find_root() -> Path:
    """The course around the current folder, or else the one that this package came with."""
    if named := os.environ.get("COURSE_ROOT"):  # set for programs that we start elsewhere
        return Path(named)
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "solutions").is_dir():
            return folder
    return BUNDLE if BUNDLE.is_dir() else PACKAGE.parent


def assignment_names(root: Path) -> list[str]:
    return sorted(path.parent.name for path in root.glob("solutions/*/questions.py"))


def helpers_folder() -> Path:
    spec = importlib.util.find_spec("helpers")
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def import_path() -> str:
    """A PYTHONPATH under which another process imports the same `helpers` and `course`."""
    return os.pathsep.join(dict.fromkeys([str(helpers_folder().parent), str(PACKAGE.parent)]))


def use_own_programs() -> None:
    """Put this environment's programs first on the PATH, as activating it would."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if not path.startswith(scripts + os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + path
