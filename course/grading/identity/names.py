"""Compare names as Moodle, Canvas, rosters and folders spell them."""

import functools
import os
import re
import unicodedata

from helpers.selfcheck.personal import normalised_id

_SHORTEST_NAME = 3  # letters


@functools.lru_cache(maxsize=65_536)
def name_key(name: str) -> str:
    """Letters and digits in lower case, without accents, run together as Canvas writes them."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def spellings(name: str) -> set[str]:
    """The keys of a name with the family name first or last."""
    words = name.split()
    return {name_key("".join(words[k:] + words[:k])) for k in range(len(words))} - {""}


def same_name(one: str, other: str) -> bool:
    return name_key(one) in spellings(other) or name_key(other) in spellings(one)


def related_names(one: str, other: str) -> bool:
    """Whether one could have become the other, as by a new surname. A hidden name could be any."""
    if not one or not other or same_name(one, other):
        return True
    if " " in one and " " in other:
        return bool({*map(name_key, one.split())} & {*map(name_key, other.split())} - {""})
    # Canvas runs the words together, so only the two ends can be compared.
    ends = [
        (a[::way], b[::way]) for a in spellings(one) for b in spellings(other) for way in (1, -1)
    ]
    return any(len(os.path.commonprefix(pair)) >= _SHORTEST_NAME for pair in ends)


def id_key(text: str) -> str:
    """Spreadsheets drop leading zeros, so they tell nobody apart."""
    return normalised_id(text).lstrip("0") or text[:1]
