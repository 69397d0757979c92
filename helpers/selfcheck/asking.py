"""Get an answer out of a notebook. This runs beside the student's code, so it judges nothing."""

import contextlib
import functools
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from helpers.selfcheck.ready_made import switched_off
from helpers.selfcheck.values import plain


def call_directly(answer: Callable[..., Any], **inputs: Any) -> Any:
    """The default probe. It passes inputs by position, so parameters may be renamed."""
    return answer(*inputs.values())


@functools.cache
def public_function(source: str) -> Callable[..., Any]:
    """The function that a piece of released source ends by naming `public`."""
    namespace: dict[str, Any] = {}
    exec(compile(source, "<the check>", "exec"), namespace)
    return namespace["public"]


def use_copy_on_write() -> None:
    """Make pandas 2 treat copies as pandas 3 does, so that an answer means the same on both."""
    if pd.__version__.startswith("2."):
        pd.options.mode.copy_on_write = True


def ask(
    namespace: Mapping[str, Any],
    name: str,
    calls: list[dict[str, Any]] | None = None,
    probe: str | None = None,
    ready_made: Sequence[str] = (),
    allowed: Sequence[str] = (),
) -> dict[str, Any]:
    """Read the variable `name`, or call the function `name` once for each set of inputs."""
    answer = namespace.get(name, ...)
    if answer is ...:
        return {"status": "missing"}
    with switched_off(ready_made, allowed) as used, contextlib.redirect_stdout(_Discard()):
        reply = _reply(answer, calls, probe)
    return {"status": "ready-made", "detail": f"It calls `{used[0]}`."} if used else reply


def _reply(answer: Any, calls: list[dict[str, Any]] | None, probe: str | None) -> dict[str, Any]:
    try:
        if calls is None:
            return {"status": "answered", "outputs": [plain(answer)]}
        call = public_function(probe) if probe else call_directly
        return {"status": "answered", "outputs": [plain(call(answer, **c)) for c in calls]}
    except NotImplementedError:
        return {"status": "missing"}
    except (Exception, SystemExit) as error:
        builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return {"status": "crashed", "error": builtin.__name__, "detail": str(error)[:600]}


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
