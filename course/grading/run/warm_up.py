"""Do once in the fork server what every notebook would do first."""

import contextlib
import gc
import importlib
import sys
import tempfile
from typing import NamedTuple


class Preload(NamedTuple):
    modules: list[str]
    ready_made: list[list[str]]  # each question's list


def warm_up(preload: Preload) -> None:
    gc.disable()
    # Matplotlib finds its fonts through the home folder, which a fork cannot reach.
    own = (
        "helpers.selfcheck.check",
        "course.grading.run.student_side",
        "matplotlib.font_manager",
    )
    for module in (*own, "resource", *preload.modules):
        with contextlib.suppress(ImportError):  # a notebook that needs it will report it
            importlib.import_module(module)
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    from helpers.selfcheck.ready_made import switched_off

    with tempfile.TemporaryDirectory() as profile:
        config = Config(HistoryManager={"enabled": False})
        InteractiveShell.instance(config=config, ipython_dir=profile)
    for names in preload.ready_made:
        with switched_off(names, ()):
            pass
    _use_the_libraries()
    gc.freeze()  # or each fork's first collection would copy every page
    gc.enable()


def _use_the_libraries() -> None:
    """They put off part of their loading until they are first used."""
    import pandas as pd

    table = pd.DataFrame({"x": [0.0, 1.0, 2.0, 3.0], "y": [0, 1, 0, 1]})
    table.groupby("y").mean()
    if linear_model := sys.modules.get("sklearn.linear_model"):
        linear_model.LogisticRegression().fit(table[["x"]], table["y"]).predict(table[["x"]])
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.plot(table["x"])
        pyplot.close()
