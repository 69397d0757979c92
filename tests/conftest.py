import gc
import os
import warnings

import pytest

from course.book.chromium import find_chromium
from course.errors import CourseError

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


@pytest.fixture(scope="module", autouse=True)
def no_inherited_garbage(request):
    """A file that turns warnings into errors must not be blamed for an earlier file's sockets."""
    if request.node.get_closest_marker("filterwarnings"):
        with warnings.catch_warnings(action="ignore"):
            gc.collect()
