"""Read the book's table of contents."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from yaml import YAMLError

from course.errors import CourseError


class TocEntry(NamedTuple):
    docname: str
    depth: int
    part: str | None  # The caption of the part that this page opens.


def read_toc(root: Path) -> list[TocEntry]:
    """Return the pages in reading order, having checked that each exists."""
    for name in ("_config.yml", "_toc.yml"):
        if not (root / name).is_file():
            raise CourseError(f"{root} has no {name}. Run this in the course's top folder.")
    try:
        toc = parse_toc_yaml(root / "_toc.yml")
    except (MalformedError, YAMLError) as error:
        raise CourseError(f"_toc.yml is not a valid table of contents: {error}") from error
    if absent := [f"{name}.md" for name in toc if not (root / f"{name}.md").is_file()]:
        raise CourseError(
            f"_toc.yml lists pages that do not exist: {', '.join(absent)}. "
            "Write them or take them off the list."
        )

    def walk(docname: str, depth: int, part: str | None) -> Iterator[TocEntry]:
        yield TocEntry(docname, depth, part)
        for tree in toc[docname].subtrees:
            for position, child in enumerate(tree.files()):
                yield from walk(child, depth + 1, None if position else tree.caption)

    return list(walk(toc.root.docname, 0, None))
