"""A student's id, read in one way everywhere, and the numbers that follow from it."""

import ast
import hashlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

ID_VARIABLE = "STUDENT_ID"
NUMBERS_HEADING = f"Numbers for {ID_VARIABLE}"
_LONGEST_ID = 100


def normalised_id(student_id: object) -> str:
    """The id without the differences that typing it twice can bring: spaces, case, accents."""
    if isinstance(student_id, int) and abs(student_id) >= 10**_LONGEST_ID:
        student_id = hex(student_id)  # Python refuses to write thousands of decimal digits
    text = "" if student_id is None or student_id is ... else str(student_id)
    text = text.encode(errors="replace").decode()  # a string can hold half a character
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return folded.strip()[:_LONGEST_ID]


def typed_id(statements: Iterable[ast.stmt]) -> str:
    """The last id that is written out, found without running anything. A blank erases none."""
    found = ""
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name), *_], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=value)
            ) if name == ID_VARIABLE:
                match value:
                    case ast.Constant(text) | ast.JoinedStr([ast.Constant(text)]):
                        found = normalised_id(text) or found
    return found


def personal_numbers(
    student_id: object, assignment: str, options: Mapping[str, Sequence[Any]], salt: str = ""
) -> dict[str, Any]:
    """Pick one value for each name. A hash, unlike a random generator, never changes its mind."""
    numbers = {}
    for name, values in options.items():
        digest = hashlib.sha256(f"{normalised_id(student_id)}|{assignment}|{name}{salt}".encode())
        numbers[name] = values[int(digest.hexdigest(), 16) % len(values)]
    return numbers
