"""Tell from a file's path whose it is: Moodle's and Canvas's names, or a folder a student."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from course.grading.results import Author

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(_.*)?")
_CANVAS = re.compile(r"(?P<name>[^_]*)(?P<late>_LATE)?_(?P<id>\d+)_(?P<attachment>\d+)_.+")
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})_(LATE_)?(?P<attachment>\d+)_.+"
)
_UNSAFE = re.compile(r"""[\x00-\x1f<>:"'&/\\|?*\[\]{}%#]|^[. ]|[. ]$""")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


@dataclass(frozen=True)
class Origin:
    author: Author
    late: bool = False
    upload: int = 0  # Canvas numbers its uploads in order
    loose: bool = False  # nothing but the file's own name says whose it is


def lms_origin(path: PurePosixPath) -> Origin | None:
    parts = [unicodedata.normalize("NFC", part) for part in path.parts]
    for part in parts:
        if found := _MOODLE.fullmatch(part):
            name = found["name"]
            return Origin(Author(f"{name} ({found['id']})", name, "moodle", found["id"]))
    name = next((part for part in parts if part.casefold().endswith(".zip")), parts[-1])
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        author = Author(f"anon ({found['id']})")
    elif found := _CANVAS.fullmatch(name):
        author = Author(
            f"{found['name']} ({found['id']})".strip(), found["name"], "canvas", found["id"]
        )
    else:
        return None
    return Origin(author, "LATE_" in name[: found.start("attachment")], int(found["attachment"]))


def origins(paths: Sequence[PurePosixPath], assignments: Collection[str], top: str) -> list[Origin]:
    """The origin of each path. `top` names the folder that they are all in."""
    folders = [[part for part in path.parent.parts if part not in assignments] for path in paths]
    depth = _wrapping_depth([f for f, p in zip(folders, paths, strict=True) if _holds_work(p)])
    found = []
    for path, parts in zip(paths, folders, strict=True):
        own = parts[depth:]
        lms = lms_origin(path)
        # In a student's own folder, a name like hw_2026_10_final.ipynb is not Canvas's.
        if lms and (lms.author.lms == "moodle" or not own or own[0].casefold().endswith(".zip")):
            found.append(lms)
        elif own:
            found.append(Origin(_named(re.sub(r"(?i)\.zip$", "", own[0]))))
        elif path.stem in assignments:
            found.append(Origin(_named(top)))
        else:
            found.append(Origin(_named(path.stem), loose=True))
    return found


def key_of(author: Author) -> str:
    """A name that is safe as a folder, in a glob and in a URL, and still unique."""
    safe = _UNSAFE.sub("_", author.label).encode()[:100].decode(errors="ignore")
    if safe == author.label and safe and not _RESERVED_ON_WINDOWS.fullmatch(safe):
        return safe
    return f"_{safe}-{hashlib.sha256(author.label.encode()).hexdigest()[:8]}"


def _named(label: str) -> Author:
    return Author(unicodedata.normalize("NFC", label))


def _holds_work(path: PurePosixPath) -> bool:
    return path.suffix.casefold() == ".ipynb"


def _wrapping_depth(folders: list[list[str]]) -> int:
    """How many outer folders hold the whole class, as when someone zips a folder of students."""
    depth = 0
    while folders and all(len(parts) > depth for parts in folders):
        names = {parts[depth] for parts in folders}
        if len(names) > 1:
            return depth
        if names <= {"submitted", "submissions"}:
            return depth + 1
        depth += 1
    return 0
