"""Put the book, the exercises and the solutions into the wheel, for `course init`."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for path in runpy.run_path(str(root / "course" / "contents.py"))["files_under"](root):
            build_data["force_include"][str(root / path)] = f"course/bundle/{path.as_posix()}"
