"""Read a notebook as editors really leave it."""

import base64
import functools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from course.editions import cell_digest
from course.grading import limits
from course.grading.results import NotGraded
from course.notebook_format import CellId

_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an office document",
    b"<": "a web page",
    b"\x89PNG": "a picture",
    b"\xff\xd8": "a picture",
}
_PICTURE_TYPES = (
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/bmp",
    "image/svg+xml",
)
# Colab pastes a picture into the text itself, where Jupyter makes an attachment.
_INLINE_PICTURE = re.compile(r"data:(image/[a-z+]{3,7});base64,([A-Za-z0-9+/=]+)")


@dataclass
class Cell:
    kind: str
    source: str
    id: CellId | None = None  # by Jupyter's metadata
    grade_id: CellId | None = None  # by nbgrader's
    outputs: list[Any] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)  # pasted into it, as data URLs
    number: int = 0  # its place in the file, from 1
    execution_count: int = 0  # as after Restart and Run All

    @functools.cached_property
    def digest(self) -> str:
        return cell_digest(self.source)


def read_cells(data: bytes) -> list[Cell]:
    """Take the cells' text and leave the rest, so that broken metadata cannot cost a mark."""
    # Each value costs far more memory than its text does, so they are counted first.
    if sum(map(data.count, (b",", b"{", b"["))) > limits.JSON_VALUES:
        raise NotGraded(
            f"The file holds more than {limits.JSON_VALUES:,} values, which is the limit. "
            "Clear the notebook's outputs, save it and hand it in again."
        )
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise NotGraded(f"{_why_unreadable(data)} Hand in the saved .ipynb file.") from None
    listed = _field(document, "cells", list)
    if not listed:
        raise NotGraded("The file holds no notebook cells. Hand in the saved .ipynb file.")
    if len(listed) > limits.CELLS:
        raise NotGraded(f"The notebook has more than {limits.CELLS:,} cells, which is the limit.")
    cells = [_cell(entry, number) for number, entry in enumerate(listed, start=1)]
    if sum(len(cell.source) for cell in cells) > limits.SOURCE_CHARACTERS:
        raise NotGraded(f"The cells hold over {limits.SOURCE_CHARACTERS:,} characters, the limit.")
    for count, cell in enumerate((c for c in cells if c.kind == "code" and c.source.strip()), 1):
        cell.execution_count = count
    return cells


def text_of(value: Any) -> str:
    """A notebook's text field, which may be one string or a list of lines."""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    # JSON can spell half a character, which no file could hold.
    return text.encode(errors="replace").decode()


def pictures_in(bundles: Iterable[Any]) -> Iterator[str]:
    """A data URL for each attachment, or each output's data, that holds a picture."""
    for bundle in (bundle for bundle in bundles if isinstance(bundle, dict)):
        for kind in filter(bundle.__contains__, _PICTURE_TYPES):
            content = text_of(bundle[kind])
            if kind.endswith("xml") and "<" in content:  # an output holds SVG as text
                content = base64.b64encode(content.encode()).decode()
            if re.fullmatch(r"[A-Za-z0-9+/=\s]+", content):
                yield f"data:{kind};base64,{''.join(content.split())}"
                break


def _cell(entry: Any, number: int) -> Cell:
    kind = _field(entry, "cell_type", str) or "code"
    source = text_of(entry.get("source") if isinstance(entry, dict) else None)
    pasted = list(_field(entry, "attachments", dict).values())
    if kind != "code":
        pasted += [{found[1]: found[2]} for found in _INLINE_PICTURE.finditer(source)]
        source = _INLINE_PICTURE.sub("attachment:picture", source)
    nbgrader = _field(_field(entry, "metadata", dict), "nbgrader", dict)
    return Cell(
        kind=kind,
        source=re.sub(r"\r\n?", "\n", source),
        id=CellId.parse(_field(entry, "id", str)),
        grade_id=CellId.parse(_field(nbgrader, "grade_id", str)),
        outputs=[output for output in _field(entry, "outputs", list) if isinstance(output, dict)],
        pictures=list(pictures_in(pasted)),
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
