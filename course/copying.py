"""Copy the course out of an installed package. The copy is a checkout without git."""

import shutil
from pathlib import Path

from course.contents import files_under
from course.errors import CourseError
from course.home import PACKAGE


def copy_course(root: Path, target: Path) -> None:
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise CourseError(f"{target} is not empty, and nothing is overwritten. Name a new folder.")
    sources = [(root, path) for path in files_under(root)]
    sources += [(PACKAGE.parent, path) for path in files_under(PACKAGE.parent, "course helpers")]
    for folder, path in sources:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / path, target / path)
