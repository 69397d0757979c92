"""Run Sphinx on the book in the current folder, with nothing but warnings on stderr.

This is a process of its own, so that the reference page imports that book's `helpers`.
"""

import sys
from pathlib import Path

from jupyter_book.sphinx import build_sphinx
from sphinx.util.console import nocolor

if __name__ == "__main__":
    root, outdir = Path.cwd(), Path(sys.argv[1])
    nocolor()
    outcome = build_sphinx(
        root,
        outdir,
        path_config=root / "_config.yml",
        noconfig=True,
        confoverrides={"external_toc_path": "_toc.yml", "latex_individualpages": False},
        quiet=True,
    )
    sys.exit(isinstance(outcome, BaseException))
