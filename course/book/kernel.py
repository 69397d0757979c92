"""Run code cells in a fresh kernel of this interpreter, and remember what they showed."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

CELL_SECONDS = 600
LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL")


class CellFailure(Exception):
    """The cell at `position` raised, warned, hung or killed its kernel."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position


def environment(root: Path) -> dict[str, str]:
    """Return the variables under which a process imports this book's own `helpers`."""
    return {
        **os.environ,
        **{f"{library}_NUM_THREADS": "1" for library in THREAD_LIMITS},
        "PYTHONPATH": str(root),
        "PYTHONUTF8": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


def companions(page: Path) -> list[Path]:
    """Return the scripts and data files beside a page that the page names."""
    text = page.read_text(encoding="utf-8")
    return [
        path
        for path in sorted(page.parent.iterdir())
        if path.is_file() and path.suffix not in (".md", ".bib") and path.stem in text
    ]


def fingerprint(root: Path, page: Path) -> str:
    """Digest everything outside a page on which its outputs depend."""
    helpers = [
        path
        for path in sorted((root / "helpers").rglob("*"))
        if path.is_file() and not {"selfcheck", "__pycache__"} & set(path.relative_to(root).parts)
    ]
    digest = hashlib.sha256(repr([sys.version, *map(version, LIBRARIES)]).encode())
    for path in [Path(__file__), *helpers, *companions(page)]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def outputs_of(root: Path, page: Path, sources: list[str]) -> list[list[NotebookNode]]:
    """Return each source's outputs. Only a clean run is kept, so a failure recurs."""
    key = [fingerprint(root, page), sources]
    record = root / "_build" / "outputs" / f"{page.stem}.json"
    if record.exists():
        kept = json.loads(record.read_text(encoding="utf-8"))
        if kept["key"] == key:
            return nbformat.from_dict(kept["outputs"])
    outputs = _run(root, page, sources)
    record.parent.mkdir(parents=True, exist_ok=True)
    draft = record.with_suffix(".part")
    draft.write_text(json.dumps({"key": key, "outputs": outputs}), encoding="utf-8")
    draft.replace(record)
    return outputs


def _run(root: Path, page: Path, sources: list[str]) -> list[list[NotebookNode]]:
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    # With no folders to search, the only kernel is the running interpreter's own.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        nbformat.v4.new_notebook(cells=cells),
        km=manager,
        timeout=CELL_SECONDS,
        startup_timeout=CELL_SECONDS,
    )
    with tempfile.TemporaryDirectory() as scratch:
        for path in companions(page):
            shutil.copy(path, scratch)
        variables = {**environment(root), "IPYTHONDIR": str(Path(scratch, ".ipython"))}
        with client.setup_kernel(
            cwd=scratch, env=variables, stderr=subprocess.DEVNULL, cleanup_kc=True
        ):
            for position in range(len(cells)):
                _run_cell(client, position)
    return [cell.outputs for cell in cells]


def _run_cell(client: NotebookClient, position: int) -> None:
    cell = client.nb.cells[position]
    try:
        client.execute_cell(cell, position)
    except CellExecutionError as error:
        raise CellFailure(position, "\n".join(cell.outputs[-1].traceback[1:])) from error
    except CellTimeoutError as error:
        raise CellFailure(position, f"It was still running after {CELL_SECONDS} s.") from error
    except DeadKernelError as error:
        raise CellFailure(position, "Python stopped while running it.") from error
    stderr = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    if stderr:
        raise CellFailure(position, f"It warned or wrote to stderr; remove the cause:\n{stderr}")
