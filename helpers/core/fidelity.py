"""Fidelity: how closely a simple stand-in follows the model's predictions."""

from dataclasses import dataclass

import numpy as np

from helpers.core.results import OutputResult

ROUNDING = 1e-12  # Predictions that differ by less than this share of their size count as equal.


@dataclass(frozen=True, eq=False, repr=False)
class Surrogate(OutputResult):
    """A stand-in for the model, with its ``fidelity`` and that estimate's standard error."""

    fidelity: float
    fidelity_error: float

    def _fidelity_on(self, rows: str) -> str:
        if np.isnan(self.fidelity):
            return f"Fidelity is undefined: the model predicts the same for all {rows}."
        return (
            f"Fidelity on {rows}: R² = {self.fidelity:.3f} "
            f"(standard error {self.fidelity_error:.3f})."
        )


def measure_fidelity(predictions: np.ndarray, imitations: np.ndarray) -> tuple[float, float]:
    """Return R² against the model's predictions (not the targets), and its standard error."""
    if np.ptp(predictions) <= ROUNDING * np.abs(predictions).max():
        return np.nan, np.nan
    missed = ((predictions - imitations) / predictions.std()) ** 2
    total = ((predictions - predictions.mean()) / predictions.std()) ** 2
    # R² is one minus a ratio of two means, and each row pulls on both of them.
    influence = missed - missed.mean() * total
    return float(1 - missed.mean()), float(influence.std(ddof=1) / np.sqrt(len(influence)))
