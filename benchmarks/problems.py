"""The made-up data, the models and the stopwatch that the explanation benchmarks share."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MODELS = ["logistic pipeline", "mixed-type pipeline", "random forest", "gradient boosting"]
TRAINING_ROWS = 1_000

Problem = tuple[Any, pd.DataFrame, np.ndarray]


def problem(name: str, n: int, p: int = 8) -> Problem:
    """Return the named classifier, fitted, and ``n`` test rows of ``p`` features with targets."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(TRAINING_ROWS + n, p))
    y = rng.binomial(1, expit(x @ np.linspace(1.5, 0, p) + x[:, 0] * x[:, 1]))
    X = pd.DataFrame(x, columns=[f"x{j}" for j in range(p)])
    model: Any
    if name == "mixed-type pipeline":
        X["x1"] = pd.qcut(X["x1"], 5, labels=list("abcde")).astype(str)
        X["x2"] = pd.qcut(X["x2"], 3, labels=["low", "middle", "high"])
        X["x3"] = (10 * X["x3"]).round().astype(int)
        X["x4"] = X["x4"].mask(rng.random(len(X)) < 0.1)
        encode = make_column_transformer(
            (OneHotEncoder(), ["x1", "x2"]),
            (make_pipeline(SimpleImputer(), StandardScaler()), list(X.columns.drop(["x1", "x2"]))),
        )
        model = make_pipeline(encode, LogisticRegression())
    else:
        model = {
            "logistic pipeline": make_pipeline(StandardScaler(), LogisticRegression()),
            "random forest": RandomForestClassifier(50, max_depth=8, random_state=0),
            "gradient boosting": HistGradientBoostingClassifier(max_iter=50, random_state=0),
        }[name]
    return model.fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS]), X[TRAINING_ROWS:], y[TRAINING_ROWS:]


def race(*runs: Callable[[], object], budget: float = 2.0) -> list[float]:
    """Return each run's best processor time. They take turns until ``budget`` seconds are spent."""
    rounds: list[list[float]] = []
    while sum(map(sum, rounds)) < budget and len(rounds) < 20:
        rounds.append([seconds(run) for run in runs])
    return np.min(rounds, axis=0).tolist()


def seconds(run: Callable[[], object]) -> float:
    started = time.process_time()
    run()
    return time.process_time() - started


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
