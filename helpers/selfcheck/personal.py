"""Each student's own numbers, derived from their id."""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any


def normalised_id(student_id: object) -> str:
    """The id without the differences that typing it twice can bring: spaces, case, accents."""
    text = "" if student_id is None or student_id is ... else str(student_id)
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def personal_numbers(
    student_id: object, assignment: str, options: Mapping[str, Sequence[Any]]
) -> dict[str, Any]:
    """Pick one value for each name. A hash, unlike a random generator, never changes its mind."""
    numbers = {}
    for name, values in options.items():
        digest = hashlib.sha256(f"{normalised_id(student_id)}|{assignment}|{name}".encode())
        numbers[name] = values[int(digest.hexdigest(), 16) % len(values)]
    return numbers
