"""The kinds of question. Each `solutions/<assignment>/questions.py` is written with these."""

from course.questions.calculation import Calculation, steps
from course.questions.choice import Choice, Option
from course.questions.function import Behaviour, Function
from course.questions.written import Written

__all__ = ["Behaviour", "Calculation", "Choice", "Function", "Option", "Written", "steps"]
