"""The questions of late-flights that involve chance pass sound answers and fail the others."""

import re
from collections import defaultdict

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from course.assignment import load_assignment
from course.home import find_root
from course.release.solved import solved_notebook
from helpers.selfcheck.judging import judge


@pytest.fixture(scope="module")
def questions():
    return {q.name: q for q in load_assignment(find_root(), "late-flights").automatic}


def test_the_planted_leak_stands_far_clear_by_several_measures(questions):
    question, rng = questions["find_leak"], np.random.default_rng(0)

    def harm(predict, archive, live, y):
        swapped = {name: predict(archive.assign(**{name: live[name]})) for name in archive}
        return {
            name: [
                np.mean((p - y) ** 2),
                -roc_auc_score(y, p),
                -np.log(1 - abs(p - y) + 1e-9).mean(),
            ]
            for name, p in swapped.items()
        }

    margins = defaultdict(list)  # by the size of the leak and the strength of the other columns
    for trial in (trial for _ in range(25) for trial in question.draw(rng)):
        found, leak = question.probe(harm, **trial.inputs), trial.truth["leak"]
        _, archive, live, y = trial.inputs.values()
        size = (archive - live)[leak].abs().max()
        rival = max(abs(np.corrcoef(live[name], y)[0, 1]) for name in live.columns[2:])
        margin = found.pop(leak) - np.max(list(found.values()), axis=0)
        margins[size > 1.3, size > 2, rival > 0.45].append(margin)
    # On the square-root scale the margins are close to normal. Six archives must all be right.
    for alike in margins.values():
        assert np.min(alike) > 0
        roots = np.sqrt(alike)
        assert (6 * norm.sf(roots.mean(axis=0) / roots.std(axis=0)) < 1e-3).all()


def test_a_bootstrap_of_days_is_well_within_the_tolerance(questions):
    question, rng = questions["day_error"], np.random.default_rng(0)

    def bootstrap(values, days, rng):
        position = np.unique(days, return_inverse=True)[1]
        totals, counts = np.bincount(position, values), np.bincount(position)
        drawn = rng.integers(len(counts), size=(1000, len(counts)))
        return np.std(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1))

    gaps = []
    for _ in range(100):
        test = question.test(rng)
        pairs = zip(question.reply_of(bootstrap, test.calls)["outputs"], test.expected, strict=True)
        gaps += [got["result"] / expected["result"] for got, expected in pairs]
    gaps = np.array(gaps) - 1
    room = (question.relative - abs(gaps.mean())) / (1.15 * gaps.std())
    assert 2 * 2 * norm.sf(room) < 1e-3  # two cases, two tails


@pytest.mark.parametrize("name", ["prepare", "day_error", "local_slopes", "rebook"])
def test_each_mistake_is_recognised_on_many_draws(questions, name):
    question = questions[name]
    for seed in range(8):
        test = question.test(np.random.default_rng(seed))
        for mistake, outputs in test.mistaken.items():
            verdict = judge(test, {"status": "answered", "outputs": outputs}, question.hints, "")
            assert (verdict.outcome, verdict.mistake) == ("wrong", mistake), seed


def test_the_model_report_describes_what_the_repaired_analysis_prints(capsys):
    namespace = {"STUDENT_ID": "made-up"}
    for cell in solved_notebook(load_assignment(find_root(), "late-flights")).cells:
        if cell.id.startswith(("setup", "given-", "answer-")) or "analyse_summer" in cell.source:
            source = cell.source if cell.cell_type == "code" else ""
            exec(source.replace('"dep_delay", *weather', "*weather"), namespace)
    printed = capsys.readouterr().out

    def numbers(pattern):
        return np.array(re.findall(pattern, printed), dtype=float)

    gains = numbers(r"gain of .*: (\S+), standard error (\S+)")
    assert len(gains) == 3 and (gains[:, 0] > 2 * gains[:, 1]).all()
    assert 0.4 < numbers(r"width 0.5: .*, fidelity (\S+)")[0] < 0.6
    assert re.search(r"Nearest booking .*: \d+ \w+", printed)
    linear, boosted = numbers(r"mean prediction (\S+)")
    assert linear < boosted < numbers(r"(\S+) in the test")[0]
    hour, weather, carrier = (
        numbers(rf"\n{name} +(\S+) +(\S+)") for name in ("hour", "all weather", "carrier")
    )
    assert (hour > weather).all() and (weather > carrier).all()


@pytest.mark.parametrize("name", ["find_leak", "local_slopes"])
def test_an_answer_by_another_method_passes_on_many_draws(questions, name):
    question, namespace = questions[name], {}
    exec(question.other_right_answer(None), namespace)
    for seed in range(25):
        test = question.test(np.random.default_rng(seed))
        assert (
            judge(test, question.reply_of(namespace[name], test.calls), {}, "").outcome == "right"
        )


@pytest.mark.parametrize("summary", [np.mean, np.median])
def test_the_typical_prediction_alone_does_not_find_the_leak(questions, summary):
    def without_the_outcomes(predict, archive, live, y):
        return min(archive, key=lambda name: summary(predict(archive.assign(**{name: live[name]}))))

    question = questions["find_leak"]
    for seed in range(10):
        test = question.test(np.random.default_rng(seed))
        reply = question.reply_of(without_the_outcomes, test.calls)
        assert judge(test, reply, {}, "").outcome == "wrong", seed


def test_no_shortcut_names_the_leak_in_all_six_archives(questions):
    question = questions["find_leak"]
    for seed in range(20):
        test = question.test(np.random.default_rng(seed))
        for mistake, (wrong, _) in question.mistakes.items():
            verdict = judge(test, question.reply_of(wrong, test.calls), question.hints, "")
            assert (verdict.outcome, verdict.mistake) == ("wrong", mistake), seed
