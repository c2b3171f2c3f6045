"""Run with `-s` to see the coverage figures that the manual quotes."""

from math import inf, isnan

import numpy as np
import pytest
from scipy import stats

from montecarlo.errors import InputError
from montecarlo.stats import chance_interval, mean_interval


def covers(interval, truth):
    return interval.ci_low <= truth <= interval.ci_high


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (4, 100), (3, 20), (500, 1000), (77, 77), (9, 10**9)])
def test_chance_is_wilsons_away_from_the_ends(hits, trials):
    wilson = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert chance_interval(hits, trials) == pytest.approx((hits / trials, *wilson), rel=1e-7)


@pytest.mark.parametrize("hits", [1, 2, 3])
def test_few_hits_or_misses_get_the_poisson_bound(hits):
    bound = stats.chi2.ppf(0.05, 2 * hits) / 2 / 1000
    assert chance_interval(hits, 1000).ci_low == pytest.approx(bound)
    assert 1 - chance_interval(1000 - hits, 1000).ci_high == pytest.approx(bound)


@pytest.mark.parametrize("trials", [100, 10_000])
def test_chance_coverage_by_enumeration(trials):
    _, low, high = np.array([chance_interval(hits, trials) for hits in range(trials + 1)]).T
    coverage = [
        stats.binom.pmf(np.flatnonzero((low <= p) & (p <= high)), trials, p).sum()
        for p in np.geomspace(0.02 / trials, 0.5, 500)
    ]
    print(f"\nchance, {trials} trials: mean {np.mean(coverage):.3f}, least {min(coverage):.3f}")
    assert min(coverage) > 0.92
    assert 0.945 < np.mean(coverage) < 0.97


FACES = np.arange(1, 7)
COUNTS = np.arange(400)
SHAPES = {  # values, chances, trials, known low, most coverage allowed
    "a die, 10 trials": (FACES, np.full(6, 1 / 6), 10, -inf, 0.99),
    "a die": (FACES, np.full(6, 1 / 6), 1000, -inf, 0.965),
    "geometric, 30 trials": (COUNTS, stats.geom.pmf(COUNTS, 0.1), 30, 0, 0.98),
    "geometric": (COUNTS, stats.geom.pmf(COUNTS, 0.1), 1000, 0, 0.965),
    "rare count, 0.2": ([0, 1, 2], [1 - 2e-5, 1.6e-5, 4e-6], 10_000, 0, 1),
    "rare count, 2": ([0, 1, 2], [0.9998, 0.00016, 0.00004], 10_000, 0, 1),
    "rare count, 20": ([0, 1, 2], [0.998, 0.0016, 0.0004], 10_000, 0, 0.975),
    "rare 1d6, 2": ([0, *FACES], [0.9998, *[0.0002 / 6] * 6], 10_000, 0, 1),
    "rare 1d6, 5": ([0, *FACES], [0.9995, *[0.0005 / 6] * 6], 10_000, 0, 1),
    "paired, 1 and 1": ([-1, 0, 1], [1e-4, 0.9998, 1e-4], 10_000, -inf, 1),
    "paired, 1 and 5": ([-1, 0, 1], [1e-4, 0.9994, 5e-4], 10_000, -inf, 1),
    "paired, 3 and 3": ([-1, 0, 1], [3e-4, 0.9994, 3e-4], 10_000, -inf, 1),
    "paired, 10 and 20": ([-1, 0, 1], [1e-3, 0.997, 2e-3], 10_000, -inf, 0.97),
    "a die and rare 100s": ([*FACES, 100], [*[0.997 / 6] * 6, 0.003], 1000, 0, 1),
}
# A run that sees none of a large, rare event cannot know its size. The manual states these limits.
KNOWN_SHORTFALLS = {"rare 1d6, 2": 0.75, "a die and rare 100s": 0.9}


@pytest.mark.parametrize("name", SHAPES)
def test_mean_coverage_by_simulation(name):
    values, chances, trials, low, most = SHAPES[name]
    truth = np.dot(values, chances)
    runs = np.random.default_rng(1).multinomial(trials, chances, size=4000)
    coverage = np.mean([covers(mean_interval(values, counts, low=low), truth) for counts in runs])
    print(f"\n{name}: {coverage:.3f}")
    assert KNOWN_SHORTFALLS.get(name, 0.92) < coverage <= most


@pytest.mark.parametrize("counts", [[6000, 5000, 6000], [500, 600, 500]])
def test_plentiful_data_get_nearly_students_interval(counts):
    sample = np.repeat([1, 2, 3], counts)
    expected = stats.ttest_1samp(sample, 0).confidence_interval()
    assert mean_interval([1, 2, 3], counts) == pytest.approx((2, *expected), abs=(expected.high - 2) / 100)


def test_a_chance_gets_the_same_interval_as_a_mean():
    assert mean_interval([1, 0], [2, 998], low=0, high=1) == chance_interval(2, 1000)


def test_one_value_leaves_room_for_an_unseen_event():
    unseen = stats.binomtest(0, 1000).proportion_ci(method="wilson").high
    assert mean_interval([0], [1000], low=0) == pytest.approx((0, 0, unseen))
    assert mean_interval([0, 9], [1000, 0]) == pytest.approx((0, -unseen, unseen))
    assert mean_interval([50], [1000], high=60) == pytest.approx((50, 50 - 50 * unseen, 50 + 10 * unseen))


def test_narrow_and_large_numbers_keep_their_digits():
    small = mean_interval(np.array([-100, 100], np.int8), np.array([200, 100], np.uint8))
    large = mean_interval([10**9 - 100, 10**9 + 100], [200, 100])
    assert small.estimate == pytest.approx(-100 / 3)
    assert np.subtract(large, 10**9) == pytest.approx(small)


def test_no_trials_give_nan_and_bad_counts_are_refused():
    assert all(map(isnan, [*chance_interval(0, 0), *mean_interval([], []), *mean_interval([1, inf], [1, 1])]))
    with pytest.raises(InputError, match="5 of 4"):
        chance_interval(5, 4)
    with pytest.raises(InputError, match="one count"):
        mean_interval([1, 2], [3])
