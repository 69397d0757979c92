"""The check of plot_curves accepts any readable figure, and leaves pyplot as it found it."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection

from course.assignment import load_assignment
from course.home import find_root
from helpers.selfcheck.judging import judge

QUESTION = load_assignment(find_root(), "ice-by-hand").questions["plot_curves"]


def finding(answer):
    test = QUESTION.test(np.random.default_rng(1))
    verdict = judge(test, QUESTION.reply_of(answer, test.calls), QUESTION.hints, QUESTION.hint)
    return verdict.mistake or verdict.outcome


def drawing(x_label="x1", y_label="P(late)", **pdp_style):
    def answer(ax, grid, curves):
        ax.plot(grid, curves.T, color="grey")
        ax.plot(grid, curves.mean(axis=0), **{"color": "grey", **pdp_style})
        ax.set(xlabel=x_label, ylabel=y_label)

    return answer


def first_model_answer(ax, grid, curves):
    for curve in curves:
        ax.plot(grid, curve, color="grey", linewidth=0.5)
    ax.plot(grid, curves.mean(axis=0), color="black", linewidth=3)
    ax.set_xlabel("Value of the feature")
    ax.set_ylabel("Predicted probability")


def all_through_pyplot(ax, grid, curves):
    plt.plot(grid, curves.T, "k", alpha=0.2)
    plt.plot(grid, curves.mean(axis=0), "k", label="PDP")
    plt.xlabel("Feature")
    plt.ylabel("Probability")
    plt.legend()
    plt.show()


def as_a_collection(ax, grid, curves):
    lines = [np.column_stack([grid, curve]) for curve in [*curves, curves.mean(axis=0)]]
    ax.add_collection(LineCollection(lines, linewidths=[1] * len(curves) + [3]))
    ax.set(xlabel="t", ylabel="f(t)")


def in_one_line_with_gaps(ax, grid, curves):
    broken = np.column_stack([curves, np.full(len(curves), np.nan)])
    ax.plot(np.tile([*grid, np.nan], len(curves)), broken.ravel(), color="grey")
    ax.plot(grid, curves.mean(axis=0), color="black")
    ax.set(xlabel="x1", ylabel="P(late)")


def with_dots_on_the_average(ax, grid, curves):
    drawing()(ax, grid, curves)
    ax.scatter(grid, curves.mean(axis=0))


def with_the_average_drawn_again(ax, grid, curves):
    drawing()(ax, grid, curves)
    ax.plot(grid, curves.mean(axis=0), color="red")


@pytest.mark.parametrize(
    "answer",
    [
        first_model_answer,
        all_through_pyplot,
        as_a_collection,
        in_one_line_with_gaps,
        with_dots_on_the_average,
        with_the_average_drawn_again,
        drawing(linewidth=2),
        drawing(color="red"),
        drawing(linestyle="--"),
        drawing(marker="o"),
        drawing(alpha=0.5),
    ],
)
def test_any_visible_difference_makes_the_pdp_stand_out(answer):
    assert finding(answer) == "right"


@pytest.mark.parametrize("style", [{}, {"color": "#808080"}, {"label": "PDP"}, {"alpha": 1}])
def test_a_difference_that_cannot_be_seen_does_not(style):
    assert finding(drawing(**style)) == "hides_the_average"


@pytest.mark.parametrize(
    ("labels", "swapped_is_plain"),
    [
        (("Value of the feature", "Predicted probability"), True),
        (("$x_1$", "P(late)"), True),
        (("grid", "ICE and PDP"), True),
        (("x", "y"), True),
        (("Predictor value", "Prediction"), True),
        (("Feature value", "Predicted value"), True),
        (("Feature used for the prediction", "Value"), False),
        (("Merkmal", "Wahrscheinlichkeit"), False),
        (("特征", "概率"), False),
        (("Probability of rain (feature)", "Prediction at this feature value"), False),
    ],
)
def test_labels_fail_only_when_they_are_plainly_swapped(labels, swapped_is_plain):
    assert finding(drawing(*labels, color="red")) == "right"
    swapped = finding(drawing(*labels[::-1], color="red"))
    assert swapped == ("swaps_the_labels" if swapped_is_plain else "right")


def opens_a_figure_and_crashes(ax, grid, curves):
    plt.figure()
    raise ValueError


@pytest.mark.parametrize("answer", [all_through_pyplot, opens_a_figure_and_crashes])
def test_the_students_own_figures_are_left_alone(answer, monkeypatch):
    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.append(plt.get_fignums()))
    current, later = plt.figure(), plt.figure()
    try:
        plt.figure(current.number)
        before = plt.get_fignums()
        finding(answer)
        assert (plt.get_fignums(), plt.gcf(), current.axes, shown) == (before, current, [], [])
        plt.show()
        assert shown == [before]
    finally:
        plt.close(current)
        plt.close(later)
