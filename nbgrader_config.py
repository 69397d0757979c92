"""With this, plain nbgrader commands release and grade as `course` does."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))  # this copy's code, not an installed one

from course.grading.nbgrader_plugin import configure

configure(get_config())  # noqa: F821  (nbgrader provides it)
