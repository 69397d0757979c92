import gc
import os
import warnings
from pathlib import Path

import pytest
from filelock import FileLock

from course.book.build import build_book
from course.book.chromium import find_chromium
from course.errors import CourseError
from course.home import find_root

# Tests run side by side, and draw on no screen.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    try:
        chromium = find_chromium()
    except CourseError as error:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip(str(error))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    """Built once for all workers, since a second build would replace it under its readers."""
    shared = tmp_path_factory.getbasetemp()
    done = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "site-is-built"
    with FileLock(done.with_suffix(".lock")):
        if not done.exists():
            done.write_text(str(build_book(find_root()).parent), encoding="utf-8")
    return Path(done.read_text(encoding="utf-8"))


@pytest.fixture(scope="module", autouse=True)
def no_inherited_garbage(request):
    """A file that turns warnings into errors must not be blamed for an earlier file's sockets."""
    if request.node.get_closest_marker("filterwarnings"):
        with warnings.catch_warnings(action="ignore"):
            gc.collect()
