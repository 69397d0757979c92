"""Hidden reference tests of linear-models."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

STANDARDISED = "09-standardised-linear-models"
CORRELATED = "10-correlated-features"

common_scale = Calculation(
    name="common_scale",
    title="Kilometres against stops",
    points=1,
    chapter=STANDARDISED,
    numbers={
        "beta": [[0.3, 2.5], [0.25, 3.0], [0.35, 2.0], [0.3, 3.5]],
        "sd": [[40, 2.0], [44, 1.6], [36, 1.8], [42, 1.5]],
        "sd_y": steps(18, 24, 1),
    },
    practice={"beta": [0.5, 4.0], "sd": [30, 1.5], "sd_y": 20},
    tolerance=0.02,
    hint="For each feature, find the minutes that one standard deviation of it is worth. "
    "Then express those minutes in standard deviations of the target.",
)


@common_scale.oracle
def slopes_in_standard_units(beta: list[float], sd: list[float], sd_y: float) -> Any:
    return [slope / (sd_y / spread) for slope, spread in zip(beta, sd, strict=True)]


@common_scale.mistake(
    "These are minutes per standard deviation. A fully standardised coefficient has no unit, "
    "so the target must be rescaled too."
)
def leaves_the_target_in_minutes(beta: list[float], sd: list[float], sd_y: float) -> Any:
    return np.multiply(beta, sd)


@common_scale.mistake(
    "Your ratio of standard deviations is upside down. Write out the units: minutes per "
    "kilometre, times your ratio, must leave none."
)
def inverts_the_ratio(beta: list[float], sd: list[float], sd_y: float) -> Any:
    return np.divide(beta, sd) * sd_y


@common_scale.mistake("You used variances. The numbers given are the ones to use, unsquared.")
def uses_variances(beta: list[float], sd: list[float], sd_y: float) -> Any:
    return np.multiply(beta, np.square(sd)) / sd_y**2


def draw_regressions(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n, names in [(9, ["km", "stops"]), (12, ["weight", "age", "height"])]:
        p = len(names)
        z = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
        X = pd.DataFrame((z + 4) * rng.uniform(2, 30, p), columns=names).round(2)
        y = 200 + 10 * z @ (rng.uniform(1, 2, p) * (-1) ** np.arange(p)) + rng.normal(0, 4, n)
        cases.append({"X": X, "y": y.round(2)})
    return cases


def slopes(X: Any, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y, rcond=None)[0][1:]


standardised_fit = Function(
    name="standardised_fit",
    title="Standardised coefficients for any table",
    points=2,
    chapter=STANDARDISED,
    draw=draw_regressions,
    ready_made=("coefficients",),
    hint="Fit one least-squares model, with an intercept, to all the columns. Then rescale each "
    "slope as in question 1, and label it with its column's name.",
)


@standardised_fit.oracle
def solve_the_correlations(X: pd.DataFrame, y: np.ndarray) -> Any:
    correlation = np.corrcoef(X, y, rowvar=False)
    return pd.Series(np.linalg.solve(correlation[:-1, :-1], correlation[:-1, -1]), X.columns)


@standardised_fit.also_right
def standardise_before_the_fit(X: pd.DataFrame, y: np.ndarray) -> Any:
    fitted = slopes((X - X.mean()) / X.std(ddof=1), (y - y.mean()) / y.std(ddof=1))
    return pd.Series(fitted, X.columns).sort_values().round(3)


@standardised_fit.mistake(
    "Every value is slightly too large. pandas divides by n - 1 in std, and NumPy by n. "
    "Use the same ddof for the features and the target."
)
def mixes_two_standard_deviations(X: pd.DataFrame, y: np.ndarray) -> Any:
    return slopes(X, y) * X.std() / y.std()


@standardised_fit.mistake("You standardised the features only. Standardise the target as well.")
def standardises_only_the_features(X: pd.DataFrame, y: np.ndarray) -> Any:
    return slopes(X, y) * X.std(ddof=0)


@standardised_fit.mistake(
    "These are the correlations with y, which take one feature at a time. A coefficient holds "
    "the other features fixed, so fit them all together."
)
def fits_each_feature_alone(X: pd.DataFrame, y: np.ndarray) -> Any:
    return {name: np.corrcoef(X[name], y)[0, 1] for name in X}


@standardised_fit.mistake(
    "Your fit is forced through the origin. Give it an intercept, or centre X and y first."
)
def fits_without_an_intercept(X: pd.DataFrame, y: np.ndarray) -> Any:
    return np.linalg.lstsq(X, y, rcond=None)[0] * X.std(ddof=0) / y.std()


def draw_equations(rng: np.random.Generator) -> list[dict[str, Any]]:
    return [
        {
            "tilde": (rng.uniform(0.2, 0.8, p) * (-1) ** np.arange(p)).round(2),
            "means": rng.uniform(5, 60, p).round(1),
            "sds": rng.uniform(2, 9, p).round(1),
            "mean_y": round(rng.uniform(50, 150), 1),
            "sd_y": round(rng.uniform(12, 30), 1),
        }
        for p in (2, 3, 4)
    ]


raw_equation = Function(
    name="raw_equation",
    title="Back to raw units",
    points=2,
    chapter=STANDARDISED,
    draw=draw_equations,
    hint="Multiply the standardised equation by sd_y and add mean_y. Collect what multiplies "
    "each raw feature; all that is left is the intercept. Return the intercept first.",
)


@raw_equation.oracle
def read_off_predictions(tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float) -> Any:
    origin_and_unit_steps = np.vstack([np.zeros(len(tilde)), np.eye(len(tilde))])
    predictions = mean_y + sd_y * ((origin_and_unit_steps - means) / sds) @ tilde
    return {"intercept": predictions[0], "slopes": predictions[1:] - predictions[0]}


@raw_equation.also_right
def one_term_at_a_time(tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float) -> Any:
    beta = [value * sd_y / sd for value, sd in zip(tilde, sds, strict=True)]
    return [round(mean_y - sum(beta * means), 3), pd.Series(beta).round(3)]


@raw_equation.mistake(
    "The slopes are right, but mean_y is the prediction at the mean row. The intercept is the "
    "prediction where every raw feature is zero."
)
def takes_the_mean_as_the_intercept(
    tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float
) -> Any:
    return mean_y, tilde * sd_y / sds


@raw_equation.mistake(
    "The slopes are right, but your intercept uses the standardised coefficients. "
    "The means are in raw units, so they go with the raw slopes."
)
def mixes_units_in_the_intercept(
    tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float
) -> Any:
    return mean_y - tilde @ means, tilde * sd_y / sds


@raw_equation.mistake(
    "You standardised the coefficients a second time. To go back, turn the ratio of standard "
    "deviations over."
)
def standardises_again(tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float) -> Any:
    beta = tilde * sds / sd_y
    return mean_y - beta @ means, beta


@raw_equation.mistake(
    "The numbers are right, but the pair is the wrong way round. Return the intercept first, "
    "and then the array of slopes."
)
def returns_the_slopes_first(tilde: Any, means: Any, sds: Any, mean_y: float, sd_y: float) -> Any:
    beta = tilde * sd_y / sds
    return beta, mean_y - beta @ means


group_spread = Calculation(
    name="group_spread",
    title="Small coefficients, together",
    points=2,
    chapter=CORRELATED,
    numbers={"k": [4, 5, 6], "each": steps(0.04, 0.07, 0.01), "rho": steps(0.6, 0.85, 0.05)},
    practice={"k": 3, "each": 0.1, "rho": 0.4},
    tolerance=0.002,
    hint="The variance of a sum is the sum of the variances plus twice the covariance of each "
    "pair. Count the pairs, and take the square root last. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)


@group_spread.oracle
def quadratic_form(k: int, each: float, rho: float) -> Any:
    weights = np.full(k, each)
    return np.sqrt(weights @ np.where(np.eye(k), 1, rho) @ weights)


@group_spread.mistake(
    "This would hold for uncorrelated sensors. These move together, so add the cross terms."
)
def leaves_out_the_cross_terms(k: int, each: float, rho: float) -> Any:
    return each * np.sqrt(k)


@group_spread.mistake(
    "You added the coefficients, which is right only at a correlation of 1. Work with variances."
)
def adds_the_coefficients(k: int, each: float, rho: float) -> Any:
    return each * k


@group_spread.mistake(
    "You counted each pair once. Multiply out (a + b) squared to see how often a pair appears."
)
def counts_each_pair_once(k: int, each: float, rho: float) -> Any:
    return each * np.sqrt(k + k * (k - 1) * rho / 2)


@group_spread.mistake("This is the variance of the sum. The question asks for its square root.")
def stops_at_the_variance(k: int, each: float, rho: float) -> Any:
    return each**2 * (k + k * (k - 1) * rho)


def draw_pairs(rng: np.random.Generator) -> list[Trial]:
    sizes = [rng.uniform(3, 4), rng.uniform(16, 20)]
    return [
        Trial({"n": 1000, "size": round(size, 1), "seed": int(rng.integers(2**31))})
        for size in sizes
    ]


def sending_order(n: int, seed: int) -> np.ndarray:
    """A table often suits another size too, so its cells travel in an order that the seed sets."""
    return np.random.default_rng([seed, 1]).permutation(3 * n)


def call_with_size(answer: Callable[..., Any], n: int, size: float, seed: int) -> Any:
    table = answer(n, size, np.random.default_rng(seed))
    labelled = isinstance(table, dict | pd.DataFrame)
    values = np.asarray(pd.DataFrame(table)[["x1", "x2", "y"]] if labelled else table)
    return values.ravel()[sending_order(n, seed)] if values.shape == (n, 3) else str(values.shape)


def judge_pairs(trials: list[Trial], outputs: list[Any]) -> None:
    for trial, output in zip(trials, outputs, strict=True):
        n, size, seed = (trial.inputs[name] for name in ("n", "size", "seed"))
        if isinstance(output, str):
            raise Fault(None, f"You gave the shape {output}, not n rows and 3 columns.")
        cells = np.empty(3 * n)
        cells[sending_order(n, seed)] = np.array(output, dtype=float)
        table = cells.reshape(n, 3)
        rho, with_x1, with_x2 = np.corrcoef(table.T)[[0, 0, 1], [1, 2, 2]]
        if abs(rho) > 1 - 1e-12:
            raise Fault("copies_the_feature")
        tilde = np.array([with_x1 - rho * with_x2, with_x2 - rho * with_x1]) / (1 - rho**2)
        if not np.isfinite(tilde).all():
            raise Fault(None, "A column is constant or has missing values.")
        if (r_squared := tilde @ [with_x1, with_x2]) < 0.9:
            raise Fault(None, f"R² is {r_squared:.2f}, so y holds too much beside x1 and x2.")
        if size <= abs(tilde).min() and abs(tilde).max() <= 2 * size:
            continue
        measured = f"For size {size} the coefficients are {tilde[0]:.2f} and {tilde[1]:.2f}."
        if abs(rho) < 0.3:
            raise Fault("inflates_the_raw_weights", measured)
        if rho * tilde[0] * tilde[1] > 0:
            raise Fault("lets_the_terms_add_up", measured)
        raise Fault("misses_the_size" if abs(tilde).min() > 1 else None, measured)


cancelling_pair = Behaviour(
    name="cancelling_pair",
    title="Large coefficients, made to order",
    points=3,
    chapter=CORRELATED,
    draw=draw_pairs,
    probe=call_with_size,
    criteria=judge_pairs,
    hint="A standardised coefficient is the spread of one term over the spread of y. "
    "Look for two terms that each vary a lot while their total varies little.",
)


@cancelling_pair.also_right
def opposed_features(n: int, size: float, rng: np.random.Generator) -> Any:
    common, y = 0.7 * size * rng.uniform(-1, 1, n), rng.uniform(-0.5, 0.5, n)
    return np.column_stack([y / 2 + common, y / 2 - common, y])


@cancelling_pair.mistake(
    "Your features are unrelated, so large raw weights make y vary more and standardising takes "
    "them back. Change how the features relate to each other."
)
def inflates_the_raw_weights(n: int, size: float, rng: np.random.Generator) -> Any:
    x1, x2 = rng.normal(size=(2, n))
    return pd.DataFrame({"x1": x1, "x2": x2, "y": 1.5 * size * (x1 - x2)})


@cancelling_pair.mistake(
    "Your two terms move together, so y varies more than either. Make one work against the other."
)
def lets_the_terms_add_up(n: int, size: float, rng: np.random.Generator) -> Any:
    x1 = rng.normal(size=n)
    x2 = x1 + rng.normal(size=n) / size
    return pd.DataFrame({"x1": x1, "x2": x2, "y": x1 + x2})


@cancelling_pair.mistake(
    "One feature is an exact linear function of the other, so the coefficients are not "
    "determined. Let them differ a little."
)
def copies_the_feature(n: int, size: float, rng: np.random.Generator) -> Any:
    x1 = rng.normal(size=n)
    return pd.DataFrame({"x1": x1, "x2": 2 * x1, "y": size * x1})


@cancelling_pair.mistake(
    "The terms cancel, but not by the amount asked for. Work out how the coefficients depend on "
    "the gap between your features, and set that gap from `size`."
)
def misses_the_size(n: int, size: float, rng: np.random.Generator) -> Any:
    x1 = rng.normal(size=n)
    x2 = x1 + 0.1 * rng.normal(size=n)
    return pd.DataFrame({"x1": x1, "x2": x2, "y": x1 - x2})


def draw_flat_clouds(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for p in (3, 4):
        z = rng.normal(size=(60, p))
        z[:, 0] = z[:, 1:] @ rng.uniform(0.5, 1.5, p - 1) + 0.15 * z[:, 0]
        units = rng.permutation([1.0, 4.0, 15.0, 50.0][:p])
        X = pd.DataFrame((z + 3) * units, columns=[f"x{j + 1}" for j in range(p)])
        cases.append({"X": X.round(2)})
    return cases


def call_for_either_sign(answer: Callable[..., Any], X: pd.DataFrame) -> Any:
    value, direction = answer(X)
    if isinstance(direction, dict | pd.Series) and set(direction.keys()) == set(X.columns):
        direction = [direction[name] for name in X.columns]
    direction = np.asarray(direction, dtype=float).squeeze()
    return {"eigenvalue": value, "direction": -direction if direction.flat[0] < 0 else direction}


weakest_direction = Function(
    name="weakest_direction",
    title="Find the hidden identity",
    points=2,
    chapter=CORRELATED,
    draw=draw_flat_clouds,
    probe=call_for_either_sign,
    tolerance=0.002,
    ready_made=("collinearity",),
    hint="Decompose the p by p correlation matrix. np.linalg.eigh sorts its eigenvalues, "
    "whereas np.linalg.eig returns them in no fixed order.",
)


@weakest_direction.oracle
def last_singular_vector(X: pd.DataFrame) -> Any:
    _, singular, directions = np.linalg.svd((X - X.mean()) / X.std(ddof=0), full_matrices=False)
    return singular[-1] ** 2 / len(X), directions[-1]


@weakest_direction.also_right
def last_principal_component(X: pd.DataFrame) -> Any:
    values, vectors = np.linalg.eig(np.cov(((X - X.mean()) / X.std(ddof=0)).T))
    return values.min(), pd.Series(-vectors[:, values.argmin()], X.columns).sort_values()


@weakest_direction.mistake(
    "You decomposed the covariance matrix, whose eigenvalues change with the features' units. "
    "Use the correlation matrix."
)
def uses_the_covariance_matrix(X: pd.DataFrame) -> Any:
    values, vectors = np.linalg.eigh(X.cov())
    return values[0], vectors[:, 0]


@weakest_direction.mistake(
    "The eigenvalue is right, but you took a row of the matrix of eigenvectors. "
    "NumPy keeps each eigenvector in a column."
)
def takes_a_row_of_the_eigenvectors(X: pd.DataFrame) -> Any:
    values, vectors = np.linalg.eigh(X.corr())
    return values[0], vectors[0]


@weakest_direction.mistake(
    "This is the direction in which the rows vary most. An identity lies where they vary least."
)
def takes_the_largest_eigenvalue(X: pd.DataFrame) -> Any:
    values, vectors = np.linalg.eigh(X.corr())
    return values[-1], vectors[:, -1]


small_eigenvalue = Choice(
    name="small_eigenvalue",
    title="What a small eigenvalue tells you",
    points=2,
    chapter=CORRELATED,
    hint="Ask what goes into a correlation matrix of the features, and what does not.",
    options=[
        Option(
            "Some weighted sum of the standardised features is nearly constant.",
            "An eigenvalue is the variance of the weighted sum that its eigenvector describes.",
        ),
        Option(
            "One of the four features has almost no effect on the target.",
            "The matrix is computed from the features alone. Ask how it could know which of them "
            "the target depends on.",
            mistake="reads_an_eigenvalue_as_a_switched_off_feature",
        ),
        Option(
            "At least one feature can be predicted almost exactly from the other three.",
            "Solve the nearly constant sum for the feature with the largest weight in it.",
        ),
        Option(
            "Two of the features must have a correlation close to 1 or −1.",
            "An identity can involve three features or more. Think of a total beside its "
            "independent parts, and of how strongly it correlates with any one of them.",
            mistake="looks_only_at_pairs",
        ),
        Option(
            "Quite different sets of coefficients give nearly the same predictions on these rows.",
            "Moving the coefficients along the weak direction hardly changes any prediction.",
        ),
        Option(
            "Dropping the last principal component cannot cost much R².",
            "Little variance in the features need not mean little of the target. Look again at "
            "where y lies in the cancelling pair that you built.",
            mistake="takes_the_weak_direction_as_disposable",
        ),
    ],
)

pruning_plan = Written(
    name="pruning_plan",
    title="A plan to prune the model",
    chapter=CORRELATED,
    rubric=[
        "It judges the plan for the thermometers, with a reason or a calculation.",
        "It judges the claim about the two meters, and says what their coefficients suggest.",
        "It says how far the coefficient of `event_guests` can be read as a typical effect.",
        "It names a check that you would run before removing anything.",
    ],
)
