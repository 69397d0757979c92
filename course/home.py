"""Where the course's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
BUNDLE = PACKAGE / "bundle"  # the course's files as a wheel carries them


def find_root() -> Path:
    """The course around the current folder, or else the one that this package came with."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "solutions").is_dir():
            return folder
    return BUNDLE if BUNDLE.is_dir() else PACKAGE.parent


def assignment_names(root: Path) -> list[str]:
    return sorted(path.parent.name for path in root.glob("solutions/*/questions.py"))
