"""The one limit of grading that the self-check must know too."""

# How long the grader waits for one statement, or for all the calls of one answer.
SECONDS_ALLOWED = 20.0
