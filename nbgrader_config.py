"""With this, plain nbgrader commands release and grade as `course` does."""

from course.grading.nbgrader_plugin import configure

configure(get_config())  # noqa: F821  (nbgrader provides it)
