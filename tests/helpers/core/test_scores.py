import numpy as np
import pytest
from sklearn import metrics

from helpers.core.scores import SCORES

ORACLES = {
    "roc_auc": metrics.roc_auc_score,
    "neg_brier_score": lambda *a, **k: -metrics.brier_score_loss(*a, **k),
    "neg_log_loss": lambda *a, **k: -metrics.log_loss(*a, **k),
    "accuracy": metrics.accuracy_score,
    "neg_mean_squared_error": lambda *a, **k: -metrics.mean_squared_error(*a, **k),
    "neg_mean_absolute_error": lambda *a, **k: -metrics.mean_absolute_error(*a, **k),
    "r2": metrics.r2_score,
}


@pytest.mark.parametrize("name", SCORES)
def test_the_score_is_scikit_learns_and_an_influence_is_its_slope_in_a_rows_weight(name):
    rng = np.random.default_rng(0)
    n, nudge = 15, 1e-6
    y = rng.integers(2, size=n).astype(float)
    predictions = rng.integers(1, 6, size=(2, n)) / 6  # Plenty of ties.
    if name == "accuracy":
        predictions = predictions.round()
    scores, influences = SCORES[name].measure(y, predictions)
    for copy, score, influence in zip(predictions, scores, influences, strict=True):
        assert score == pytest.approx(ORACLES[name](y, copy))
        nudged = [ORACLES[name](y, copy, sample_weight=w) for w in 1 + nudge * np.eye(n)]
        assert influence == pytest.approx(n * (nudged - score) / nudge, abs=1e-4)
