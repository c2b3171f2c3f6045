"""Over many seeds, a run's intervals hold the exact value about 95% of the time."""

import numpy as np
import pytest

import montecarlo as mc

SEEDS = 300


@pytest.mark.parametrize(("pace", "trials"), [(5, 1000), (3, 2000)], ids=["common", "collapse in 1 of 900"])
def test_intervals_cover(pace, trials):
    march = mc.gurps.March(pace=pace)
    truth = mc.run(march, method="exact").summary().estimate
    summaries = [mc.run(march, trials=trials, seed=seed).summary() for seed in range(SEEDS)]
    covered = np.mean([(each.ci_low <= truth) & (truth <= each.ci_high) for each in summaries], axis=0)
    # 300 seeds measure a coverage of 95% to within 3.8 points, at three standard errors.
    assert covered.min() > 0.91
    assert covered.mean() < 0.98
