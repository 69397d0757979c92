"""Show a line of progress once work has run long enough for someone to wonder."""

import sys
from collections.abc import Iterable, Iterator, Sized
from threading import Lock
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 3.0
SECONDS_BETWEEN_LINES = 0.5

_line_in_use = Lock()


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and say how far ``what`` has got. Only the outermost loop speaks."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    # A single step has no progress to show, so it leaves the line to the loops inside it.
    if total == 1 or not _someone_is_watching() or not _line_in_use.acquire(blocking=False):
        yield from items
        return
    started, width = monotonic(), 0
    due = started + QUIET_SECONDS
    try:
        for done, item in enumerate(items, start=1):
            yield item
            if (now := monotonic()) >= due and done != total:
                line = f"{what}: {done}"
                if total:
                    line += f" of {total}, about {(now - started) * (total / done - 1):.0f} s left"
                width, due = max(width, len(line)), now + SECONDS_BETWEEN_LINES
                print(f"\r{line:{width}}", end="", flush=True)
    finally:
        _line_in_use.release()
        if width:
            print(f"\r{'':{width}}\r", end="", flush=True)


def _someone_is_watching() -> bool:
    """Say whether output goes to a terminal, or to a notebook that a person is running.

    A program that runs a notebook, to build or grade it, tells the kernel that nobody can type.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if request := getattr(shell, "parent_header", None):
        return bool(request["content"].get("allow_stdin"))
    return sys.stdout.isatty()
