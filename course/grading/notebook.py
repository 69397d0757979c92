"""Read a notebook as editors really leave it, and the released one that it came from."""

import functools
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course.errors import CourseError
from course.grading import limits
from course.grading.results import NotGraded

_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an office document",
    b"<": "a web page",
    b"\x89PNG": "a picture",
    b"\xff\xd8": "a picture",
}


@dataclass
class Cell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    outputs: list[Any] = field(default_factory=list)
    number: int = 0  # its place in the file, from 1


def read_cells(data: bytes) -> list[Cell]:
    """Take the cells' text and leave the rest, so that broken metadata cannot cost a mark."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise NotGraded(f"{_why_unreadable(data)} Hand in the saved .ipynb file.") from None
    listed = _field(document, "cells", list)
    for sheet in _field(document, "worksheets", list):  # format 3
        listed += _field(sheet, "cells", list)
    if not listed:
        raise NotGraded("The file holds no notebook cells. Hand in the saved .ipynb file.")
    if len(listed) > limits.CELLS:
        raise NotGraded(f"The notebook has more than {limits.CELLS:,} cells, which is the limit.")
    cells = [_cell(entry, number) for number, entry in enumerate(listed, start=1)]
    if sum(len(cell.source) for cell in cells) > limits.SOURCE_CHARACTERS:
        raise NotGraded(f"The cells hold over {limits.SOURCE_CHARACTERS:,} characters, the limit.")
    return cells


@functools.cache
def released_cells(root: Path, assignment: str) -> list[Cell]:
    path = root / "exercises" / assignment / f"{assignment}.ipynb"
    if not path.is_file():
        raise CourseError(f"{assignment} has not been released yet. Run `course release` first.")
    return read_cells(path.read_bytes())


def text_of(value: Any) -> str:
    """A notebook's text field, which may be one string or a list of lines."""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    # JSON can spell half a character, which no file could hold.
    return text.encode(errors="replace").decode()


def _cell(entry: Any, number: int) -> Cell:
    fields = entry if isinstance(entry, dict) else {}
    source = text_of(fields.get("source", fields.get("input")))
    return Cell(
        kind=_field(entry, "cell_type", str) or "code",
        source=re.sub(r"\r\n?", "\n", source),
        id=_field(entry, "id", str),
        grade_id=_field(_field(_field(entry, "metadata", dict), "nbgrader", dict), "grade_id", str),
        outputs=[output for output in _field(entry, "outputs", list) if isinstance(output, dict)],
        number=number,
    )


def _field(container: Any, key: str, kind: type) -> Any:
    value = container.get(key) if isinstance(container, dict) else None
    return value if isinstance(value, kind) else kind()


def _why_unreadable(data: bytes) -> str:
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        return "The file is empty."
    for signature, what in _OTHER_FORMATS.items():
        if start.startswith(signature):
            return f"The file is {what}, not a notebook."
    if not start.startswith(b"{"):
        return "The file is not a notebook."
    if not data.rstrip().endswith(b"}") or data.count(b"{") > data.count(b"}"):
        return "The notebook is cut short: its JSON is truncated, as by an unfinished upload."
    return "The notebook's JSON is damaged, or is not saved as Unicode."
