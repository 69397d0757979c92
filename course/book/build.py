"""Build the site: run the pages side by side, then let Sphinx render them."""

import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from subprocess import run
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
        futures = [pool.submit(executed_page, root, page) for page in pages]
        finished = as_completed(futures)
        for future in tqdm(finished, "Running the pages", len(pages), unit="page", disable=None):
            try:
                future.result()
            except CourseError as error:
                errors.append(str(error).rstrip())
    finally:
        pool.shutdown(cancel_futures=True)
    if errors:
        raise CourseError("\n\n".join(sorted(errors)))


def render_site(root: Path) -> str:
    """Write the site from nothing, so that no page is stale, and return Sphinx's warnings."""
    print("Writing the site ...", file=sys.stderr)
    variables = environment(root)
    variables["PYTHONPATH"] += f"{os.pathsep}{Path(__file__).parents[2]}"  # This very `course`.
    with TemporaryDirectory(dir=root / "_build") as scratch:
        site, draft = root / "_build" / "html", Path(scratch, "html")
        command = [sys.executable, "-m", "course.book.run_sphinx", str(draft)]
        sphinx = run(command, cwd=root, env=variables, capture_output=True, encoding="utf-8")
        warnings = sphinx.stderr.replace(f"{root}{os.sep}", "").strip()
        if sphinx.returncode:
            raise CourseError(f"Sphinx could not write the site.\n{warnings}")
        if site.exists():  # Renamed, not emptied, since someone may be reading it.
            site.rename(Path(scratch, "old"))
        draft.rename(site)
    return warnings
