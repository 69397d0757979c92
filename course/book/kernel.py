"""Run code cells in a fresh kernel of this interpreter."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

CELL_SECONDS = 600
THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL")


class CellError(Exception):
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


def files_named_in(page: Path) -> list[Path]:
    """Return the scripts and data files beside a page that the page names."""
    text = page.read_text(encoding="utf-8")
    return [
        path
        for path in sorted(page.parent.iterdir())
        if path.is_file() and path.suffix not in (".md", ".bib") and path.stem in text
    ]


def run_cells(root: Path, page: Path, sources: list[str]) -> list[list[NotebookNode]]:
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
        for path in files_named_in(page):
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
        raise CellError(position, "\n".join(cell.outputs[-1].traceback[1:])) from error
    except CellTimeoutError as error:
        raise CellError(position, f"It was still running after {CELL_SECONDS} s.") from error
    except DeadKernelError as error:
        raise CellError(position, "Python stopped while running it.") from error
    stderr = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    if stderr:
        raise CellError(position, f"It warned or wrote to stderr; remove the cause:\n{stderr}")
