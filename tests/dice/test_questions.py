"""The answers come from separate brute-force calculations."""

import pytest

import montecarlo as mc
from benchmarks.questions import QUESTIONS, solved
from tests.tactics.games import Pig


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_is_solved_and_sampled(name):
    answer, rule, _ = QUESTIONS[name]
    assert solved(rule) == pytest.approx(answer, abs=1e-9)
    scenario = (lambda dice: dice.roll(rule, "roll")) if isinstance(rule, str) else rule
    found, low, high = mc.run(scenario, trials=40_000, seed=1).estimate("result")
    assert abs(found - answer) < high - low


def test_pig_is_played_perfectly():
    best = mc.best_tactics(Pig(), method="exact")
    assert best.value == pytest.approx(0.530592725274, abs=1e-9)
    found, low, high = mc.run(best.variant, trials=10_000, seed=1).estimate("first_wins")
    assert abs(found - best.value) < high - low
