"""The course's files besides its two packages. A wheel carries them, and `init` copies them."""

from pathlib import Path

_CONTENTS = """
    .ci .github .gitignore CHANGELOG.md LICENSE Makefile README.md _config.yml _toc.yml benchmarks
    chapters course.toml docs environment.yml exercises hatch_build.py nbgrader_config.py
    pyproject.toml scripts solutions tests uv.lock
"""
_GENERATED = {"__pycache__", ".ipynb_checkpoints", "bundle"}


def files_under(root: Path, names: str = _CONTENTS) -> list[Path]:
    """Paths from `root`. Students' work and results are never among these names."""
    found = [path for name in names.split() for path in (root / name, *(root / name).rglob("*"))]
    relative = [path.relative_to(root) for path in found if path.is_file()]
    return [
        path
        for path in relative
        if not _GENERATED.intersection(path.parts) and not path.match("solutions/*/*.ipynb")
    ]
