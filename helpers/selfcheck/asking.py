"""Get an answer out of a notebook. This runs beside the student's code, so it judges nothing."""

import contextlib
import functools
import io
import warnings
from collections.abc import Callable, Mapping
from typing import Any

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


def ask(
    namespace: Mapping[str, Any],
    name: str,
    calls: list[dict[str, Any]] | None = None,
    probe: str | None = None,
) -> dict[str, Any]:
    """Read the variable `name`, or call the function `name` once for each set of inputs."""
    answer = namespace.get(name, ...)
    if answer is ...:
        return {"status": "missing"}
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(_Discard()):
            warnings.simplefilter("ignore")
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
