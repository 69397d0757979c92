"""Turn an answer's outputs into a verdict. The grader does this outside the student's process."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from helpers.selfcheck.comparing import agrees, form_of, has_decimal_commas, same_form

Outcome = Literal["right", "wrong", "crashed", "not attempted"]
# Slips that any question can meet, beside its own known mistakes.
COMMON_HINTS = {
    "writes_a_decimal_comma": "Python reads 0,53 as two numbers. Write a decimal point: 0.53.",
    "uses_the_ready_made_method": "Your answer uses a ready-made method, which earns no points "
    "here. The task is to write the method yourself.",
}


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    hint: str = ""
    mistake: str | None = None  # which known mistake this is, if any
    detail: str = ""  # may quote inputs or outputs, so only the self-check shows it


@dataclass(frozen=True)
class Trial:
    """One call of an answer. `truth` stays with the judge; only `inputs` reach the answer."""

    inputs: dict[str, Any]
    truth: Any = None


class Fault(Exception):
    """Raised by a judge: the name of the known mistake (or None), and what was measured."""

    def __init__(self, mistake: str | None, measured: str = "") -> None:
        super().__init__(measured)
        self.mistake = mistake


@dataclass(frozen=True)
class ExpectedOutputs:
    """A test that holds the right outputs, and those of each known mistake."""

    calls: list[dict[str, Any]] | None
    expected: list[Any]
    mistaken: dict[str, list[Any]]
    tolerance: float
    relative: float = 0.0

    def judge(self, outputs: Sequence[Any]) -> None:
        misses = self._misses(outputs, self.expected)
        if not misses:
            return
        for mistake, mistaken in self.mistaken.items():
            if not self._misses(outputs, mistaken):
                raise Fault(mistake)
        got, expected, where = outputs[misses[0]], self.expected[misses[0]], ""
        if self.calls is None and has_decimal_commas(got, expected):
            raise Fault("writes_a_decimal_comma")
        # Where the labels are right, the fault lies under one of them.
        while isinstance(got, dict) and isinstance(expected, dict) and {*got} == {*expected}:
            key = next(key for key in expected if self._misses([got[key]], [expected[key]]))
            got, expected, where = got[key], expected[key], f" for {key!r}"
        if _is_mixed(expected) and isinstance(got, list) and len(got) == len(expected):
            k = self._misses(got, expected)[0]
            got, expected, where = got[k], expected[k], f"{where} as item {k + 1}"
        if not same_form(got, expected):
            raise Fault(None, f"You gave {form_of(got)}{where}; give {form_of(expected)}.")
        if self.calls is None:
            raise Fault(None)
        inputs = ", ".join(f"{key}={value}" for key, value in self.calls[misses[0]].items())
        case = f"With {inputs}" if len(inputs) < 100 and "\n" not in inputs else "In one example"
        raise Fault(None, f"{case} you gave {_brief(got)}{where}, not {_brief(expected)}.")

    def _misses(self, outputs: Sequence[Any], wanted: Sequence[Any]) -> list[int]:
        pairs = enumerate(zip(outputs, wanted, strict=True))
        return [k for k, (a, b) in pairs if not agrees(a, b, self.tolerance, self.relative)]


@dataclass(frozen=True)
class Criteria:
    """A test of behaviour: `criteria` sees every trial with its output, and raises a Fault."""

    trials: list[Trial]
    criteria: Callable[[list[Trial], list[Any]], None]
    calls: list[dict[str, Any]] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "calls", [trial.inputs for trial in self.trials])

    def judge(self, outputs: Sequence[Any]) -> None:
        if len(outputs) != len(self.trials):
            raise Fault(None)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.criteria(self.trials, list(outputs))


def judge(
    test: ExpectedOutputs | Criteria, reply: Mapping[str, Any], hints: Mapping[str, str], hint: str
) -> Verdict:
    """Judge a reply from `ask`. `hints` are those of the known mistakes; `hint` serves the rest."""
    if reply["status"] == "missing":
        return Verdict("not attempted")
    if reply["status"] == "crashed":
        return Verdict("crashed", f"It stopped with {reply['error']}.", detail=reply["detail"])
    try:
        if reply["status"] == "ready-made":
            raise Fault("uses_the_ready_made_method", reply["detail"])
        test.judge(reply["outputs"])
    except Fault as fault:
        hints = {**COMMON_HINTS, **hints}
        known = fault.mistake if fault.mistake in hints else None
        return Verdict("wrong", hints[known] if known else hint, known, str(fault))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return Verdict("wrong", f"The result does not have the form that is asked for. {hint}")
    return Verdict("right")


def chosen_letters(answer: Any) -> set[str]:
    """Read "b", "(B)", "a, c", "a and c", "ac" or ["a", "c"] as a set of letters."""
    parts = answer if isinstance(answer, list) else [answer]
    text = re.sub(r"\band\b", "", " ".join(map(str, parts)).casefold())
    return set(re.findall(r"\w", text))


def _is_mixed(value: Any) -> bool:
    """Whether this is a list of unlike things, such as slopes and a score."""
    return isinstance(value, list) and len({form_of(item) for item in value}) > 1


def _brief(value: Any) -> str:
    text = re.sub(r"(\.\d{4})\d+(?!\d*e)", r"\1", " ".join(str(value).split()))
    return text if len(text) <= 120 else f"{text[:120]} ..."
