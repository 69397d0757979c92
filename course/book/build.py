"""Build the site: run the pages side by side, then let Sphinx render them."""

import hashlib
import importlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from tqdm import tqdm
from yaml import YAMLError

from course.book.kernel import environment, fingerprint
from course.book.pages import executed_page
from course.errors import CourseError

MOST_KERNELS = 8
SOURCE_FOLDERS = ("chapters", "exercises", "helpers")
RENDERERS = ("myst-nb", "pydata-sphinx-theme", "sphinx", "sphinx-book-theme")
TITLE = re.compile(rb"^# .*|\Z", re.MULTILINE)


def build_book(root: Path) -> Path:
    """Build the book in `root` and return its front page. Any fault raises `CourseError`."""
    root = root.resolve()
    front_page = root / "_build" / "html" / "index.html"
    record = root / "_build" / ".doctrees" / "sources"
    _listed_pages(root)  # A folder that holds no book must not gain a _build.
    with build_lock(root):
        sources = _sources(root)
        if front_page.exists() and _holds(record, sources):
            return front_page
        record.unlink(missing_ok=True)
        run_pages(root)
        if warnings := render_site(root):
            raise CourseError(f"The book has faults. Mend them and build again.\n{warnings}")
        record.write_text(sources, encoding="utf-8")
    return front_page


def build_lock(root: Path) -> FileLock:
    """Return the lock under which a second build waits for the first."""
    (root / "_build").mkdir(exist_ok=True)
    return FileLock(root / "_build" / "build.lock")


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
    frame = _frame(root)
    if not _holds(clean, frame):
        for folder in (".doctrees", "html", "jupyter_execute"):
            shutil.rmtree(root / "_build" / folder, ignore_errors=True)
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
        clean.write_text(frame, encoding="utf-8")
    return warnings


def _holds(record: Path, digest: str) -> bool:
    return record.exists() and record.read_text(encoding="utf-8") == digest


def _sources(root: Path) -> str:
    """Digest all that the site is made from."""
    digest = hashlib.sha256((_frame(root) + fingerprint(root, _listed_pages(root)[0])).encode())
    for folder in SOURCE_FOLDERS:
        for path in sorted((root / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(bytes(path.relative_to(root)) + path.read_bytes())
    return digest.hexdigest()


def _frame(root: Path) -> str:
    """Digest what every page shares: the settings, the look, and the titles in the navigation."""
    here = Path(__file__).parent
    tools = sorted([*here.glob("*.py"), *here.glob("static/*")])
    shared = [path.read_bytes() for path in (root / "_config.yml", root / "_toc.yml", *tools)]
    titles = [TITLE.findall(page.read_bytes())[0] for page in _listed_pages(root)]
    return hashlib.sha256(repr([shared, titles, *map(version, RENDERERS)]).encode()).hexdigest()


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
