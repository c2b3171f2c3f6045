"""Rules far longer or deeper than any built-in one must neither overflow the stack nor hang."""

from contextlib import ExitStack

import pytest

import montecarlo as mc
from tests.engine.branches import assert_branches_change_no_trial
from tests.engine.toys import odds, scenario


def test_a_comparison_after_many_clamps():
    def step(s, dice):
        left = dice.roll("1d1000", "die")
        for _ in range(400):
            left = mc.maximum(left - 1, 0)
        s.x = left <= 0

    assert odds(scenario(step)) == pytest.approx({0: 0.6, 1: 0.4})


def test_a_comparison_after_many_choices():
    def step(s, dice):
        die, run = dice.roll("1d1000", "die"), 0
        for number in range(1, 401):
            run = mc.where(die != number, run + 1, 0)
        s.x = run >= 100

    assert odds(scenario(step)) == pytest.approx({0: 0.1, 1: 0.9})


def test_an_ending_that_reads_a_thousand_values():
    class Many(mc.Scenario):
        def start(self, dice):
            return {"all": [0] * 1100}

        def step(self, s, dice):
            for place in range(1100):
                s.all[place] = mc.minimum(s.all[place] + 1, 3)

        def finished(self, s):
            return mc.any_of(value > 2 for value in s.all)

        def metrics(self, s):
            return {"steps": s.steps}

    assert mc.run(Many(), trials=1).estimate("steps").estimate == 3


def squared_again_and_again(die):
    def step(s, dice):
        for _ in range(40):
            s.x = s.x * s.x
        s.x = dice.roll(die, "die") - 1

    return scenario(step, steps=2)


def test_a_bit_may_be_squared_again_and_again():
    assert odds(squared_again_and_again("1d2")) == {0: 0.5, 1: 0.5}


def test_more_than_a_bit_may_not():
    with pytest.raises(mc.InputError, match="too wide for 64 bits"):
        mc.run(squared_again_and_again("1d3"))


def test_blocks_nested_hundreds_deep_may_branch(monkeypatch):
    def step(s, dice):
        with ExitStack() as blocks:
            for number in range(400):
                blocks.enter_context(mc.when(dice.roll("1d100", f"die {number}") > 1))
                s.x += 1

    assert_branches_change_no_trial(scenario(step), 0, monkeypatch)


@pytest.mark.parametrize("divided", [lambda y: 7 % y, lambda y: mc.clamp(7 // y, 0, 5), lambda y: 7 / y])
def test_a_branch_that_no_row_enters_may_divide_by_zero(divided, monkeypatch):
    def step(s, dice):
        s.y = dice.roll("1d3", "y")
        with mc.when(dice.roll("1d6", "die") > 2):
            s.y = 0
            with mc.when(s.y != 0):
                s.x += divided(s.y)

    assert_branches_change_no_trial(scenario(step, {"y": 0, "x": mc.Counter()}), 0, monkeypatch)
