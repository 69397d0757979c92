"""Simulate how often the 95% intervals of `helpers` hold the truth, and null features mislead.

A model is fitted once. Its importance in the population is measured on 500,000 rows, and then
each of many new test sets gives an interval, through the public function.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer
from threadpoolctl import threadpool_limits

import helpers

Data = tuple[pd.DataFrame, np.ndarray]
Draw = Callable[[int, np.random.Generator], Data]
Explain = Callable[..., Any]

POPULATION = 500_000
TRAINING_ROWS = 300
SIZES = (100, 1000)
MSE = "neg_mean_squared_error"
REAL_AND_NULL = {"real": ["x1"], "null": ["x3"]}
REAL = {"real": ["x1"]}


def orders(n: int, rng: np.random.Generator) -> Data:
    """The book's late orders, with a third feature that is pure noise."""
    X, y = helpers.late_orders(n, seed=rng)
    return X.assign(x3=rng.normal(size=n)), y


def amounts(n: int, rng: np.random.Generator) -> Data:
    """The same features and weights, with the weighted sum plus normal noise as the target."""
    x1, other, x3, noise = rng.normal(size=(4, n))
    x2 = 0.8 * x1 + 0.6 * other
    return pd.DataFrame({"x1": x1, "x2": x2, "x3": x3}), -1 + 1.5 * x1 + 1.5 * x2 + noise


def skewed_amounts(n: int, rng: np.random.Generator) -> Data:
    """The amounts, with x1 replaced by its exponential, which has a long right tail."""
    X, y = amounts(n, rng)
    return X.assign(x1=np.exp(X["x1"])), y + 1.5 * (np.exp(X["x1"]) - X["x1"]).to_numpy()


def training(draw: Draw) -> Data:
    return draw(TRAINING_ROWS, np.random.default_rng(0))


def fit(draw: Draw, rows: Data) -> Any:
    return (helpers.demo_pipeline() if draw is orders else LinearRegression()).fit(*rows)


def population(draw: Draw) -> Data:
    return draw(POPULATION, np.random.default_rng(1))


def samples(draw: Draw, n: int, n_sets: int) -> Iterator[tuple[Data, np.random.Generator]]:
    rng = np.random.default_rng([2, n])
    return ((draw(n, rng), rng) for _ in range(n_sets))


def line(*cells: object) -> None:
    shown = [f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(shown), "|", flush=True)


def header(*names: str) -> None:
    print()
    line(*names)
    line(*["---"] * len(names))


def tally(low: np.ndarray, high: np.ndarray, truth: float) -> tuple[float, float, float]:
    """Return the shares of intervals that hold the truth, lie below it, and lie above it."""
    return ((low <= truth) & (truth <= high)).mean(), (high < truth).mean(), (low > truth).mean()


def covers_symmetric(estimate: np.ndarray, error: np.ndarray, n: int, truth: float) -> float:
    return float((np.abs(estimate - truth) <= stdtrit(n - 1, 0.975) * error).mean())


def simulate(explain: Explain, draw: Draw, n: int, n_sets: int) -> np.ndarray:
    """Return the estimate, low, high and error, each of shape (features, sets)."""
    results = (explain(*data, random_state=rng) for data, rng in samples(draw, n, n_sets))
    return np.array([[r.repeats.mean(axis=1), *r.interval] for r in results]).transpose(1, 2, 0)


def importances(n_sets: int) -> None:
    header(
        "Score",
        "Feature",
        "Rows",
        "Covers",
        "Too low",
        "Too high",
        "Symmetric",
        "Symmetric, uncorrected",
        "Width ratio",
    )
    for label, scoring, draw, groups in [
        ("ROC AUC", "roc_auc", orders, REAL_AND_NULL),
        ("Brier", "neg_brier_score", orders, REAL_AND_NULL),
        ("MSE", MSE, amounts, REAL_AND_NULL),
        ("MSE", MSE, skewed_amounts, {"lognormal": ["x1"]}),
    ]:
        model = fit(draw, training(draw))
        explain = partial(helpers.permutation_importance, model, scoring=scoring, groups=groups)
        truths = explain(*population(draw), n_repeats=6).repeats.mean(axis=1)
        for n in SIZES:
            found = simulate(explain, draw, n, n_sets)
            for name, truth, *parts in zip(groups, truths, *found, strict=True):
                estimate, low, high, error = parts
                moved = (n - 1) / n
                ratio = np.median((high - low) / (2 * stdtrit(n - 1, 0.975) * error))
                line(
                    label,
                    name,
                    n,
                    *tally(low, high, truth),
                    covers_symmetric(estimate / moved, error, n, truth),
                    covers_symmetric(estimate, error * moved, n, truth),
                    f"{ratio:.2f}",
                )


