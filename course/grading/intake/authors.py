"""Tell from a file's path whose it is: Moodle's and Canvas's names, or a folder a student."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from course.grading.results import Author

# Moodle turns the underscores of a name into spaces, and Canvas writes a name in lower case.
_MOODLE = re.compile(r"(?P<name>[^_]*)_(?P<id>\d+)_assignsubmission_[a-z]+(_.*)?")
_CANVAS_FILE = r"_(?:(?P<upload>\d{1,18})_.+|(?:text|link)\.html)"
_CANVAS = re.compile(r"(?P<name>[^A-Z .-]*?)(?P<late>_LATE)?_(?P<id>\d+)" + _CANVAS_FILE)
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})" + _CANVAS_FILE)
# What browsers, Canvas, Jupyter and file managers add to the name of a copy.
COPY = re.compile(r"(?i)(?: ?\(|-copy|-)(\d{1,3})\)?$|(?: -)? copy$")
_UNSAFE = re.compile(r"""[\x00-\x1f<>:"'&/\\|?*\[\]{}%#]|^[. ]|[. ]$""")
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


@dataclass(frozen=True)
class Origin:
    author: Author
    late: bool = False
    upload: int = 0  # Canvas numbers its uploads in order
    loose: bool = False  # nothing but the file's own name says whose it is


def moodle_origin(name: str) -> Origin | None:
    if not (found := _MOODLE.fullmatch(unicodedata.normalize("NFC", name))):
        return None
    return Origin(Author(f"{found['name']} ({found['id']})", found["name"], "moodle", found["id"]))


def origins(paths: Sequence[PurePosixPath], assignments: Collection[str], top: str) -> list[Origin]:
    """The origin of each path. `top` names the folder that they are all in."""
    folders = {path: [p for p in path.parent.parts if p not in assignments] for path in paths}
    depth = _wrapping_depth([folders[path] for path in paths if is_hand_in(path)])
    own = {path: parts[depth:] for path, parts in folders.items()}
    names = {path: re.sub(r"(?i)\.zip$", "", own[path][0]) for path in paths if own[path]}
    # As `course lab` lays them out: all that is in these folders is one person's.
    lab = {p.parent for p in paths if not own[p] and p.parent.name == p.stem in assignments}
    for path in paths:
        in_lab = lab.intersection(path.parents) and not (own[path] and path.suffix == ".ipynb")
        if in_lab or (not own[path] and base_name(path) in assignments):
            names[path] = top
    spellings = {names.get(path, path.stem) for path in paths}
    canvas = _canvas_origins(own)

    def origin(path: PurePosixPath) -> Origin:
        moodle = next(filter(None, map(moodle_origin, path.parts)), None)
        name = names.get(path, path.stem)
        # macOS decomposes accents. Yet where both forms stand side by side, they are two people.
        composed = unicodedata.normalize("NFC", name)
        author = Author(name if composed in spellings else composed)
        return canvas.get(path) or moodle or Origin(author, loose=path not in names)

    return [origin(path) for path in paths]


def base_name(path: PurePosixPath) -> str:
    return COPY.sub("", path.stem)


def is_hand_in(path: PurePosixPath) -> bool:
    """Whether a student may have meant this file as their work."""
    return ".ipynb" in path.name.casefold() or path.suffix.casefold() in (".pdf", ".zip")


def key_of(author: Author, plain: bool = True) -> str:
    """A name that is safe as a folder, in a glob and in a URL, and still unique."""
    safe = _UNSAFE.sub("_", author.label).encode()[:100].decode(errors="ignore")
    if plain and safe == author.label and safe and not _RESERVED_ON_WINDOWS.fullmatch(safe):
        return safe
    return f"_{safe}-{hashlib.sha256(author.label.encode()).hexdigest()[:8]}"


def _canvas_origins(own: dict[PurePosixPath, list[str]]) -> dict[PurePosixPath, Origin]:
    """A name like anna_2026_10_final.ipynb looks like Canvas's, so its neighbours must agree."""
    by_folder: dict[tuple[str, ...], dict[PurePosixPath, Origin]] = defaultdict(dict)
    for path in own:
        for position, part in enumerate(path.parts):
            if moodle_origin(part):
                break
            is_file = position == len(path.parts) - 1 or part.casefold().endswith(".zip")
            if is_file and (origin := _canvas_origin(part)):
                by_folder[path.parts[:position]][path] = origin
                break
    agreed: dict[PurePosixPath, Origin] = {}
    for folder, found in by_folder.items():
        authors = {origin.author for origin in found.values()}
        ids = {author.lms_id or author.label for author in authors}
        in_a_students_folder = any(own[path][:1] and own[path][0] in folder for path in found)
        if len(ids) == len(authors) and (len(ids) > 1 or not in_a_students_folder):
            agreed |= found
    return agreed


def _canvas_origin(name: str) -> Origin | None:
    name = unicodedata.normalize("NFC", name)
    if found := _CANVAS_ANONYMOUS.fullmatch(name):
        author = Author(f"anon ({found['id']})")
    elif found := _CANVAS.fullmatch(name):
        label = f"{found['name']} ({found['id']})".strip()
        author = Author(label, found["name"], "canvas", found["id"])
    else:
        return None
    return Origin(author, bool(found["late"]), int(found["upload"] or 0))


def _wrapping_depth(folders: list[list[str]]) -> int:
    """How many outer folders hold the whole class, as when someone zips a folder of students."""
    shared = os.path.commonprefix(folders)
    for depth, name in enumerate(shared, start=1):
        if name == "submitted" or (name == "submissions" and depth == len(shared)):
            return depth
    students = {parts[len(shared)] for parts in folders if len(parts) > len(shared)}
    return len(shared) if len(students) > 1 else 0
