import numpy as np
import pytest

import montecarlo as mc
from montecarlo.runner.precision import sample_until
from montecarlo.stats import chance_interval, mean_interval
from tests.balance.scenarios import Throw


def test_it_stops_soon_after_the_interval_is_narrow_enough():
    result = mc.run(Throw(), precision={"hit": 0.002, "Pay": 1}, seed=1)
    estimate, low, high = result.estimate("hit")
    assert max(estimate - low, high - estimate) <= 0.002
    needed = 1.96**2 * 0.3 * 0.7 / 0.002**2
    assert 0.98 * needed < result.trials < 1.3 * needed
    assert result.summary().equals(mc.run(Throw(), trials=result.trials, seed=1).summary())


def test_the_cap_warns_and_is_noted():
    with pytest.warns(mc.InputWarning, match="cap of 15,000 trials"):
        result = mc.run(Throw(), precision={"hit": 1e-300}, trials=15_000, seed=1)
    assert result.trials == 15_000
    assert "cap of 15,000" in repr(result)


def test_an_event_never_seen_is_not_taken_for_precise():
    assert mc.run(Throw(chance=0), precision={"hit": 1e-5}, seed=1).trials > 3.8 / 1e-5


def test_each_cell_of_a_sweep_stops_at_its_own_count():
    trials = mc.sweep(
        Throw(), {"chance": [1, 50]}, metric="hit", precision={"hit": 0.004}, seed=1
    ).table.trials
    assert trials[0] == 10_000
    assert 60_000 <= trials[1] <= 70_000


@pytest.mark.parametrize(
    ("chance", "half", "prize"),
    [(0.3, 0.005, 1), (0.001, 0.0005, 1), (0.0002, 0.0003, 1), (2e-5, 2e-5, 1), (0.0005, 0.02, 50)],
)
def test_intervals_still_cover_when_it_chooses_where_to_stop(chance, half, prize):
    rng = np.random.default_rng(1)

    def covers():
        counts = np.zeros(2, int)

        def sample(trials):
            counts[:] += rng.multinomial(len(trials), [1 - chance, chance])

        def estimate(_):
            return (
                chance_interval(counts[1], counts.sum())
                if prize == 1
                else mean_interval([0, prize], counts, low=0)
            )

        sample_until({"it": half}, 10**9, sample, estimate)
        return estimate("it").ci_low <= chance * prize <= estimate("it").ci_high

    assert sum(covers() for _ in range(2000)) / 2000 > 0.935


@pytest.mark.parametrize(
    ("precision", "words"),
    [
        (0.01, "names a metric"),
        ({}, "names a metric"),
        ({"hit": 0}, "above 0"),
        ({"hit": float("nan")}, "above 0"),
        ({"hit": "1%"}, "above 0"),
        ({"hit": 1}, "For 1%, give 0.01"),
        ({"hti": 0.1}, "Did you mean 'hit'"),
    ],
)
def test_a_bad_precision_is_refused(precision, words):
    with pytest.raises(mc.InputError, match=words):
        mc.run(Throw(), precision=precision)
