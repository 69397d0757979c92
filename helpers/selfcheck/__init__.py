"""The self-check under each answer, and the asking and judging that it shares with the grader."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from helpers.selfcheck.check import SelfCheck
    from helpers.selfcheck.judging import Fault, Trial

__all__ = ["Fault", "SelfCheck", "Trial"]
_HOMES = {"Fault": "judging", "SelfCheck": "check", "Trial": "judging"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that reading the time limit does not load pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
