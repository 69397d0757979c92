"""The one error that commands show to their user."""


class CourseError(Exception):
    """A fault that the user can mend. Its message names the thing, the cause and the next step."""
