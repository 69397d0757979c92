"""The self-check under each answer, and the asking and judging that it shares with the grader."""

from helpers.selfcheck.judging import Fault, Trial
from helpers.selfcheck.session import SelfCheck

__all__ = ["Fault", "SelfCheck", "Trial"]
