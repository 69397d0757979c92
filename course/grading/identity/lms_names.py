"""Read the names that Moodle and Canvas give to the files of a download."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace

from course.grading.identity.roster import Lms

# Moodle turns the underscores of a name into spaces, and gives its default group no number.
_MOODLE = re.compile(r"(?P<name>[^_]*)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(_.*)?")
_BLIND = re.compile(r"(?i)participante?|teilnehmer\W*in|teilnehmer|partecipante|résztvevő|участник")
_GROUP = re.compile(
    r"(?i)(?<![^\W\d])(team|group|groupe|gruppe|gruppo|grupo|grupa|groep|équipe|equipo|csoport"
    r"|csapat|группа|команда|pair)(?![^\W\d])"
)
# Canvas writes a name in lower case, then the user's number, then the upload's.
_CANVAS_FILE = r"_(?:(?P<upload>\d{1,18})_.+|(?:text|link)\.html)"
_CANVAS_NAME = re.compile(r"[^A-Z .-]*")
_CANVAS_REST = re.compile(r"(?P<late>_LATE)?_(?P<number>\d+)" + _CANVAS_FILE)
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})" + _CANVAS_FILE)

GROUP_DOUBT = "it came in what looks like a Moodle group download, whose numbers are the groups'"
_CANVAS_DOUBT = "its Canvas file name could hold more than one user number"


@dataclass(frozen=True)
class Origin:
    """What a file's path says about its author."""

    label: str
    name: str = ""  # empty if marking is blind, or if only a folder's name is known
    lms: Lms = ""
    number: str = ""
    doubt: str = ""  # why the number may not be this person's
    download: str = ""  # the folder that holds the download
    anonymous: bool = False
    late: bool = False
    upload: int = 0  # Canvas numbers its uploads in order
    loose: bool = False  # nothing but the file's own name says whose it is


def moodle_origin(part: str) -> Origin | None:
    if not (found := _MOODLE.fullmatch(unicodedata.normalize("NFC", part))):
        return None
    name, number = found["name"], found["number"] or ""
    blind = bool(_BLIND.fullmatch(name))
    return Origin(
        f"{name} ({number})" if number else name,
        "" if blind else name,
        "moodle",
        number,
        GROUP_DOUBT if not number or _GROUP.search(name) else "",
        anonymous=blind,
    )


def canvas_readings(part: str) -> list[Origin]:
    """There are several if a group's name ends in a number, or a file's name starts with one."""
    part = unicodedata.normalize("NFC", part)[:300]
    if found := _CANVAS_ANONYMOUS.fullmatch(part):
        upload = int(found["upload"] or 0)
        return [
            Origin(f"anon ({found['id']})", anonymous=True, late=bool(found["late"]), upload=upload)
        ]
    readings: list[Origin] = []
    for cut in (mark.start() for mark in re.finditer("_", part)):
        name, found = part[:cut], _CANVAS_REST.fullmatch(part, cut)
        # Canvas takes the underscores off any number inside a name, but not off one at its end.
        if found and _CANVAS_NAME.fullmatch(name) and not re.search(r"_\d+_", name):
            number, late, upload = found["number"], bool(found["late"]), int(found["upload"] or 0)
            label = f"{name} ({number})".strip()
            readings.append(Origin(label, name, "canvas", number, late=late, upload=upload))
    return readings


def likeliest(readings: list[Origin], uploads: Collection[int]) -> Origin:
    """`uploads` are the certain upload numbers of the same download, which lie close together."""
    if len(readings) == 1:
        return readings[0]
    low, high = min(uploads, default=0) / 2, 2 * max(uploads, default=0)
    fitting = [reading for reading in readings if low < reading.upload < high]
    return fitting[0] if len(fitting) == 1 else replace(readings[0], doubt=_CANVAS_DOUBT)
