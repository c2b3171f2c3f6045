"""A change that is sure to rank low stops early, and its interval still covers."""

import pytest

import montecarlo as mc
from montecarlo.balance import sensitivities
from montecarlo.balance.pairs import FIRST_LOOK, PairedRun
from montecarlo.runner.options import RunOptions
from montecarlo.runner.workers import WorkerPool
from tests.balance.scenarios import Throw

TRUTH, RUNS = 0.01, 300


@pytest.mark.parametrize(("bar", "fewest", "most"), [(TRUTH, 0, 2), (0.013, 10, 120), (0.02, 290, RUNS)])
def test_intervals_cover_wherever_the_bar_lies(bar, fewest, most):
    base, variant, stopped, covered = Throw(chance=30), Throw(chance=31), 0, 0
    for seed in range(RUNS):
        plan = RunOptions.of({"trials": 20_000, "seed": seed, "progress": False})
        contrast = PairedRun(base, None, ["hit"], plan, WorkerPool()).against(variant, bar)
        stopped += contrast.variant.trials == FIRST_LOOK
        covered += contrast["hit"].ci_low <= TRUTH <= contrast["hit"].ci_high
    assert fewest <= stopped <= most
    assert covered >= 0.93 * RUNS


class Levers(mc.Scenario):
    """A step in a lever moves the mean by half its worth."""

    big: tuple[int, ...] = (1,) * 10
    small: tuple[int, ...] = (1, 1)
    tips: bool = mc.param(False, "Whether heads pay 1 more", kind="switch")

    def start(self, dice):
        heads = dice.roll("1d2", "coin") - 1
        return {"pay": heads * (10 * sum(self.big) + sum(self.small) + self.tips)}

    def step(self, s, dice):
        pass

    def finished(self, s):
        return True

    def metrics(self, s):
        return {"pay": s.pay}


def test_only_the_low_ranks_stop_and_only_if_trials_are_not_given(monkeypatch):
    monkeypatch.setattr(sensitivities, "_STEPS_A_WAVE", 20)
    table = mc.sensitivity(Levers(), seed=1).table
    is_small = table.parameter.str.startswith("small")
    assert list(table.trials[is_small]) == [FIRST_LOOK] * 4
    assert list(table.trials[~is_small]) == [20_000] * 21
    assert list(table.difference[is_small].abs()) == pytest.approx([0.5] * 4, abs=0.03)
    assert set(mc.sensitivity(Levers(), seed=1, trials=20_000).table.trials) == {20_000}
    assert mc.sensitivity(Levers(), seed=1, workers=2).table.equals(table)
