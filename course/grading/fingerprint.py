"""A digest of all that a result depends on, beside the submission itself."""

import functools
import hashlib
import site
from collections.abc import Iterable
from pathlib import Path

from course.home import PACKAGE, helpers_folder
from course.notebook_format import AssignmentPaths
from course.settings import load_settings


def fingerprint(root: Path, assignment: str, sandbox: bool, seconds: float) -> str:
    paths, settings = AssignmentPaths(root, assignment), load_settings(root)
    files = [*sorted(paths.questions.parent.glob("*.py")), paths.exercise, paths.self_check]
    rest = [_code_digest(), sandbox, float(seconds), settings.salt, settings.libraries]
    return hashlib.sha256(f"{_digest(files)} {rest}".encode()).hexdigest()


@functools.cache
def _code_digest() -> str:
    """Our own code, and the name and version of every installed library."""
    code = [*PACKAGE.glob("grading/**/*.py"), *PACKAGE.glob("questions/*.py")]
    code += helpers_folder().rglob("*.py")
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    installed = [path.name for folder in folders for path in folder.glob("*.dist-info")]
    return f"{_digest(sorted(code))} {sorted(installed)}"


def _digest(paths: Iterable[Path]) -> str:
    contents = (path.read_bytes() for path in paths if path.is_file())
    return hashlib.sha256(b"\0".join(contents)).hexdigest()
