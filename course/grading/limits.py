"""Every limit of grading. docs/grading.md states them for instructors."""

from helpers.selfcheck.time_limit import SECONDS_ALLOWED

MB = 2**20

FILES = 20_000  # in one folder or archive
FILES_IN_A_STUDENTS_ZIP = 200
BYTES_IN_A_STUDENTS_ZIP = 256 * MB  # unpacked
ARCHIVE_BYTES = 8192 * MB  # unpacked
FILE_BYTES = 64 * MB
ROSTER_BYTES = 16 * MB  # an .xlsx is measured unpacked
ROSTER_ROWS = 50_000  # that hold something
ROSTER_CELLS = 5_000_000  # with the empty ones before each row's last
JSON_VALUES = 4_000_000  # in one notebook, counted by its commas and opening brackets
CELLS = 2_000
SOURCE_CHARACTERS = 1_000_000
BRACES_TIMES_LENGTH = 200_000_000  # of one cell, which 1,000 in 200,000 characters reach
STATEMENTS = 10_000

SECONDS = SECONDS_ALLOWED  # one statement, or all the calls of one answer
SUBMISSION_FACTOR = 20  # a whole submission may take this many times as long
MEMORY_BYTES = 2048 * MB
PRINTED_CHARACTERS = 1_000_000
REPLY_BYTES = 16 * MB
SCRATCH_BYTES = 64 * MB
SCRATCH_FILES = 1_000
OPEN_FILES = 64
