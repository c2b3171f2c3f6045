"""Metrics that are counted apart must come out as they do when each trial is scored."""

import numpy as np
import pytest

import montecarlo as mc
from montecarlo.engine.outcomes import counts
from montecarlo.engine.sampler import sampler
from tests.engine.back_ends import BACK_ENDS, choose
from tests.engine.toys import WaitForSix, scenario


@pytest.fixture(autouse=True, params=BACK_ENDS)
def _always_apart(request, monkeypatch):
    choose(request.param, monkeypatch)
    monkeypatch.setattr(sampler, "MAX_OUTCOMES_KEPT", 0)
    monkeypatch.setattr(counts, "_MAX_WORTH_PACKING", 0)


@pytest.mark.parametrize(
    "made",
    [
        lambda: WaitForSix(limit=3),
        lambda: mc.load("gurps.fight", {"max_seconds": 8, "b.count": 3}),
        lambda: mc.load("gurps.march"),
    ],
)
def test_margins_are_those_of_the_trials(made):
    trials = sampler.Sampler(made(), 1)
    tally, scores = trials.tally(range(3000)), trials.scores(range(3000))
    assert (tally.joint, tally.total, tally.names) == (None, 3000, list(scores))
    for name, values in scores.items():
        assert np.array_equal(tally.margin(name), np.unique(values, return_counts=True)), name
    flags = [name for name, values in scores.items() if values.dtype == bool and "unfinished" in scores]
    assert tally.unfinished == {name: (scores[name] & scores["unfinished"]).sum() for name in flags}


def test_a_metric_that_breaks_in_one_trial_of_many_fails_the_run():
    def step(s, dice):
        s.x, s.y = dice.roll("1d100", "x"), dice.roll("1d10", "y")

    made = scenario(step, {"x": 0, "y": 0}, lambda s: {"x": s.x, "ratio": 1 / (s.x + s.y - 2)})
    with pytest.raises(mc.InputError, match="divides by zero"):
        mc.run(made, trials=20_000, seed=1)
