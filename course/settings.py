"""The course's settings, from course.toml. The file and each of its keys are optional."""

import functools
import hashlib
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import webencodings

from course.errors import CourseError

FILE_NAME = "course.toml"
_PUBLIC_SEED = "public"
_IN_EVERY_PACK = ("matplotlib", "numpy", "pandas", "scipy", "sklearn")


@dataclass(frozen=True)
class Settings:
    title: str
    seed: str = _PUBLIC_SEED
    libraries: tuple[str, ...] = ()  # modules that the grader loads ahead

    @property
    def salt(self) -> str:
        """What personal numbers take from the seed. Students get this, and not the seed."""
        return "" if self.seed == _PUBLIC_SEED else hashlib.sha256(self.seed.encode()).hexdigest()

    @property
    def allowed_libraries(self) -> list[str]:
        return sorted({*_IN_EVERY_PACK, *(name.partition(".")[0] for name in self.libraries)})


def load_settings(root: Path) -> Settings:
    path = root / FILE_NAME
    return _parsed(path, path.read_bytes() if path.is_file() else b"")


@functools.cache  # so that a warning is given once
def _parsed(path: Path, data: bytes) -> Settings:
    try:
        table = tomllib.loads(webencodings.decode(data, "utf-8", errors="strict")[0])
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise CourseError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    title = table.pop("title", None) or _default_title(path.parent)
    seed, libraries = table.pop("seed", _PUBLIC_SEED), table.pop("libraries", [])
    if not isinstance(title, str) or not isinstance(seed, str):
        raise CourseError(f"In {path}, write the title and the seed between double quotes.")
    if not isinstance(libraries, list) or not all(map(_is_module_name, libraries)):
        raise CourseError(f'In {path}, list libraries as they are imported: ["seaborn", "sympy"].')
    if table:
        print(f"course: {path} sets {', '.join(table)}, which has no effect.", file=sys.stderr)
    return Settings(title, seed, tuple(libraries))


def _is_module_name(name: object) -> bool:
    return isinstance(name, str) and all(part.isidentifier() for part in name.split("."))


def _default_title(root: Path) -> str:
    """The book's title, if the course has a book."""
    if not (book := root / "_config.yml").is_file():
        return root.name
    import yaml

    return str(yaml.safe_load(book.read_bytes()).get("title", root.name))
