"""Hidden reference tests of causal-traps."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course.questions import Behaviour, Calculation, Choice, Function, Option, Written, steps
from helpers.selfcheck import Fault, Trial

CHAPTER = "07-the-common-mistake"
Array = np.ndarray
Pair = list[float]  # for keen customers, then for casual ones

seeing_and_doing = Calculation(
    name="seeing_and_doing",
    title="Seeing and doing, by hand",
    points=2,
    chapter=CHAPTER,
    numbers={
        "keen": [0.28, 0.3, 0.32],
        "download": [[0.9, 0.1], [0.9, 0.2], [0.9, 0.3], [0.8, 0.2]],
        "buy_without": [[0.5, 0.1], [0.6, 0.1], [0.6, 0.2], [0.7, 0.2]],
        "lift": [[0.02, 0.1], [0.01, 0.12], [0.0, 0.08], [0.03, 0.15]],
    },
    practice={"keen": 0.25, "download": [0.75, 0.2], "buy_without": [0.6, 0.1], "lift": [0, 0.1]},
    tolerance=0.002,
    hint="Draw up the chapter's table for 1,000 customers, and read the first number from its "
    "last row. For the second, count the purchases if all 1,000 have the app, and if none has. "
    "Round only at the end: a value that is rounded on the way can move the answer too far.",
)


def gap_in_the_records(keen: float, download: Pair, buy_without: Pair, lift: Pair) -> float:
    shares, chose = np.array([keen, 1 - keen]), np.array(download)
    with_app = np.average(np.add(buy_without, lift), weights=shares * chose)
    return with_app - np.average(buy_without, weights=shares * (1 - chose))


@seeing_and_doing.oracle
def both_gaps(keen: float, download: Pair, buy_without: Pair, lift: Pair) -> Pair:
    seen = gap_in_the_records(keen, download, buy_without, lift)
    return [seen, keen * lift[0] + (1 - keen) * lift[1]]


@seeing_and_doing.mistake("The numbers are right, but swapped. The gap in the records comes first.")
def swaps_seeing_and_doing(**numbers: Any) -> Pair:
    return both_gaps(**numbers)[::-1]


@seeing_and_doing.mistake(
    "Your second number is what the app does for those who chose it, and they are mostly keen. "
    "An intervention reaches everybody, so weight the two kinds as in the whole population."
)
def weights_by_those_who_chose(keen: float, download: Pair, buy_without: Pair, lift: Pair) -> Pair:
    among_users = np.average(lift, weights=np.multiply([keen, 1 - keen], download))
    return [gap_in_the_records(keen, download, buy_without, lift), among_users]


@seeing_and_doing.mistake(
    "Your second number counts the two kinds of customer equally, but there are more of one "
    "than of the other. Weight each lift by the share of its kind."
)
def weights_the_kinds_equally(keen: float, download: Pair, buy_without: Pair, lift: Pair) -> Pair:
    return [gap_in_the_records(keen, download, buy_without, lift), sum(lift) / 2]


@seeing_and_doing.mistake(
    "Your first number treats the keen and the casual as equally common. The share of app users "
    "who are keen depends on how many keen customers there are: use Bayes' rule, or count."
)
def ignores_the_base_rate(keen: float, download: Pair, buy_without: Pair, lift: Pair) -> Pair:
    done = both_gaps(keen, download, buy_without, lift)[1]
    return [gap_in_the_records(0.5, download, buy_without, lift), done]


three_slopes = Calculation(
    name="three_slopes",
    title="Three models, three slopes",
    points=3,
    chapter=CHAPTER,
    numbers={
        "k": steps(0.3, 0.6, 0.1),
        "c": [1.5, 2.0, 2.5],
        "d": steps(0.2, 0.8, 0.2),
        "g": steps(1.2, 1.8, 0.2),
        "h": [4.0, 5.0, 6.0, 7.0],
    },
    practice={"k": 0.5, "c": 3.0, "d": 1.0, "g": 2.0, "h": 8.0},
    tolerance=0.01,
    hint="Start from the equation for y. Replace each quantity that a model cannot see by its "
    "mean given what the model can see, and collect the terms in x.",
)


@three_slopes.oracle
def slopes_along_the_arrows(k: float, c: float, d: float, g: float, h: float) -> list[float]:
    return [d + c * g + k * h, d + c * g, d, d + c * g]


@three_slopes.mistake(
    "Your trial finds only the direct effect. Nobody holds the visits fixed in a trial: follow "
    "an extra email along every arrow that leaves it."
)
def freezes_the_consequence(k: float, c: float, d: float, g: float, h: float) -> list[float]:
    return [d + c * g + k * h, d + c * g, d, d]


@three_slopes.mistake(
    "Your model C credits the emails with the visits that they bring. But C has the visits as a "
    "feature, and a PDP keeps every other feature as it is."
)
def lets_the_pdp_move_other_features(k: float, c: float, d: float, g: float, h: float) -> Pair:
    return [d + c * g + k * h, d + c * g, d + c * g, d + c * g]


@three_slopes.mistake(
    "Your model A leaves interest out altogether. It cannot see interest, but the number of "
    "emails is evidence of it, and a good predictor uses that evidence."
)
def forgets_the_confounder(k: float, c: float, d: float, g: float, h: float) -> list[float]:
    return [d + c * g, d + c * g, d, d + c * g]


@three_slopes.mistake(
    "Your models A and B lose the purchases that come by way of visits. A model that cannot see "
    "the visits still sees their results, and credits them to what it can see."
)
def drops_the_unseen_path(k: float, c: float, d: float, g: float, h: float) -> list[float]:
    return [d + k * h, d, d, d + c * g]


def draw_records(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for feature, columns in [("app", ["age", "region"]), ("voucher", ["region"])]:
        # Every cell is filled, unevenly, and the effect differs from one kind of row to the next.
        kind = np.repeat(np.arange(6), [10, 14, 20, 30, 46, 80])
        share = np.array([0.8, 0.7, 0.6, 0.5, 0.3, 0.15])[kind]
        place = np.arange(len(kind)) - np.searchsorted(kind, kind)
        given = (place < share * np.bincount(kind)[kind]).astype(int)
        spent = (
            60 - 9 * kind + given * (rng.uniform(14, 60) - 3 * kind) + rng.normal(0, 2, len(kind))
        )
        records = pd.DataFrame({"age": kind % 2, "region": kind // 2, feature: given})
        records = records.assign(spent=spent.round(1)).iloc[rng.permutation(len(kind))]
        cases.append({"records": records, "feature": feature, "columns": columns})
    return cases


adjusted_effect = Function(
    name="adjusted_effect",
    title="Adjust for what was recorded",
    points=3,
    chapter=CHAPTER,
    draw=draw_records,
    tolerance=0.01,
    hint="Group the rows by all of `columns` at once. In each group, take the mean of `spent` "
    "with the feature minus the mean without. Then ask what weight each group deserves.",
)


def gaps_by_kind(records: pd.DataFrame, feature: str, columns: list[str]) -> pd.Series:
    means = records.pivot_table("spent", columns, feature)
    return means[1] - means[0]


@adjusted_effect.oracle
def weighted_gaps(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    sizes = records.groupby(columns).size()
    return np.average(gaps_by_kind(records, feature, columns), weights=sizes)


@adjusted_effect.also_right
def pdp_of_a_full_tree(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    from sklearn.tree import DecisionTreeRegressor

    X = records[[feature, *columns]]
    tree = DecisionTreeRegressor().fit(X, records["spent"])
    low, high = (tree.predict(X.assign(**{feature: t})).mean() for t in (0, 1))
    return round(high - low, 2)


@adjusted_effect.mistake(
    "This is the plain gap between the rows with and without the feature, which compares "
    "different kinds of customer. Compare within each kind first."
)
def does_not_adjust(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    return records.groupby(feature)["spent"].mean().diff().iloc[-1]


@adjusted_effect.mistake(
    "You gave a rare kind of customer as much say as a common one. Weight each group's gap by "
    "its share of the rows."
)
def weights_the_groups_equally(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    return gaps_by_kind(records, feature, columns).mean()


@adjusted_effect.mistake(
    "You weighted each group by its rows that have the feature, which gives the effect on those "
    "customers alone. Use the weights of the whole population."
)
def weights_by_the_treated(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    treated = records.groupby(columns)[feature].sum()
    return np.average(gaps_by_kind(records, feature, columns), weights=treated)


@adjusted_effect.mistake(
    "You adjust for the first column only, so the others still confound. A kind of customer is "
    "a combination of values of all the columns named."
)
def adjusts_for_one_column(records: pd.DataFrame, feature: str, columns: list[str]) -> float:
    sizes = records.groupby(columns[0]).size()
    return np.average(gaps_by_kind(records, feature, columns[:1]), weights=sizes)


@adjusted_effect.mistake(
    "You returned a gap for each group. Combine them into one number for the whole population."
)
def returns_every_gap(records: pd.DataFrame, feature: str, columns: list[str]) -> Array:
    return gaps_by_kind(records, feature, columns).to_numpy()


# The prompt of simulate_calls states these figures; a test keeps the two in step.
CUSTOMERS, LEAST_GAP, LEAST_SHARE, SLACK = 50_000, 0.10, 0.02, 0.02


def draw_effects(rng: np.random.Generator) -> list[Trial]:
    effects = rng.uniform([0.05, 0.16], [0.08, 0.20]).round(3)
    return [Trial({"effect": effect, "seed": rng.integers(2**32)}) for effect in effects]


def toss_coins(rng: np.random.Generator) -> Array:
    return rng.integers(2, size=CUSTOMERS, dtype=np.uint8)


def call_twice(answer: Callable[..., Any], effect: float, seed: int) -> list[str] | None:
    """The columns unhappy, called and left of the records and then of a trial, a bit a customer."""
    rng = np.random.default_rng(seed)
    coin = toss_coins(rng).astype(int)
    columns = []
    for table in (answer(CUSTOMERS, effect, rng, None), answer(CUSTOMERS, effect, rng, coin)):
        if not isinstance(table, pd.DataFrame | dict):
            return None
        for name in ("unhappy", "called", "left"):
            values = np.asarray(table.get(name, ()), dtype=float)
            if values.shape != (CUSTOMERS,) or not ((values == 0) | (values == 1)).all():
                return None
            columns.append(np.packbits(values == 1).tobytes().hex())
    return columns


def rate_gap(counts: Array) -> float:
    """From a 2 by 2 table: the share of 1s in its second row, minus that in its first."""
    return np.diff(counts[:, 1] / counts.sum(axis=1)).item()


def judge_world(trials: list[Trial], outputs: list[Any]) -> None:
    for trial, output in zip(trials, outputs, strict=True):
        if output is None:
            raise Fault("returns_the_wrong_table")
        bits = np.unpackbits(np.frombuffer(bytes.fromhex("".join(output)), dtype=np.uint8))
        unhappy, called, left = bits.reshape(2, 3, CUSTOMERS).swapaxes(0, 1)
        if not np.array_equal(called[1], toss_coins(np.random.default_rng(trial.inputs["seed"]))):
            raise Fault("ignores_the_coin")
        cells = [np.bincount(table, minlength=8) for table in 4 * unhappy + 2 * called + left]
        counts = np.array(cells, dtype=float).reshape(2, 2, 2, 2)
        records, tested = counts
        effect, sizes = trial.inputs["effect"], counts.sum(axis=3)
        seen, found = rate_gap(records.sum(axis=0)), rate_gap(tested.sum(axis=0))
        measured = (
            f"With effect={effect}, the called minus the others leave at a rate of {seen:+.3f} in "
            f"your records, and {found:+.3f} in your trial."
        )
        if not abs(rate_gap(sizes[1].T)) <= 0.025:
            raise Fault("lets_the_call_cause_the_mood")
        if not sizes[0].min() >= LEAST_SHARE * CUSTOMERS:
            rarest = f"The rarest combination has {sizes[0].min() / CUSTOMERS:.1%} of the rows."
            raise Fault("leaves_no_overlap", rarest)
        if not abs(found + effect) <= SLACK:
            raise Fault("misses_the_stated_effect", measured)
        pooled = counts[..., 1].sum(axis=0) / sizes.sum(axis=0)
        error = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum(axis=0))
        if not (abs(np.diff(counts[..., 1] / sizes, axis=0)) <= 5 * error).all():
            raise Fault("uses_two_rules_for_leaving", measured)
        if not seen >= LEAST_GAP:
            raise Fault("confounds_too_weakly", measured)


simulate_calls = Behaviour(
    name="simulate_calls",
    title="A world in which the records point the wrong way",
    points=4,
    chapter=CHAPTER,
    draw=draw_effects,
    probe=call_twice,
    criteria=judge_world,
    hint="Draw the arrows first, and then write one line for each column, causes before effects.",
)


def made_up_callers(n: int, rng: Any, called: Any, chances: Pair) -> pd.DataFrame:
    unhappy = rng.random(n) < 0.5
    chosen = rng.random(n) < np.where(unhappy, *chances)
    return pd.DataFrame({"unhappy": unhappy, "called": chosen if called is None else called})


def with_leavers(table: pd.DataFrame, rng: Any, change: Any) -> pd.DataFrame:
    chance = 0.25 + 0.6 * table["unhappy"] + change * table["called"]
    return table.assign(left=rng.random(len(table)) < chance)


@simulate_calls.also_right
def helps_only_the_unhappy(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    table = made_up_callers(n, rng, called, [0.9, 0.1])
    return with_leavers(table, rng, -2 * effect * table["unhappy"])


@simulate_calls.mistake(
    "Return a data frame of n rows with the columns unhappy, called and left. Each must hold "
    "what happened, as 0 or 1, and not its probability."
)
def returns_the_wrong_table(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    table = made_up_callers(n, rng, called, [0.9, 0.1])
    return table.assign(left=0.25 + 0.6 * table["unhappy"] - effect * table["called"])


@simulate_calls.mistake(
    "In the trial, your firm still decides whom to call. When `called` is given, use it as it is."
)
def ignores_the_coin(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    return with_leavers(made_up_callers(n, rng, None, [0.9, 0.1]), rng, -effect)


@simulate_calls.mistake(
    "In your trial the two groups are not equally unhappy, or one of them is empty. The mood "
    "comes before the call, so draw it first, without looking at `called`."
)
def lets_the_call_cause_the_mood(n: int, effect: float, rng: Any, called: Any = None) -> Any:
    called = rng.integers(2, size=n) if called is None else called
    table = pd.DataFrame({"called": called, "unhappy": rng.random(n) < 0.1 + 0.8 * called})
    return with_leavers(table, rng, -effect)


@simulate_calls.mistake(
    "One combination of unhappy and called hardly occurs in your records, so no analysis could "
    "compare like with like. Let the firm miss some unhappy customers and call some content ones."
)
def leaves_no_overlap(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    return with_leavers(made_up_callers(n, rng, called, [1.0, 0.0]), rng, -effect)


@simulate_calls.mistake(
    "In your trial a call does not lower the chance of leaving by `effect`. Check the sign, use "
    "the argument and not a constant, and see that no probability is cut off at 0."
)
def misses_the_stated_effect(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    return with_leavers(made_up_callers(n, rng, called, [0.9, 0.1]), rng, -0.12)


@simulate_calls.mistake(
    "Customers with the same mood and the same treatment leave at one rate in your records and "
    "at another in your trial. Only the way of choosing whom to call may differ between the two."
)
def uses_two_rules_for_leaving(n: int, effect: float, rng: Any, called: Any = None) -> Any:
    table = made_up_callers(n, rng, called, [0.5, 0.5])
    return with_leavers(table, rng, 0.15 if called is None else -effect)


@simulate_calls.mistake(
    "Your trial is right, but the records do not mislead enough. The mood must sway both the "
    "call and the leaving, and strongly enough to outweigh what the call does."
)
def confounds_too_weakly(n: int, effect: float, rng: Any, called: Any = None) -> pd.DataFrame:
    return with_leavers(made_up_callers(n, rng, called, [0.6, 0.4]), rng, -effect)


def draw_invitations(rng: np.random.Generator) -> list[dict[str, Any]]:
    cases = []
    for n, share in [(300, 0.3), (400, 0.6)]:
        keen, invited = rng.random(n) < 0.4, rng.random(n) < share
        app = rng.random(n) < 0.05 + 0.6 * keen + 0.3 * invited
        # The invitation also works as an advertisement, by a different amount in each trial.
        bought = rng.random(n) < 0.1 + 0.3 * keen + 0.2 * app + rng.uniform(0, 0.4) * invited
        columns = {"app": app, "invited": invited, "bought": bought}
        cases.append({"trial": pd.DataFrame(columns).astype(int)})
    return cases


campaign_effect = Function(
    name="campaign_effect",
    title="Read a real shop's trial",
    points=3,
    chapter=CHAPTER,
    draw=draw_invitations,
    tolerance=0.002,
    hint="Decide which two groups differ only by chance and by the campaign. Each has its own "
    "purchase rate and its own size, and both enter the standard error.",
)


def gap_and_errors(bought: pd.Series, group: pd.Series) -> tuple[float, Array]:
    rates, sizes = bought.groupby(group).mean().to_numpy(), np.bincount(group)
    return rates[1] - rates[0], np.sqrt(rates * (1 - rates) / sizes)


def gap_with_interval(bought: pd.Series, group: pd.Series) -> Array:
    gap, errors = gap_and_errors(bought, group)
    return gap + np.array([0, -1.96, 1.96]) * np.hypot(*errors)


@campaign_effect.oracle
def compares_as_assigned(trial: pd.DataFrame) -> Array:
    return gap_with_interval(trial["bought"], trial["invited"])


@campaign_effect.also_right
def effect_from_standard_errors(trial: pd.DataFrame) -> dict[str, float]:
    groups = trial.groupby("invited")["bought"]
    gap, margin = groups.mean().diff()[1], 1.96 * (groups.sem() ** 2).sum() ** 0.5
    return {"effect": gap, "low": gap - margin, "high": gap + margin}


@campaign_effect.mistake(
    "You compared customers with and without the app. They chose that themselves, so interest "
    "is back in the comparison. Ask which column the coin decided."
)
def compares_by_what_was_chosen(trial: pd.DataFrame) -> Array:
    return gap_with_interval(trial["bought"], trial["app"])


@campaign_effect.mistake(
    "You kept only those who did as they were assigned. That takes the least keen out of one "
    "group and the keenest out of the other. Keep every customer."
)
def drops_those_who_did_not_comply(trial: pd.DataFrame) -> Array:
    obeyed = trial[trial["app"] == trial["invited"]]
    return gap_with_interval(obeyed["bought"], obeyed["invited"])


@campaign_effect.mistake(
    "The estimate is right, but the interval is too wide, because you added the two standard "
    "errors. Add their squares, and take the root."
)
def adds_standard_errors(trial: pd.DataFrame) -> Array:
    gap, errors = gap_and_errors(trial["bought"], trial["invited"])
    return gap + np.array([0, -1.96, 1.96]) * errors.sum()


@campaign_effect.mistake("The numbers are right. Return them in the order effect, low, high.")
def puts_the_estimate_in_the_middle(trial: pd.DataFrame) -> Array:
    return np.sort(gap_with_interval(trial["bought"], trial["invited"]))


@campaign_effect.mistake("The interval is right. Return the estimate too, in front of it.")
def returns_only_the_interval(trial: pd.DataFrame) -> Array:
    return gap_with_interval(trial["bought"], trial["invited"])[1:]


readable_as_effect = Choice(
    name="readable_as_effect",
    title="When may a PDP speak for the world?",
    points=2,
    chapter=CHAPTER,
    hint="For each study, ask what decided who got the discount, and what else the model holds.",
    options=[
        Option(
            "Sales staff gave discounts as they saw fit. The model has 200 other features, ten "
            "million rows and a test AUC of 0.97.",
            "A score measures prediction, and more rows sharpen the same association. Ask what "
            "the staff knew that no column records.",
            mistake="takes_accuracy_for_causation",
        ),
        Option(
            "A lottery gave out the discounts. The other features are age and region.",
            "A lottery shares no cause with renewing, and a discount changes neither feature.",
        ),
        Option(
            "A lottery gave out the discounts. The other features are age, region and the hours "
            "of use in the month after the lottery.",
            "The lottery removes common causes, but that is only one condition. Ask whether the "
            "PDP holds fixed something that a discount would change.",
            mistake="adjusts_for_a_consequence",
        ),
        Option(
            "Every student got the discount, and nobody else did. Being a student is a feature.",
            "The common cause is recorded, but look for a student without the discount. What "
            "could the model have learnt about such a row?",
            mistake="overlooks_missing_combinations",
        ),
        Option(
            "A program gave the discount at random to 70% of first-year customers and 20% of the "
            "rest. The only other feature says who is in their first year.",
            "All that swayed the discount is in the model, and both kinds occur with and without.",
        ),
        Option(
            "Unhappy customers were more often given a discount. The other feature is a survey "
            "answer that gets the mood right nine times in ten.",
            "Among customers with the same survey answer, are those with a discount as happy as "
            "those without? Recall what the chapter's survey left behind.",
            mistake="trusts_a_noisy_stand_in",
        ),
    ],
)

after_the_campaign = Choice(
    name="after_the_campaign",
    title="The month after",
    points=1,
    chapter=CHAPTER,
    hint="Ask separately what has changed for the customers, and what has changed for the model.",
    options=[
        Option(
            "The forecast rises, and the sales rise with it.",
            "The test rows came from a world in which customers chose the app. Ask whether these "
            "rows still do.",
            mistake="trusts_the_test_score_after_a_change",
        ),
        Option(
            "The forecast stays where it was, and so do the sales.",
            "A model gives weight to whatever predicts. Ask what it answers when it sees the app.",
            mistake="expects_the_model_to_know_causes",
        ),
        Option(
            "The forecast rises, and the sales fall below their old level.",
            "The purchase rate among app users does fall. Count the purchases of all the "
            "customers, whose interest is what it was.",
            mistake="confuses_a_group_rate_with_the_total",
        ),
        Option(
            "The forecast rises, and the sales stay where they were.",
            "The model still reads the app as a sign of interest, which it no longer is.",
        ),
        Option(
            "The forecast stays where it was, and the sales rise.",
            "In this shop the app changes nobody's mind. It does change a column that the model "
            "reads. Ask which of the two can move.",
            mistake="swaps_the_model_and_the_world",
        ),
    ],
)

stop_the_calls = Written(
    name="stop_the_calls",
    title="Should the calls stop?",
    chapter=CHAPTER,
    rubric=[
        "It says what the importance and the PDP do establish.",
        "It gives a specific account of how the records could look like this even if calls help, "
        "and says whether adding the complaints column settles the matter.",
        "It designs a study: who is assigned, how, what is compared, and what is reported.",
    ],
)
