"""Build the site: run the pages side by side, then let Sphinx render them."""

import importlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from tqdm import tqdm

from course.book.kernel import environment
from course.book.pages import executed_page
from course.book.toc import read_toc
from course.errors import CourseError

MAX_KERNELS = 8


def build_book(root: Path) -> Path:
    """Build the book in `root` and return its front page. Any fault raises `CourseError`."""
    root = root.resolve()
    read_toc(root)  # A folder that holds no book must not gain a _build.
    with build_lock(root):
        run_pages(root)
        if warnings := render_site(root):
            raise CourseError(f"The book has faults. Mend them and build again.\n{warnings}")
    return root / "_build" / "html" / "index.html"


def build_lock(root: Path) -> FileLock:
    """Return the lock under which a second build waits for the first."""
    (root / "_build").mkdir(exist_ok=True)
    return FileLock(root / "_build" / "build.lock")


def run_pages(root: Path) -> None:
    """Run every page of the table of contents, and report all that fail at once."""
    pages = [root / f"{entry.docname}.md" for entry in read_toc(root)]
    # Matplotlib announces its first font scan on stderr, which would fail a page.
    importlib.import_module("matplotlib.font_manager")
    errors = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS))
    try:
        runs = [pool.submit(executed_page, root, page) for page in pages]
        for run in tqdm(
            as_completed(runs), "Running the pages", len(runs), unit="page", disable=None
        ):
            try:
                run.result()
            except CourseError as error:
                errors.append(str(error).rstrip())
    finally:
        pool.shutdown(cancel_futures=True)
    if errors:
        raise CourseError("\n\n".join(sorted(errors)))


def render_site(root: Path) -> str:
    """Write the whole site anew, parsing only the pages that changed. Return Sphinx's warnings."""
    print("Writing the site ...", file=sys.stderr)
    site, draft = root / "_build" / "html", root / "_build" / "sphinx" / "html"
    # Many warnings come only as a page is parsed, so doctrees are kept only after a clean run.
    if draft.exists():  # The last run did not finish.
        shutil.rmtree(draft.parent)
    sphinx = subprocess.run(
        [sys.executable, "-m", "course.book.run_sphinx", draft],
        cwd=root,
        env=environment(root),
        capture_output=True,
        encoding="utf-8",
    )
    warnings = sphinx.stderr.replace(f"{root}{os.sep}", "").strip()
    if sphinx.returncode:
        raise CourseError(f"Sphinx could not write the site.\n{warnings}")
    if warnings:
        shutil.rmtree(draft.parent / ".doctrees")
    with TemporaryDirectory(dir=draft.parent) as trash:  # Two renames, as someone may be reading.
        if site.exists():
            site.rename(Path(trash, "html"))
        draft.rename(site)
    return warnings
