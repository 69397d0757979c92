"""The pass mark of keep_feature is fair to sound rules and stops the known mistakes."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from course.assignment import load_assignment
from course.home import find_root
from course.release.solved import solved_notebook

ASSIGNMENT = load_assignment(find_root(), "noise-feature")
QUESTION = ASSIGNMENT.questions["keep_feature"]
MARKS = QUESTION.draw.__globals__


@pytest.fixture(scope="module")
def notebook():
    namespace = {}
    for cell in solved_notebook(ASSIGNMENT).cells:
        if cell.id.startswith("given-") or cell.id == "answer-keep_feature":
            exec(cell.source, namespace)
    return namespace


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(1)
    return [trial for _ in range(12) for trial in QUESTION.draw(rng)]


def keep_rate_bounds(rule, trials):
    """Exact 99% intervals for the false-keep rate, and for the power at each of the two sizes."""
    kept = np.array([QUESTION.probe(rule, **trial.inputs)["keep"] for trial in trials])
    real, rows = (np.array([trial.truth[key] for trial in trials]) for key in ("real", "rows"))
    groups = ~real, real & (rows == MARKS["SMALL"]), real & (rows == MARKS["LARGE"])
    return [binomtest(kept[g].sum(), g.sum()).proportion_ci(0.99) for g in groups]


def chance_of_passing(false_keep_rate, powers):
    # The noise comes in two sizes. A count with unequal rates has thinner tails than the
    # binomial with their mean, so pooling them errs on the safe side.
    few_false = binom.cdf(MARKS["MOST_FALSE_KEEPS"], MARKS["WITHOUT_EFFECT"], false_keep_rate)
    return few_false * binom.sf(MARKS["FEWEST_TRUE_KEEPS"] - 1, MARKS["WITH_EFFECT"], powers).prod()


def refits_with_shuffled_copies(X_fit, y_fit, X_val, y_val, fit, losses, rng):
    def size(x3):
        return abs(fit(np.column_stack([X_fit[:, :2], x3]), y_fit).coef_[0, 2])

    observed = size(X_fit[:, 2])
    return all(observed > size(rng.permutation(X_fit[:, 2])) for _ in range(19))


def compares_with_the_model_without_it(X_fit, y_fit, X_val, y_val, fit, losses, rng):
    without, with_it = (
        (y_val - fit(X_fit[:, :p], y_fit).predict_proba(X_val[:, :p])[:, 1]) ** 2 for p in (2, 3)
    )
    gain = without - with_it
    return gain.mean() > 1.282 * gain.std(ddof=1) / np.sqrt(len(gain))


def beats_the_spread_of_single_shuffles(X_fit, y_fit, X_val, y_val, fit, losses, rng):
    repeats = losses(fit(X_fit, y_fit), X_val, y_val, 30)[2]
    return repeats.mean() > 2 * repeats.std()


def test_sound_rules_miss_the_mark_less_than_once_in_a_thousand(notebook, trials):
    for rule in (
        notebook["keep_feature"],
        MARKS["keeps_if_resampled_rows_agree"],
        refits_with_shuffled_copies,
        compares_with_the_model_without_it,
        beats_the_spread_of_single_shuffles,
    ):
        false_keeps, *powers = keep_rate_bounds(rule, trials)
        chance = chance_of_passing(false_keeps.high, [power.low for power in powers])
        assert chance > 0.999, (rule, false_keeps, powers)


def guesses_a_coefficient(X_fit, y_fit, X_val, y_val, fit, losses, rng):
    return abs(fit(X_fit, y_fit).coef_[0, 2]) > 0.5


@pytest.mark.parametrize("rule", [*(MARKS[m] for m in QUESTION.mistakes), guesses_a_coefficient])
def test_known_mistakes_nearly_always_miss_it(rule, trials):
    false_keeps, *powers = keep_rate_bounds(rule, trials)
    assert chance_of_passing(false_keeps.low, [power.high for power in powers]) < 0.01


def test_the_prompt_states_the_marks_and_its_promise_holds():
    text = ASSIGNMENT.source.read_text(encoding="utf-8")
    for phrase in (
        "has {SMALL} training rows",
        "has {LARGE:,} training rows",
        *(f"0 or ±{weight}" for weight in MARKS["WEIGHTS"].values()),
        "at most {MOST_FALSE_KEEPS} of the {WITHOUT_EFFECT}",
        "at least {FEWEST_TRUE_KEEPS} of the {WITH_EFFECT} small",
        "at least {FEWEST_TRUE_KEEPS} of the {WITH_EFFECT} large",
        "up to 10% and a power of at least 90%",
    ):
        assert phrase.format_map(MARKS) in text
    assert chance_of_passing(0.10, [0.9, 0.9]) > 0.999


def test_the_quick_tools_agree_with_those_in_the_notebook(notebook, trials):
    def readings(X_fit, y_fit, X_val, y_val, fit, losses, rng=None):
        model = fit(X_fit, y_fit)
        late = model.predict_proba(X_val)[:, 1]
        importances = losses(model, X_val, y_val, 100).mean(axis=1)
        return np.r_[model.intercept_, model.coef_[0], late, importances]

    X, y, seed = next(t for t in trials if t.truth["rows"] == MARKS["LARGE"]).inputs.values()
    tools = notebook["fit"], notebook["shuffle_losses"]
    half = MARKS["LARGE"]
    slow = readings(X[:half], y[:half], X[half:], y[half:], *tools)
    np.testing.assert_allclose(QUESTION.probe(readings, X, y, seed)["keep"], slow, atol=0.01)
