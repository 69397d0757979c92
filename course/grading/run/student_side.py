"""What runs inside the student's process, be it a sandbox or a kernel. It only answers."""

import ast
import asyncio
import builtins
import inspect
import io
import json
import multiprocessing.context
import random
import sys
import threading
import warnings
from typing import Any, NoReturn

import numpy as np
import tqdm.std
from IPython.core.interactiveshell import InteractiveShell

from helpers.selfcheck.asking import ask, use_copy_on_write
from helpers.selfcheck.values import from_json

_ENTROPY = random.Random()


class _CountingSink(io.TextIOBase):
    """Output is never kept, so no flood can fill memory or disk."""

    characters = 0
    encoding = "utf-8"

    def write(self, text: str) -> int:
        self.characters += len(text)
        return len(text)


def serve(message: str) -> str:
    """Answer "start", "ask REQUEST" or "run SOURCE". A cell's last statement has "run:NUMBER"."""
    verb, _, body = message.partition(" ")
    shell = InteractiveShell.instance()
    if verb == "start":
        _start(shell)
        return "{}"
    sys.stdout = sys.stderr = sink = _CountingSink()
    # A kernel is inside an event loop, and a fork is not. Code must run alike in both.
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        if verb == "ask":
            _seed()
            with warnings.catch_warnings(action="ignore"):
                return json.dumps(ask(shell.user_ns, **from_json(body)))
        output_number = int(verb.partition(":")[2] or 0)
        return json.dumps({**_run(shell, body, output_number), "printed": sink.characters})
    finally:
        asyncio._set_running_loop(loop)
        sys.stdout = sys.stderr = _CountingSink()


def _start(shell: InteractiveShell) -> None:
    warnings.simplefilter("ignore")
    use_copy_on_write()
    shell.user_ns.update(exit=sys.exit, quit=sys.exit, input=_no_keyboard)
    shell.execution_count = 0
    builtins.breakpoint = lambda *_, **__: None
    sys.modules["tqdm.notebook"] = tqdm.std  # the notebook's progress bar needs a browser
    # ThreadPool takes a lock meant for processes, which needs shared memory.
    multiprocessing.context.BaseContext.Lock = threading.Lock  # type: ignore[assignment]
    # An unseeded default_rng() then draws the same numbers in every regrade.
    np.random.bit_generator.randbits = _ENTROPY.getrandbits  # type: ignore[attr-defined]
    _seed()


def _seed() -> None:
    _ENTROPY.seed(0)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  (students may use the global generator)


def _no_keyboard(*_: object) -> NoReturn:
    raise EOFError("nobody is there to type an input while a notebook is graded")


def _run(shell: InteractiveShell, source: str, output_number: int) -> dict[str, Any]:
    try:
        try:
            tree = shell.compile.ast_parse(source + "\n")
        except SyntaxError:
            tree = shell.compile.ast_parse(shell.transform_cell(source))
        shown = None
        if output_number and tree.body and isinstance(tree.body[-1], ast.Expr):
            shown = ast.Expression(tree.body.pop().value)
        _evaluate(shell, tree, "exec")
        value = shown and _evaluate(shell, shown, "eval")
        if value is not None and not source.rstrip().endswith(";"):
            shell.displayhook.update_user_ns(value)  # sets `_`, unless the student has taken it
            shell.user_ns["_oh"][output_number] = shell.user_ns[f"_{output_number}"] = value
    except BaseException as error:
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        undefined = error.name if isinstance(error, NameError) else None
        return {"error": kind, "detail": str(error)[:200], "undefined": str(undefined)}
    return {}


def _evaluate(shell: InteractiveShell, tree: ast.AST, mode: str) -> Any:
    with shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
        code = shell.compile(tree, "<cell>", mode)
    value = eval(code, shell.user_ns)
    return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value
