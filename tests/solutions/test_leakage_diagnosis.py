"""The pass mark of repaired_study is fair to sound repairs and stops the known mistakes."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, binomtest
from sklearn.metrics import roc_auc_score

from course.assignment import load_assignment
from course.home import find_root
from course.release.solved import solved_notebook
from helpers.selfcheck.judging import judge

ASSIGNMENT = load_assignment(find_root(), "leakage-diagnosis")
QUESTION = ASSIGNMENT.questions["repaired_study"]
HIDDEN = QUESTION.draw.__globals__
TOOLS = HIDDEN["fit_late_rates"], HIDDEN["auc_lost"], HIDDEN["quick_auc"]


@pytest.fixture(scope="module")
def notebook():
    namespace = {}
    for cell in solved_notebook(ASSIGNMENT).cells:
        if cell.id.startswith("given-") or cell.id == "answer-repaired_study":
            exec(cell.source, namespace)
    return namespace


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(1)
    return [trial for _ in range(50) for trial in QUESTION.draw(rng)]


def rate(flags):
    """An exact 99% interval for the share of data sets with the flag."""
    return binomtest(sum(flags), len(flags)).proportion_ci(0.99)


def chance_of_passing(study, trials, end):
    """The chance of meeting both marks, with each rate at the given end of its interval."""

    def is_good(trial):
        chosen = set(study(*HIDDEN["study_data"](trial.inputs["table"]), *TOOLS)[0])
        return chosen >= set(trial.truth["real"]) and chosen.isdisjoint(trial.truth["memory"])

    chance = 1.0
    for n_real, fewest in HIDDEN["FEWEST_GOOD"].items():
        good = rate([is_good(trial) for trial in trials if len(trial.truth["real"]) == n_real])
        chance *= binom.sf(fewest - 1, HIDDEN["OF_EACH_KIND"], getattr(good, end))
    return chance


def verdict_on(study, seed):
    test = QUESTION.test(np.random.default_rng(seed))
    return judge(test, QUESTION.reply_of(study, test.calls), QUESTION.hints, QUESTION.hint)


def holds_out(n_held, X, y, X_test, y_test, *tools):
    held = np.random.default_rng(0).permutation(len(y)) < n_held
    split = X[~held], y[~held], X[held], y[held]
    columns = HIDDEN["best_cut_off"](HIDDEN["ranking_on"](*split), *split)
    return columns, HIDDEN["auc_with"](columns, X, y, X_test, y_test)


def ranks_on_the_test_rows(X, y, X_test, y_test, *tools):
    ranking = HIDDEN["ranking_on"](X, y, X_test, y_test)
    columns = HIDDEN["best_cut_off"](ranking, *HIDDEN["inner_split"](X, y))
    return columns, HIDDEN["auc_with"](columns, X, y, X_test, y_test)


def test_sound_repairs_miss_the_mark_less_than_once_in_a_thousand(notebook, trials):
    for study in (
        notebook["repaired_study"],
        HIDDEN["study_by_cross_validation"],
        partial(holds_out, 200),
    ):
        assert verdict_on(study, seed=2).outcome == "right"
        assert chance_of_passing(study, trials, "low") > 0.999, study


def test_so_does_the_smallest_hold_out_that_the_prompt_allows():
    rng = np.random.default_rng(2)  # It errs more often, so its bound needs more data sets.
    trials = [trial for _ in range(200) for trial in QUESTION.draw(rng)]
    assert chance_of_passing(partial(holds_out, 80), trials, "low") > 0.999


@pytest.mark.parametrize(
    "mistake", ["keeps_memorised_columns", "drops_real_columns", "ranks_the_weakest_first"]
)
def test_bad_selections_nearly_always_miss_it(mistake, trials):
    assert chance_of_passing(HIDDEN[mistake], trials[:300], "high") < 0.001


@pytest.mark.parametrize("k", HIDDEN["CUT_OFFS"])
def test_no_fixed_cut_off_will_do(k):
    def keeps_the_top(X, y, X_test, y_test, *tools):
        columns = HIDDEN["ranking_on"](*HIDDEN["inner_split"](X, y))[:k]
        return columns, HIDDEN["auc_with"](columns, X, y, X_test, y_test)

    assert {verdict_on(keeps_the_top, seed).mistake for seed in range(5)} == {"fixes_the_cut_off"}


@pytest.mark.parametrize("study", [HIDDEN["lets_the_test_rows_choose"], ranks_on_the_test_rows])
def test_a_look_at_the_test_rows_nearly_always_shows(study, trials):
    outputs = [QUESTION.probe(study, **t.inputs) for t in trials[:200] if t.inputs["compare"]]
    unnoticed = rate([output["columns"] == output["with rubbish"] for output in outputs])
    assert unnoticed.high ** (HIDDEN["DATA_SETS"] / 2) < 0.001


def test_the_colleague_fails_and_so_does_a_score_without_the_refit(notebook):
    def skips_the_refit(X, y, X_test, y_test, *tools):
        columns, _ = holds_out(150, X, y, X_test, y_test)
        return columns, HIDDEN["auc_with"](columns, X[:250], y[:250], X_test, y_test)

    assert verdict_on(notebook["colleague_study"], seed=3).mistake == "lets_the_test_rows_choose"
    assert verdict_on(skips_the_refit, seed=3).mistake == "reports_another_score"


def test_a_good_choice_with_a_missing_score_fails():
    def reports_nan(*inputs):
        return holds_out(150, *inputs)[0], np.nan

    assert verdict_on(reports_nan, seed=4).mistake == "reports_another_score"


def test_the_prompt_states_the_marks():
    text = ASSIGNMENT.paths.source.read_text(encoding="utf-8")
    for phrase in (
        "at least {FEWEST_GOOD[1]} of the {OF_EACH_KIND} data sets with one",
        "at least {FEWEST_GOOD[3]} of the {OF_EACH_KIND} with three",
        "are {TRAINING_ROWS} training rows",
        "columns with {CODES} codes",
    ):
        assert phrase.format_map(HIDDEN) in text


def test_the_importances_are_those_of_a_plain_loop_even_with_ties(trials):
    X, y, X_test, y_test = HIDDEN["study_data"](trials[0].inputs["table"])
    for columns in (np.arange(6), np.flatnonzero(X.max(axis=0) < 3)[:2]):
        predict, rows = HIDDEN["fit_late_rates"](X[:, columns], y), X_test[:, columns]
        lost = np.zeros(len(columns))
        for column, order in product(range(len(columns)), HIDDEN["five_orders"](len(rows))):
            shuffled = rows.copy()
            shuffled[:, column] = rows[order, column]
            lost[column] += roc_auc_score(y_test, predict(rows)) / 5
            lost[column] -= roc_auc_score(y_test, predict(shuffled)) / 5
        np.testing.assert_allclose(HIDDEN["auc_lost"](predict, rows, y_test), lost, atol=1e-9)


def test_the_quick_tools_agree_with_those_in_the_notebook(notebook):
    def readings(fit, importances, auc):
        rng = np.random.default_rng(5)
        predict = fit(*notebook["coded_orders"](400, rng))
        X, y = notebook["coded_orders"](4000, rng)
        return np.r_[predict(X), auc(y, predict(X))], importances(predict, X, y)

    quick = readings(*TOOLS)
    slow = readings(notebook["fit"], notebook["importances"], notebook["auc"])
    np.testing.assert_allclose(quick[0], slow[0], atol=1e-6)
    np.testing.assert_allclose(quick[1], slow[1], atol=0.015)
