"""Tell from a file's path whose it is: by Moodle's and Canvas's names, or a folder a student."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from course.grading.identity.lms_names import (
    GROUP_DOUBT,
    Origin,
    canvas_readings,
    likeliest,
    moodle_origin,
)

# What browsers, Canvas, Jupyter and file managers add to the name of a copy.
COPY = re.compile(r"(?i)(?: ?\(|-copy|-)(\d{1,3})\)?$|(?: -)? copy$")


def origins(
    paths: Sequence[PurePosixPath], source: Path, assignments: Collection[str]
) -> list[Origin]:
    """The origin of each path in `source`, which is what the instructor handed over."""
    place = source.resolve()
    is_one_file = place.is_file() and place.suffix.casefold() != ".zip"
    around = [p.stem if p.is_file() else p.name for p in (place, *place.parents)][is_one_file:]
    top = next((name for name in around if name and name not in assignments), "student")
    if whole := moodle_origin(top):
        return [whole] * len(paths)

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
    from_lms = _moodle_origins(paths) | _canvas_origins(own)

    def origin(path: PurePosixPath) -> Origin:
        name = names.get(path, path.stem)
        # macOS decomposes accents. Yet where both forms stand side by side, they are two people.
        composed = unicodedata.normalize("NFC", name)
        label = name if composed in spellings else composed
        return from_lms.get(path) or Origin(label, loose=path not in names)

    return [origin(path) for path in paths]


def base_name(path: PurePosixPath) -> str:
    return COPY.sub("", path.stem)


def is_hand_in(path: PurePosixPath) -> bool:
    """Whether a student may have meant this file as their work."""
    return ".ipynb" in path.name.casefold() or path.suffix.casefold() in (".pdf", ".zip")


def _moodle_origins(paths: Sequence[PurePosixPath]) -> dict[PurePosixPath, Origin]:
    found = {}
    for path in paths:
        for position, part in enumerate(path.parts):
            if origin := moodle_origin(part):
                found[path] = replace(origin, download="/".join(path.parts[:position]))
                break
    # A download is of groups or of people, so the groups' names speak for their neighbours too.
    accounts = Counter((origin.download, bool(origin.doubt)) for origin in set(found.values()))
    of_groups = {
        folder for folder, _ in accounts if accounts[folder, True] >= accounts[folder, False]
    }
    of_groups |= {origin.download for origin in found.values() if not origin.number}
    return {
        path: replace(origin, doubt=GROUP_DOUBT) if origin.download in of_groups else origin
        for path, origin in found.items()
    }


def _canvas_origins(own: dict[PurePosixPath, list[str]]) -> dict[PurePosixPath, Origin]:
    """A name like anna_2026_10_final.ipynb looks like Canvas's, so its neighbours must agree."""
    by_folder: dict[tuple[str, ...], dict[PurePosixPath, list[Origin]]] = defaultdict(dict)
    for path in own:
        for position, part in enumerate(path.parts):
            if moodle_origin(part):
                break
            readings = canvas_readings(part)
            if readings and (position == len(path.parts) - 1 or part.casefold().endswith(".zip")):
                by_folder[path.parts[:position]][path] = readings
                break
    agreed: dict[PurePosixPath, Origin] = {}
    for folder, files in by_folder.items():
        uploads = sorted(found[0].upload for found in files.values() if len(found) == 1)
        certain = list(filter(None, uploads))
        found = {
            path: likeliest(readings, certain[:1] + certain[-1:])
            for path, readings in files.items()
        }
        labels = {origin.label for origin in found.values()}
        numbers = {origin.number or origin.label for origin in found.values()}
        in_a_students_folder = any(own[path][:1] and own[path][0] in folder for path in found)
        if len(numbers) == len(labels) and (len(numbers) > 1 or not in_a_students_folder):
            agreed |= {path: replace(o, download="/".join(folder)) for path, o in found.items()}
    return agreed


def _wrapping_depth(folders: list[list[str]]) -> int:
    """How many outer folders hold the whole class, as when someone zips a folder of students."""
    shared = os.path.commonprefix(folders)
    for depth, name in enumerate(shared, start=1):
        if name == "submitted" or (name == "submissions" and depth == len(shared)):
            return depth
    students = {parts[len(shared)] for parts in folders if len(parts) > len(shared)}
    return len(shared) if len(students) > 1 else 0