def bands(n_sets: int) -> None:
    header("Curve", "Grid value", "Rows", "Covers", "Too low", "Too high", "Symmetric")
    grid = [-2.0, 0.0, 2.0]
    for label, draw, feature, shown in [
        ("Probability", orders, "x1", range(3)),
        ("Amount, other feature lognormal", skewed_amounts, "x2", [1]),
    ]:
        model = fit(draw, training(draw))
        explain = partial(helpers.partial_dependence, model, feature=feature, grid=grid)
        truths = explain(population(draw)[0]).average
        for n in SIZES:
            results = (explain(X) for (X, _), _ in samples(draw, n, n_sets))
            found = np.array([[result.average, *result.interval] for result in results])
            for g in shown:
                estimate, low, high, error = found[:, :, g].T
                symmetric = covers_symmetric(estimate, error, n, truths[g])
                line(label, f"{grid[g]:g}", n, *tally(low, high, truths[g]), symmetric)


def other_routes(n_sets: int) -> None:
    header("Method", "Score", "Rows", "Sets", "Covers", "Too low", "Too high")
    shuffled: Explain = helpers.permutation_importance
    residual: Explain = helpers.conditional_importance
    subgroups: Explain = partial(residual, method="subgroups")
    dropped: Explain = partial(helpers.drop_column_importance, train=training(amounts))
    own = make_scorer(lambda y, predictions: -np.mean((y - predictions) ** 2))
    # A shuffle of residuals is the exact conditional shuffle here, so it is the truth for both.
    for method, label, function, exact, scoring, draw, sets in [
        ("Permutation", "Average precision", shuffled, shuffled, "average_precision", orders, 10),
        ("Permutation", "F1", shuffled, shuffled, "f1", orders, 10),
        ("Permutation, bootstrap", "Own MSE", shuffled, shuffled, own, amounts, 3),
        ("Conditional, residuals", "Brier", residual, residual, "neg_brier_score", orders, 10),
        ("Conditional, residuals", "MSE", residual, residual, MSE, amounts, 10),
        ("Conditional, subgroups", "MSE", subgroups, residual, MSE, amounts, 3),
        ("Drop-column", "MSE", dropped, dropped, MSE, amounts, 10),
    ]:
        model, count = fit(draw, training(draw)), sets * n_sets // 40
        options: dict[str, Any] = {"scoring": MSE if scoring is own else scoring, "groups": REAL}
        repeats = {} if exact is dropped else {"n_repeats": 2}
        truth = exact(model, *population(draw), **options, **repeats).repeats.mean()
        explain = partial(function, model, scoring=scoring, groups=REAL)
        _, low, high, _ = simulate(explain, draw, SIZES[0], count)
        line(method, label, SIZES[0], count, *tally(low, high, truth))

    # Least squares is unbiased, so its mean PDP is the true one. Its mean importance is simulated.
    n, count, model = 200, n_sets // 20, fit(amounts, training(amounts))
    fits = [fit(amounts, data) for data, _ in samples(amounts, n // 2, 1000)]
    # Shuffling x1 costs 2 * (its coefficient) * Cov(x1, y - the other terms).
    truth = np.mean([2 * m.coef_[0] * (1.5 + 0.8 * (1.5 - m.coef_[1])) for m in fits])
    explain = partial(helpers.refit_importance, model, scoring=MSE, groups=REAL)
    _, low, high, _ = simulate(explain, amounts, n, count)
    line("Refit importance", "MSE", n, count, *tally(low, high, truth))
    curves = [
        helpers.refit_dependence(model, *data, "x1", grid=[1.0], random_state=rng).interval
        for data, rng in samples(amounts, n, count)
    ]
    low, high, _ = np.array(curves).transpose(1, 0, 2)
    line("Refit PDP at x1 = 1", "", n, count, *tally(low, high, -1 + 1.5))


def nulls(n_sets: int) -> None:
    header("Third feature", "Nulls", "Sets", "Reaches p = 0.05")
    for label, tie, weight, conditional, sets in [
        ("Useless, independent", 0.0, 0.0, True, n_sets // 20),
        ("Useless, correlation 0.9 with x1", 0.9, 0.0, True, n_sets // 20),
        ("Useless, correlation 0.9 with x1", 0.9, 0.0, False, n_sets // 40),
        ("Weight 0.3, independent", 0.0, 0.3, True, n_sets // 40),
    ]:
        passed = []
        for (X, y), rng in samples(amounts, TRAINING_ROWS + SIZES[0], sets):
            X = X.assign(x3=tie * X["x1"] + np.sqrt(1 - tie**2) * X["x3"])
            y = y + weight * X["x3"].to_numpy()
            train = X[:TRAINING_ROWS], y[:TRAINING_ROWS]
            result = helpers.compare_with_nulls(
                fit(amounts, train),
                X[TRAINING_ROWS:],
                y[TRAINING_ROWS:],
                train=train,
                scoring=MSE,
                groups={"x3": ["x3"]},
                conditional=conditional,
                random_state=rng,
            )
            passed.append(result.table["p_value"].iloc[0] <= 0.05)
        line(label, "conditional" if conditional else "plain", sets, float(np.mean(passed)))


PARTS = {"importances": importances, "bands": bands, "others": other_routes, "nulls": nulls}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=4000, help="test sets for the main tables")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    options = parser.parse_args()
    if options.sets < 40:
        parser.error("--sets must be at least 40: the slowest rows use a fortieth of it.")
    with threadpool_limits(1):
        for name in options.only:
            PARTS[name](options.sets)


if __name__ == "__main__":
    main()
