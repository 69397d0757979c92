"""Axes and labels, as all the plots make them."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

MOST_BARS = 12


def axes_for(ax: Axes | None, n_bars: float | None = None) -> Axes:
    """Return the caller's axes, or new ones, as tall as any horizontal bars need."""
    if ax is not None:
        return ax
    width, height = plt.rcParams["figure.figsize"]
    size = (width, height if n_bars is None else max(2.2, 1.1 + 0.42 * n_bars))
    return plt.subplots(figsize=size, layout="constrained")[1]


def name_bars(ax: Axes, names: Sequence[str]) -> None:
    """Name the horizontal bars from the top down."""
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")


def write_beside_bars(ax: Axes, numbers: Iterable[str]) -> None:
    """Write each bar's number in a column at the right, where no line can cross it."""
    for position, number in enumerate(numbers):
        ax.annotate(
            number,
            (1, position),
            xycoords=("axes fraction", "data"),
            xytext=(6, 0),
            textcoords="offset points",
            va="center",
            fontsize=11,
        )


def sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def show_number(number: float, *, signed: bool = False) -> str:
    """Write three significant digits, or a large number whole, with a true minus sign."""
    sign = "+" if signed and number != 0 else ""
    digits = ",.0f" if 99.95 <= abs(number) < 1e9 or number == 0 else "#.3g"
    return f"{number + 0.0:{sign}{digits}}".replace("-", "\N{MINUS SIGN}")


def show_numbers(numbers: Iterable[float], *, signed: bool = False) -> list[str]:
    """Write a column of numbers to the same decimals: those that give the largest three digits."""
    column = np.array(list(numbers), dtype=float)
    largest = np.abs(column).max()
    if not 1e-4 <= largest < 1e9:
        return [show_number(number, signed=signed) for number in column]
    decimals = max(2 - int(np.floor(np.log10(largest))), 0)
    form = f"{'+' * signed}z,.{decimals}f"  # z: no minus sign on a rounded zero
    return [format(number, form).replace("-", "\N{MINUS SIGN}") for number in column]


def show_value(value: Any) -> str:
    """Write one value of a feature, of whatever type."""
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        whole = float(value).is_integer() and abs(float(value)) < 1e9
        return f"{value:.0f}".replace("-", "\N{MINUS SIGN}") if whole else show_number(float(value))
    return str(value).removesuffix(" 00:00:00")


def largest_first(sizes: np.ndarray) -> tuple[np.ndarray, str]:
    """Return the positions of the sizes that fit in a plot, and a note if some do not."""
    order = np.argsort(-sizes, kind="stable")[:MOST_BARS]
    return order, f"\n(the largest {len(order)} of {len(sizes)})" if len(order) < len(sizes) else ""
