"""Forces blocks to run on their own rows, whatever that costs."""

import random

import numpy as np

from montecarlo.engine.sampler import pilot, step
from montecarlo.engine.sampler.sampler import Sampler
from tests.engine.back_ends import choose

TRIALS = range(1500)


def assert_branches_change_no_trial(scenario, seed, monkeypatch):
    choose("numpy", monkeypatch)
    masked = Sampler(scenario, seed).scores(TRIALS)
    rng, asked = random.Random(seed), []

    def at_random(record, nodes, outputs, shares, rows):
        asked.append(shares)
        return {block for block in shares if seed % 4 == 0 or rng.random() < 0.6}

    monkeypatch.setattr(step, "worth_branching", at_random)
    monkeypatch.setattr(step, "MIN_WORTH_BRANCHING", 0)
    monkeypatch.setattr(pilot, "MIN_WORTH_BRANCHING", 0)
    monkeypatch.setattr(pilot, "_ROWS_THAT_REPAY_BRANCHING", 0)
    branched = Sampler(scenario, seed).scores(TRIALS)
    assert asked
    for name, values in masked.items():
        assert np.array_equal(branched[name], values), name
