"""Hidden reference tests of leakage-diagnosis."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

CHAPTER = "06-solutions"
Tool = Callable[..., Any]
Array = np.ndarray


def fit_late_rates(X: Array, y: Array) -> Tool:
    """Predict the mean, over the columns, of the late rate among training rows with that code."""
    X, y = np.asarray(X, dtype=int), np.asarray(y)
    columns = np.arange(X.shape[1])
    cells, size = (X + CODES * columns).ravel(), CODES * len(columns)
    seen = np.bincount(cells, minlength=size)
    late = np.bincount(cells, np.repeat(y, len(columns)), minlength=size)
    rates = np.where(seen > 0, late / np.maximum(seen, 1), y.mean())

    def predict(rows: Array) -> Array:
        if np.shape(rows)[-1] != len(columns):
            raise ValueError(
                f"This model was fitted to {len(columns)} columns, but the rows have "
                f"{np.shape(rows)[-1]}. Pass the same columns to fit and to predict."
            )
        # Rounding keeps a tie a tie, in whatever order the columns come.
        shares = rates.take(np.asarray(rows, dtype=int) + CODES * columns)
        return (shares @ np.ones(len(columns)) / len(columns)).round(10)

    return predict


def quick_auc(y: Array, scores: Array) -> float:
    y, scores = np.asarray(y), np.asarray(scores)
    late, punctual = scores[y == 1], np.sort(scores[y == 0])
    wins = punctual.searchsorted(late, "left") + punctual.searchsorted(late, "right")
    return wins.sum() / (2 * len(late) * len(punctual))


@cache
def five_orders(n_rows: int) -> Array:
    return np.random.default_rng(0).random((5, n_rows)).argsort(axis=1)


def auc_lost(predict: Tool, X: Array, y: Array) -> Array:
    X, late = np.asarray(X), np.asarray(y) == 1
    n_rows, n_columns = X.shape
    copies = np.tile(X, (n_columns, 5, 1, 1))
    for column in range(n_columns):
        copies[column, :, :, column] = X[five_orders(n_rows), column]
    scores = np.reshape(predict(copies.reshape(-1, n_columns)), (-1, n_rows))
    # Lifting each copy's scores above those of the one before lets one search serve them all.
    number = np.arange(len(scores))[:, None]
    scores = scores + number * (np.ptp(scores) + 1)
    wanted, punctual = np.sort(scores[:, late]), np.sort(scores[:, ~late])
    places = sum(punctual.ravel().searchsorted(wanted, side) for side in ("left", "right"))
    shuffled_aucs = places / (2 * punctual.shape[1]) - number
    return quick_auc(y, predict(X)) - shuffled_aucs.reshape(n_columns, -1).mean(axis=1)


two_errors = Choice(
    name="two_errors",
    title="Find the errors",
    points=2,
    chapter="02-2-permutation-importance",
    hint="Ask of each score: had the model seen those rows, and was anything chosen by it?",
    options=[
        Option(
            "Line 1 fits the first model to every column, including the useless ones.",
            "A column has to be in the model before its importance can be measured, and line 1 "
            "uses training rows only. Look at which rows are scored.",
            mistake="blames_the_full_model",
        ),
        Option(
            "Line 2 measures importance on the rows that the model was fitted to.",
            "On those rows, a column that the model has memorised looks useful.",
        ),
        Option(
            "Line 3 refits the model for each cut-off, and should reuse the first one.",
            "A model with fewer columns is a new model and needs its own fit. Line 3 sees "
            "training rows only.",
            mistake="blames_the_refit",
        ),
        Option(
            "Lines 4 and 5 choose the cut-off with the same rows that give the reported score.",
            "The best of several test scores includes the best of their luck.",
        ),
        Option(
            "Line 2 should measure importance on the test rows, which the model has not seen.",
            "The ranking decides which columns are kept. Ask what the test rows would still be "
            "good for after they had decided that.",
            mistake="would_rank_on_the_test_rows",
        ),
        Option(
            "Line 2 makes the reported AUC overstate how well the chosen model does on new rows.",
            "A poor model and a flattering score are different faults. Ask whether line 2 can "
            "know anything about the luck of the test rows.",
            mistake="confuses_a_poor_choice_with_a_biased_score",
        ),
    ],
)

memory_gap = Calculation(
    name="memory_gap",
    title="One column, two importances",
    points=1,
    chapter="02-2-permutation-importance",
    numbers={
        "train_auc": steps(0.95, 0.99, 0.01),
        "train_shuffled": [[0.84, 0.88, 0.83], [0.79, 0.85, 0.82], [0.86, 0.85, 0.90]],
        "valid_auc": steps(0.688, 0.704, 0.002),
        "valid_shuffled": [[0.70, 0.73, 0.70], [0.72, 0.69, 0.71], [0.69, 0.73, 0.72]],
    },
    practice={
        "train_auc": 0.94,
        "train_shuffled": [0.80, 0.85, 0.82],
        "valid_auc": 0.68,
        "valid_shuffled": [0.70, 0.67, 0.70],
    },
    tolerance=0.001,
    hint="For each set of rows, average its three shuffled AUCs and compare with its intact AUC. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)
Aucs = list[float]


@memory_gap.oracle
def mean_of_the_drops(
    train_auc: float, train_shuffled: Aucs, valid_auc: float, valid_shuffled: Aucs
) -> list[float]:
    pairs = [(train_auc, train_shuffled), (valid_auc, valid_shuffled)]
    return [sum(intact - auc for auc in shuffled) / 3 for intact, shuffled in pairs]


@memory_gap.mistake("Your signs are reversed. An importance is the score that shuffling loses.")
def subtracts_the_wrong_way(
    train_auc: float, train_shuffled: Aucs, valid_auc: float, valid_shuffled: Aucs
) -> list[Any]:
    return [np.mean(train_shuffled) - train_auc, np.mean(valid_shuffled) - valid_auc]


@memory_gap.mistake(
    "Your second number starts from the training AUC, so it includes all of the overfitting. "
    "Compare intact and shuffled scores on the same rows."
)
def mixes_the_baselines(
    train_auc: float, train_shuffled: Aucs, valid_auc: float, valid_shuffled: Aucs
) -> list[Any]:
    return [train_auc - np.mean(train_shuffled), train_auc - np.mean(valid_shuffled)]


@memory_gap.mistake(
    "These are the scores that remain after shuffling. The importance is how much was lost."
)
def reports_the_shuffled_score(
    train_auc: float, train_shuffled: Aucs, valid_auc: float, valid_shuffled: Aucs
) -> list[Any]:
    return [np.mean(train_shuffled), np.mean(valid_shuffled)]


@memory_gap.mistake(
    "You dropped a minus sign. An importance can be negative: by luck, a shuffled column may suit "
    "the rows better than the original did. Keep the sign of each difference."
)
def takes_absolute_values(
    train_auc: float, train_shuffled: Aucs, valid_auc: float, valid_shuffled: Aucs
) -> list[Any]:
    return [abs(train_auc - np.mean(train_shuffled)), abs(valid_auc - np.mean(valid_shuffled))]


lucky_look = Calculation(
    name="lucky_look",
    title="The best of several looks",
    points=1,
    chapter=CHAPTER,
    numbers={"chance": steps(0.09, 0.15, 0.01), "looks": list(range(8, 16))},
    practice={"chance": 0.05, "looks": 10},
    tolerance=0.005,
    hint="The best model stays below the mark only if every model does. Find that chance first.",
)


@lucky_look.oracle
def first_success_at_any_look(chance: float, looks: int) -> float:
    return sum(chance * (1 - chance) ** failures for failures in range(looks))


@lucky_look.mistake(
    "You added the chances, which counts twice the cases where two models get lucky. Start from "
    "the chance that none does."
)
def adds_the_chances(chance: float, looks: int) -> float:
    return chance * looks


@lucky_look.mistake("This is the chance that no model reaches the mark. You need the opposite.")
def gives_the_chance_of_none(chance: float, looks: int) -> float:
    return (1 - chance) ** looks


@lucky_look.mistake(
    "This is the chance that every model reaches the mark. One is enough for the best to do so."
)
def needs_every_look_to_be_lucky(chance: float, looks: int) -> float:
    return chance**looks


def draw_noise(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n_rows, k in [(48, 2), (56, 3), (64, 4)]:
        X, y = rng.integers(3, size=(n_rows, 30)), np.arange(n_rows) % 2
        half = n_rows // 2
        split = {"X_train": X[:half], "y_train": y[:half], "X_test": X[half:], "y_test": y[half:]}
        cases.append({**split, "k": k})
    return cases


def strongest_columns(X: Array, y: Array, k: int) -> Array:
    X, y = np.asarray(X), np.asarray(y)
    gaps = np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
    return np.argsort(-gaps, kind="stable")[:k]


def call_with_chooser(answer: Tool, k: int, **data: Array) -> Any:
    return answer(
        *data.values(), lambda X, y: strongest_columns(X, y, k), fit_late_rates, quick_auc
    )


def auc_with(columns: Any, X_fit: Array, y_fit: Array, X_scored: Array, y_scored: Array) -> float:
    return quick_auc(y_scored, fit_late_rates(X_fit[:, columns], y_fit)(X_scored[:, columns]))


leak_damage = Function(
    name="leak_damage",
    title="Measure the damage",
    points=2,
    chapter=CHAPTER,
    draw=draw_noise,
    probe=call_with_chooser,
    hint="The two runs differ only in the rows that `choose` sees. Both fit to the chosen columns "
    "of the training rows, and both score the same columns of the test rows.",
)


@leak_damage.oracle
def damage_by_slices(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, choose: Tool, *tools: Tool
) -> list[float]:
    X, y = np.r_[X_train, X_test], np.r_[y_train, y_test]
    choices = [choose(X[:seen], y[:seen]) for seen in (len(y_train), len(y))]
    return [auc_with(columns, X_train, y_train, X_test, y_test) for columns in choices]


@leak_damage.also_right
def damage_by_name(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, choose: Tool, *tools: Tool
) -> dict[str, float]:
    everything = [*X_test, *X_train], [*y_test, *y_train]
    split = X_train, y_train, X_test, y_test
    return {
        "honest": round(auc_with(sorted(choose(X_train, y_train)), *split), 3),
        "leaked": round(auc_with(sorted(choose(*everything)), *split), 3),
    }


@leak_damage.mistake(
    "Your leaked run also fits the model to the test rows, which is a second leak. To measure "
    "the selection alone, let only `choose` see them."
)
def fits_to_the_test_rows_too(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, choose: Tool, *tools: Tool
) -> list[float]:
    X, y = np.r_[X_train, X_test], np.r_[y_train, y_test]
    honest = auc_with(choose(X_train, y_train), X_train, y_train, X_test, y_test)
    return [honest, auc_with(choose(X, y), X, y, X_test, y_test)]


@leak_damage.mistake(
    "Your leaked run chooses on the test rows alone. Stack the training and the test rows, and "
    "choose on them together."
)
def chooses_on_the_test_rows_alone(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, choose: Tool, *tools: Tool
) -> list[float]:
    choices = [choose(X_train, y_train), choose(X_test, y_test)]
    return [auc_with(columns, X_train, y_train, X_test, y_test) for columns in choices]


@leak_damage.mistake(
    "These are AUCs on the training rows, which flatter both runs. Score the test rows."
)
def scores_the_training_rows(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, choose: Tool, *tools: Tool
) -> list[float]:
    choices = [choose(X_train, y_train), choose(np.r_[X_train, X_test], np.r_[y_train, y_test])]
    return [auc_with(columns, X_train, y_train, X_train, y_train) for columns in choices]


# The prompt of repaired_study states these figures; a test keeps the two in step.
OF_EACH_KIND = 14
FEWEST_GOOD = {1: 12, 3: 9}  # by the number of real columns
DATA_SETS = OF_EACH_KIND * len(FEWEST_GOOD)
TRAINING_ROWS, CODES = 400, 150
CUT_OFFS = (1, 2, 3, 4)


def draw_studies(rng: np.random.Generator) -> list[Trial]:
    """Both kinds draw X alike, so only the outcomes can tell which columns to keep."""
    trials = []
    for number, n_real in enumerate(rng.permutation(list(FEWEST_GOOD) * OF_EACH_KIND)):
        X = rng.integers([3, 3, 3, 3, CODES, CODES], size=(TRAINING_ROWS + 100, 6))
        if n_real == 1:
            real, log_odds = [4], rng.permutation(np.resize([-6, 6], CODES))[X[:, 4]]
        else:
            real = [0, 1, 2]
            # At even odds a memorised column often wins by luck, and with no doubtful orders at
            # all it has nothing to memorise. The intercept keeps between the two.
            log_odds = 1.5 + np.sum([rng.permutation([-6, 0, 6])[X[:, j]] for j in real], axis=0)
        y = log_odds + rng.logistic(size=len(X)) > 0
        place = rng.permutation(6)
        truth = {"real": place[real].tolist(), "memory": place[5 if n_real == 1 else 4 :].tolist()}
        # A byte a number, as text, is far quicker to send than lists. A look at the test rows
        # shows in most data sets, so half of them are enough for that comparison.
        table = np.column_stack([X[:, np.argsort(place)], y]).astype(np.uint8).tobytes().hex()
        trials.append(Trial({"table": table, "compare": number % 2 == 0}, truth))
    return trials


def study_data(table: str) -> tuple[Array, Array, Array, Array]:
    """X_train, y_train, X_test and y_test, as new arrays."""
    rows = np.frombuffer(bytes.fromhex(table), dtype=np.uint8).reshape(-1, 7).astype(int)
    train, test = rows[:TRAINING_ROWS], rows[TRAINING_ROWS:]
    return train[:, :6], train[:, 6], test[:, :6], test[:, 6]


def call_with_two_test_sets(answer: Tool, table: str, compare: bool) -> dict[str, Any]:
    def study(rubbish: bool = False) -> tuple[list[Any], Any]:
        X_train, y_train, X_test, y_test = study_data(table)
        if rubbish:
            X_test, y_test = X_test[20:], 1 - y_test[20:]
        result = answer(X_train, y_train, X_test, y_test, fit_late_rates, auc_lost, quick_auc)
        if not isinstance(result, tuple | list) or len(result) != 2 or np.ndim(result[0]) != 1:
            raise TypeError("Return a pair: the list of column numbers, then the test AUC.")
        return sorted(result[0]), result[1]

    columns, reported = study()
    with_rubbish = study(rubbish=True)[0] if compare else columns
    # A changed choice is blamed on the test rows only if it does not change by itself.
    again = [] if with_rubbish == columns else [study()[0] for _ in range(3)]
    return {"columns": columns, "auc": reported, "with rubbish": with_rubbish, "again": again}


def judge_study(trials: list[Trial], outputs: list[Any]) -> None:
    if any(again != output["columns"] for output in outputs for again in output["again"]):
        raise Fault("splits_without_a_seed")
    if changed := sum(output["with rubbish"] != output["columns"] for output in outputs):
        measured = f"Other test rows changed your columns in {changed} of the data sets."
        raise Fault("lets_the_test_rows_choose", measured)
    good = dict.fromkeys(FEWEST_GOOD, 0)
    memorised = nothing_real = misreported = 0
    for trial, output in zip(trials, outputs, strict=True):
        chosen = set(output["columns"])
        if not chosen or not chosen <= set(range(6)) or len(chosen) != len(output["columns"]):
            raise Fault(None, "Give at least one column number from 0 to 5, and none twice.")
        has_memory = bool(chosen & set(trial.truth["memory"]))
        memorised += has_memory
        real = set(trial.truth["real"])
        nothing_real += not chosen & real
        good[len(real)] += chosen >= real and not has_memory
        test_auc = auc_with([int(j) for j in chosen], *study_data(trial.inputs["table"]))
        misreported += not abs(float(output["auc"]) - test_auc) <= 0.002
    one_size = len({len(output["columns"]) for output in outputs}) == 1
    if one_size or any(good[n_real] < fewest for n_real, fewest in FEWEST_GOOD.items()):
        measured = (
            f"Your choice was good in {good[1]} of the {OF_EACH_KIND} data sets with one real "
            f"column ({FEWEST_GOOD[1]} needed), and in {good[3]} of those with three "
            f"({FEWEST_GOOD[3]} needed). It held a memorised column in {memorised}."
        )
        if good[1] == 0 and good[3] >= FEWEST_GOOD[3]:
            raise Fault("judges_columns_by_their_codes", measured)
        if nothing_real >= OF_EACH_KIND:
            raise Fault("ranks_the_weakest_first", measured)
        if one_size:
            raise Fault("fixes_the_cut_off", measured)
        if 2 * memorised >= DATA_SETS - sum(good.values()):
            raise Fault("keeps_memorised_columns", measured)
        raise Fault("drops_real_columns", measured)
    if misreported:
        measured = f"Your AUC is not the one asked for in {misreported} of {DATA_SETS} data sets."
        raise Fault("reports_another_score", measured)


repaired_study = Behaviour(
    name="repaired_study",
    title="Repair the study",
    points=5,
    chapter=CHAPTER,
    draw=draw_studies,
    probe=call_with_two_test_sets,
    criteria=judge_study,
    hint="Give each set of rows one job: some to fit, others to rank and to choose the cut-off, "
    "and the test rows to score once. Return the column numbers, then the AUC.",
)


def ranking_on(X_fit: Array, y_fit: Array, X_scored: Array, y_scored: Array) -> Array:
    return np.argsort(-auc_lost(fit_late_rates(X_fit, y_fit), X_scored, y_scored))


def best_cut_off(ranking: Array, *split: Array) -> Array:
    return max((ranking[:k] for k in CUT_OFFS), key=lambda columns: auc_with(columns, *split))


def inner_split(X: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    return X[:250], y[:250], X[250:], y[250:]


@repaired_study.also_right
def study_by_cross_validation(
    X: Array, y: Array, X_test: Array, y_test: Array, *tools: Tool
) -> Any:
    fit, importances, _ = tools
    held_out = [np.arange(len(y)) % 3 == fold for fold in range(3)]
    splits = [(X[~rows], y[~rows], X[rows], y[rows]) for rows in held_out]
    ranking = np.argsort(-sum(importances(fit(*split[:2]), *split[2:]) for split in splits))
    k = max(CUT_OFFS, key=lambda k: sum(auc_with(ranking[:k], *split) for split in splits))
    return [ranking[:k].tolist(), round(auc_with(ranking[:k], X, y, X_test, y_test), 3)]


@repaired_study.mistake(
    "Your choice of columns depends on the test rows, so their score is no longer independent. "
    "Both the ranking and the cut-off must be settled before X_test or y_test is touched."
)
def lets_the_test_rows_choose(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    columns = best_cut_off(ranking_on(*inner_split(X, y)), X, y, X_test, y_test)
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "You keep columns that the model has only memorised. They look useful on any row that it was "
    "fitted to. Check that both the importances and the cut-offs are scored on rows left out of "
    "that fit, and that your ranking is sorted from the largest importance down."
)
def keeps_memorised_columns(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    columns = best_cut_off(ranking_on(X, y, X, y), *inner_split(X, y))
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "You often lose a column that has a real effect. Check that the ranking starts with the most "
    "important column, that every cut-off is tried, and that enough rows are left to score them."
)
def drops_real_columns(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    split = inner_split(X, y)
    columns = best_cut_off(ranking_on(*split)[:2], *split)
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "You never keep a real column that has many codes. The number of codes does not say whether a "
    "column has an effect. Rank all six columns by their importance on held-out training rows."
)
def judges_columns_by_their_codes(
    X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool
) -> Any:
    columns = np.flatnonzero(X.max(axis=0) < 3)
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "You keep the same number of columns every time, but the number of real ones varies. "
    "Score each cut-off on held-out training rows, and let the best one win."
)
def fixes_the_cut_off(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    columns = ranking_on(*inner_split(X, y))[:2]
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "Your choice often holds no real column at all. Check the sort order: np.argsort puts the "
    "smallest value first, and the ranking must start with the largest importance."
)
def ranks_the_weakest_first(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    split = inner_split(X, y)
    columns = best_cut_off(ranking_on(*split)[::-1], *split)
    return columns, auc_with(columns, X, y, X_test, y_test)


@repaired_study.mistake(
    "Your columns are well chosen, but the score is not that of the final model on the test "
    "rows. A score that won the choice is too kind. Refit to all the training rows, and score "
    "the test rows."
)
def reports_another_score(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    split = inner_split(X, y)
    columns = best_cut_off(ranking_on(*split), *split)
    return columns, auc_with(columns, *split)


@repaired_study.mistake(
    "Two calls on the very same data gave different columns, so the check cannot tell what the "
    "test rows did. Split by position, or give your random split a fixed seed."
)
def splits_without_a_seed(X: Array, y: Array, X_test: Array, y_test: Array, *_: Tool) -> Any:
    rows = np.random.default_rng().permutation(len(y))
    split = X[rows[:360]], y[rows[:360]], X[rows[360:]], y[rows[360:]]
    columns = best_cut_off(ranking_on(*split), *split)
    return columns, auc_with(columns, X, y, X_test, y_test)


def draw_folds(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n_folds, k in [(3, 2), (4, 3)]:
        order = rng.permutation(16 * n_folds)
        X = rng.integers(3, size=(len(order), 30))
        cases.append({"X": X, "y": order % 2, "fold": order // 16, "k": k})
    return cases


fold_aucs = Function(
    name="fold_aucs",
    title="Score the whole procedure",
    points=2,
    chapter=CHAPTER,
    draw=draw_folds,
    probe=call_with_chooser,
    hint="For each fold in turn, choose and fit on the rows of all the other folds, and score "
    "the chosen columns of that fold's own rows. Return every fold's AUC, not their mean.",
)


def fold_splits(X: Array, y: Array, fold: Array) -> list[tuple[Array, Array, Array, Array]]:
    return [(X[fold != k], y[fold != k], X[fold == k], y[fold == k]) for k in np.unique(fold)]


@fold_aucs.oracle
def aucs_of_splits(X: Array, y: Array, fold: Array, choose: Tool, *tools: Tool) -> list[float]:
    return [auc_with(choose(*split[:2]), *split) for split in fold_splits(X, y, fold)]


@fold_aucs.also_right
def aucs_by_splitter(X: Array, y: Array, fold: Array, choose: Tool, fit: Tool, auc: Tool) -> Any:
    from sklearn.model_selection import PredefinedSplit

    for inside, outside in PredefinedSplit(fold).split():
        chosen = X[:, choose(X[inside], y[inside])]
        yield auc(y[outside], fit(chosen[inside], y[inside])(chosen[outside]))


@fold_aucs.mistake(
    "You chose the columns once, on all the rows, so every fold helped to pick the columns that "
    "it then scores. Move the choice inside the loop, and keep the scored fold out of it."
)
def chooses_before_the_loop(X: Array, y: Array, fold: Array, choose: Tool, *_: Tool) -> Any:
    return [auc_with(choose(X, y), *split) for split in fold_splits(X, y, fold)]


@fold_aucs.mistake(
    "You learn from one fold and score the rest. Swap them: the fold whose turn it is gets scored."
)
def swaps_the_roles(X: Array, y: Array, fold: Array, choose: Tool, *_: Tool) -> Any:
    return [auc_with(choose(*s[2:]), *s[2:], *s[:2]) for s in fold_splits(X, y, fold)]


@fold_aucs.mistake(
    "The choice leaves the scored fold out, but the fit does not. Give both the same rows."
)
def fits_to_every_fold(X: Array, y: Array, fold: Array, choose: Tool, *_: Tool) -> Any:
    return [auc_with(choose(*s[:2]), X, y, *s[2:]) for s in fold_splits(X, y, fold)]


after_the_repair = Choice(
    name="after_the_repair",
    title="What may come afterwards",
    points=1,
    chapter=CHAPTER,
    hint="For each step, ask whether the test rows change anything about what is then scored.",
    options=[
        Option(
            "Trying other seeds for the validation split, and keeping the one whose final model "
            "has the best test AUC.",
            "A seed is a choice like any other. Ask which rows picked the winner.",
            mistake="shops_for_a_seed",
        ),
        Option(
            "Picking the alarm threshold that is most accurate on the test rows, and reporting "
            "that accuracy.",
            "A threshold is part of the model that is being scored. Ask which rows fitted it.",
            mistake="tunes_the_threshold_on_test_rows",
        ),
        Option(
            "Showing the frozen model's importances on the test rows, and changing nothing.",
            "Describing a finished model chooses nothing, so its score stands.",
        ),
        Option(
            "Dropping a column whose importance on the test rows is negative, refitting on the "
            "training rows alone, and reporting the new test AUC.",
            "The fit never saw the test rows, but the selection did. Choosing columns is part of "
            "fitting.",
            mistake="thinks_only_fitting_can_leak",
        ),
    ],
)

note_to_colleague = Written(
    name="note_to_colleague",
    title="A note to your colleague",
    chapter=CHAPTER,
    rubric=[
        "It names each error, the result that it spoils and the direction of the damage.",
        "It answers the colleague's defence, with evidence from an experiment in this notebook.",
        "It says which rows should do which job, and what to do about the test rows already used.",
    ],
)
