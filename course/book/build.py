"""Build the site: run the pages side by side, then let Sphinx render them."""

import importlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from tqdm import tqdm
from yaml import YAMLError

from course.book.kernel import environment
from course.book.pages import executed_page
from course.errors import CourseError

MOST_KERNELS = 8


def build_book(root: Path) -> Path:
    """Build the book in `root` and return its front page. Any fault raises `CourseError`."""
    root = root.resolve()
    run_pages(root)
    if warnings := render_site(root):
        raise CourseError(f"The book has faults. Mend them and build again.\n{warnings}")
    return root / "_build" / "html" / "index.html"


def run_pages(root: Path) -> None:
    """Run every page of the table of contents, and report all that fail at once."""
    pages = _listed_pages(root)
    # Matplotlib announces its first font scan on stderr, which would fail a page.
    importlib.import_module("matplotlib.font_manager")
    faults = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS))
    try:
        runs = [pool.submit(executed_page, root, page) for page in pages]
        for run in tqdm(
            as_completed(runs), "Running the pages", len(runs), unit="page", disable=None
        ):
            try:
                run.result()
            except CourseError as fault:
                faults.append(str(fault).rstrip())
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        raise CourseError("\n\n".join(sorted(faults)))


def render_site(root: Path) -> str:
    """Write the pages that changed as HTML, and return Sphinx's warnings."""
    print("Writing the site ...", file=sys.stderr)
    # Sphinx warns only about the pages it reads, so it keeps its memory only after a clean run.
    clean = root / "_build" / ".doctrees" / "clean"
    if not clean.exists():
        shutil.rmtree(clean.parent, ignore_errors=True)
    clean.unlink(missing_ok=True)
    sphinx = subprocess.run(
        [sys.executable, "-m", "course.book.render"],
        cwd=root,
        env=environment(root),
        capture_output=True,
        encoding="utf-8",
    )
    warnings = sphinx.stderr.replace(f"{root}{os.sep}", "").strip()
    if sphinx.returncode:
        raise CourseError(f"Sphinx could not write the site.\n{warnings}")
    if not warnings:
        clean.touch()
    return warnings


def _listed_pages(root: Path) -> list[Path]:
    for name in ("_config.yml", "_toc.yml"):
        if not (root / name).is_file():
            raise CourseError(f"{root} has no {name}. Run this in the course's top folder.")
    try:
        pages = [root / f"{name}.md" for name in parse_toc_yaml(root / "_toc.yml")]
    except (MalformedError, YAMLError) as error:
        raise CourseError(f"_toc.yml is not a valid table of contents: {error}") from error
    if absent := [page.relative_to(root).as_posix() for page in pages if not page.is_file()]:
        raise CourseError(
            f"_toc.yml lists pages that do not exist: {', '.join(absent)}. "
            "Write them or take them off the list."
        )
    return pages
