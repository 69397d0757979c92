"""Keep a page's outputs for as long as its code, and all that the code uses, stay the same."""

import hashlib
import json
import sys
from importlib.metadata import version
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.book import kernel

LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")


def _dependency_digest(root: Path, page: Path) -> str:
    """Digest everything outside a page on which its outputs depend."""
    helpers = [
        path
        for path in sorted((root / "helpers").rglob("*"))
        if path.is_file() and not {"selfcheck", "__pycache__"} & set(path.relative_to(root).parts)
    ]
    digest = hashlib.sha256(repr([sys.version, *map(version, LIBRARIES)]).encode())
    for path in [Path(kernel.__file__), *helpers, *kernel.files_named_in(page)]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def cached_outputs(root: Path, page: Path, sources: list[str]) -> list[list[NotebookNode]]:
    """Return each source's outputs. Only a clean run is kept, so a failure recurs."""
    key = [_dependency_digest(root, page), sources]
    record = root / "_build" / "outputs" / f"{page.stem}.json"
    if record.exists():
        kept = json.loads(record.read_text(encoding="utf-8"))
        if kept["key"] == key:
            return nbformat.from_dict(kept["outputs"])
    outputs = kernel.run_cells(root, page, sources)
    record.parent.mkdir(parents=True, exist_ok=True)
    draft = record.with_suffix(".part")
    draft.write_text(json.dumps({"key": key, "outputs": outputs}), encoding="utf-8")
    draft.replace(record)
    return outputs
