"""Compare an answer with an expected value by meaning, not by form."""

from typing import Any

import numpy as np


def agrees(got: Any, expected: Any, tolerance: float, relative: float = 0.0) -> bool:
    """Whether two plain values say the same, to within `tolerance + relative * |expected|`."""
    if isinstance(got, dict) and isinstance(expected, dict):
        return got.keys() == expected.keys() and all(
            agrees(got[key], expected[key], tolerance, relative) for key in expected
        )
    got, expected = _unlabelled(got), _unlabelled(expected)
    ours, theirs = _numbers(expected), _numbers(got)
    if ours is not None:
        return (
            theirs is not None
            and theirs.shape == ours.shape
            # The last term lets an answer that sits exactly on the limit pass.
            and bool(np.allclose(theirs, ours, relative, tolerance + 1e-12, equal_nan=True))
        )
    if isinstance(expected, list):
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and all(agrees(a, b, tolerance, relative) for a, b in zip(got, expected, strict=True))
        )
    if isinstance(got, str) and isinstance(expected, str):
        return got.strip().casefold() == expected.strip().casefold()
    return bool(got == expected)


def same_form(got: Any, expected: Any) -> bool:
    """Whether an answer has the right size and labels, whatever its numbers."""
    return agrees(got, expected, tolerance=np.finfo(float).max / 2)


def has_decimal_commas(got: Any, expected: Any) -> bool:
    """Whether fractions came as too many whole numbers, which is how Python reads 0,53."""
    if not isinstance(got, list) or not all(type(item) is int for item in got):
        return False
    wanted = _numbers(_unlabelled(expected))
    if wanted is None or not np.any(wanted % 1):
        return False
    return wanted.size < len(got) <= 2 * wanted.size


def form_of(value: Any) -> str:
    """Describe a value without showing its numbers."""
    if isinstance(value, dict):
        return f"values labelled {', '.join(value)}"
    numbers = _numbers(value)
    if numbers is None:
        if isinstance(value, list):
            return f"{len(value)} items"
        return "None" if value is None else "text or another object"
    if not np.isfinite(numbers).all():
        return "missing or infinite values"
    if numbers.ndim > 1:
        return f"an array of shape {numbers.shape}"
    return f"{numbers.size} numbers" if numbers.ndim else "one number"


def _unlabelled(value: Any) -> Any:
    return list(value.values()) if isinstance(value, dict) else value


def _numbers(value: Any) -> np.ndarray | None:
    """The value as an array without axes of length one, or None if it is not made of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        return None
    return array.astype(float).squeeze() if array.dtype.kind in "biuf" else None
