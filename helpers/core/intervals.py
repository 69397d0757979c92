"""A 95% interval for an estimate whose error is close to a mean of one term a row."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Interval(NamedTuple):
    """The ends of a 95% interval, and the standard error behind them."""

    low: np.ndarray
    high: np.ndarray
    error: np.ndarray


def interval(
    estimate: np.ndarray, error: np.ndarray, freedom: int, skew: np.ndarray | float = 0.0
) -> Interval:
    """Return Student's interval, reaching further on the side of the long tail.

    Rows that happen to miss a long tail give both a low estimate and a small standard error, so a
    symmetric interval falls short on that side. With T = (estimate - truth) / error, and s the
    estimate's skewness, this cubic (Hall's transformation) is nearly free of skew::

        g(T) = T + s * T² / 3 + s² * T³ / 27 + s / 6

    The interval holds each truth for which g(T) lies within Student's limits.
    """

    def end(limit: float) -> np.ndarray:
        shifted = limit - skew / 6
        root = np.cbrt(1 + skew * shifted)
        return estimate - error * 3 * shifted / (root**2 + root + 1)  # The T with g(T) = limit.

    limit = stdtrit(freedom, 0.975)
    return Interval(end(limit), end(-limit), error)


def skew_of_mean(terms: np.ndarray) -> np.ndarray:
    """Return the skewness of the mean down each column: that of its terms, over the root of n."""
    deviations = terms - terms.mean(axis=0)
    spread = deviations.std(axis=0)
    standardized = deviations / np.where(spread > 0, spread, 1)
    return (standardized**2 * standardized).mean(axis=0) / np.sqrt(len(terms))


def standard_error(terms: np.ndarray) -> np.ndarray:
    """Return the standard error of the mean down each column. One row cannot give one."""
    if len(terms) < 2:
        return np.full(terms.shape[1:], np.nan)
    return terms.std(axis=0, ddof=1) / np.sqrt(len(terms))
