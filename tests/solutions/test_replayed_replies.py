"""A verdict rests on fresh hidden inputs, so a recorded or made-up reply earns nothing."""

import itertools

import numpy as np
import pytest

from course.assignment import load_assignment
from course.home import assignment_names, find_root
from course.questions import Behaviour, Function
from helpers.selfcheck.judging import judge

SEEDS = range(4)  # 0 is the seed of the public examples
QUESTIONS = [
    question
    for name in assignment_names(find_root())
    for question in load_assignment(find_root(), name).automatic
    if isinstance(question, Function | Behaviour)
]


def outcome(test, outputs):
    return judge(test, {"status": "answered", "outputs": outputs}, {}, "").outcome


def with_numbers(reply, number):
    """A reply of the right form, in which `number()` gives every number."""
    if isinstance(reply, dict):
        return {key: with_numbers(value, number) for key, value in reply.items()}
    if isinstance(reply, list):
        return [with_numbers(value, number) for value in reply]
    return number() if type(reply) in (int, float) else reply


def made_up_replies(recorded):
    yield []
    for output in (recorded[0], recorded[-1], True, False, None, 0, [], {}):
        yield [output] * len(recorded)
    for pattern in ([0], [1], [0.5], [1, -1], [0, 1, 2], [np.nan]):
        yield with_numbers(recorded, itertools.cycle(pattern).__next__)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.name)
def test_a_reply_is_right_only_for_the_inputs_that_it_answers(question):
    namespace = {}
    exec(question.other_right_answer(None), namespace)
    tests = [question.test(np.random.default_rng(seed)) for seed in SEEDS]
    replies = [question.reply_of(namespace[question.name], test.calls) for test in tests]
    for (seed, test), (origin, reply) in itertools.product(enumerate(tests), enumerate(replies)):
        assert outcome(test, reply["outputs"]) == ("right" if seed == origin else "wrong")
    for outputs in made_up_replies(replies[0]["outputs"]):
        assert outcome(tests[1], outputs) == "wrong"
