"""What runs inside the student's process, be it a sandbox or a kernel. It only answers."""

import builtins
import io
import json
import random
import sys
import warnings
from typing import Any, NoReturn

import numpy as np
import tqdm.std
from IPython.core.interactiveshell import InteractiveShell

from helpers.selfcheck.asking import ask
from helpers.selfcheck.values import unpack

_ENTROPY = random.Random()


class _CountingSink(io.TextIOBase):
    """Output is never kept, so no flood can fill memory or disk."""

    characters = 0
    encoding = "utf-8"

    def write(self, text: str) -> int:
        self.characters += len(text)
        return len(text)


def serve(message: str) -> str:
    """Answer "run SOURCE" or "ask REQUEST" with JSON."""
    verb, _, body = message.partition(" ")
    shell = InteractiveShell.instance()
    if verb == "start":
        _start(shell)
        return "{}"
    sys.stdout = sys.stderr = sink = _CountingSink()
    try:
        if verb == "ask":
            _seed()
            return json.dumps(ask(shell.user_ns, **unpack(body)))
        return json.dumps({**_run(shell, body), "printed": sink.characters})
    finally:
        sys.stdout = sys.stderr = _CountingSink()


def _start(shell: InteractiveShell) -> None:
    warnings.simplefilter("ignore")
    shell.user_ns.update(exit=sys.exit, quit=sys.exit, input=_no_keyboard)
    builtins.breakpoint = lambda *_, **__: None
    sys.modules["tqdm.notebook"] = tqdm.std  # the notebook's progress bar needs a browser
    # An unseeded default_rng() then draws the same numbers in every regrade.
    np.random.bit_generator.randbits = _ENTROPY.getrandbits  # type: ignore[attr-defined]
    _seed()


def _seed() -> None:
    _ENTROPY.seed(0)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  (students may use the global generator)


def _no_keyboard(*_: object) -> NoReturn:
    raise EOFError("nobody is there to type an input while a notebook is graded")


def _run(shell: InteractiveShell, source: str) -> dict[str, Any]:
    try:
        try:
            code = shell.compile(source + "\n", "<cell>", "exec")
        except SyntaxError:
            code = shell.compile(shell.transform_cell(source), "<cell>", "exec")
        exec(code, shell.user_ns)
    except BaseException as error:
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return {"error": kind, "detail": str(error)[:200]}
    return {}
