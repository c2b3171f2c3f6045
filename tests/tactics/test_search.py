import pytest

import montecarlo as mc
from tests.tactics.games import Penalty, Pig, Reroll

SEARCH = {"method": "sample", "seed": 1, "trials": 20_000}
# The kicker scores 5, 10, 10 or 2 times in 10, so he kicks left 8 times in 13 and scores 9 in 13.
GOALS = 9 / 13


def exactly(scenario, metric):
    return mc.run(scenario, method="exact").estimate(metric).estimate


def test_it_finds_a_threshold_and_says_that_it_only_searched():
    best = mc.best_tactics(Reroll(), maximize="total", **SEARCH)
    assert exactly(best.variant, "total") == pytest.approx(4.25)
    assert best.value.ci_low < 4.25 < best.value.ci_high
    assert (best.method, best.trials, best.seed) == ("sample", 20_000, 1)
    assert any("not the best possible" in note for note in best.notes)


def test_the_winner_is_not_flattered_by_its_luck():
    """Every tactic is worth 3.5 here, so a gain would be the luck of the search."""
    for seed in range(5):
        best = mc.best_tactics(Reroll(blind=True), maximize="total", seed=seed, trials=20_000)
        assert best.value == pytest.approx(3.5, abs=0.04)
        assert best.gain == pytest.approx(0, abs=0.05)


def test_the_same_seed_finds_the_same_tactics():
    first, second = (mc.best_tactics(Pig(goal=30), "first_holds", **SEARCH) for _ in range(2))
    assert (first.variant, first.value) == (second.variant, second.value)


def test_a_limit_is_kept():
    best = mc.best_tactics(Reroll(), maximize="six", at_most={"one": 0.1}, **SEARCH)
    assert exactly(best.variant, "one") <= 0.1
    assert exactly(best.variant, "six") == pytest.approx(9 / 36)


@pytest.mark.parametrize(
    ("shots", "metric", "value"), [(1, "goals", GOALS), (3, "most", GOALS**3 + 3 * GOALS**2 * (1 - GOALS))]
)
def test_choices_at_the_same_moment_are_mixed(shots, metric, value):
    best = mc.best_tactics(Penalty(shots=shots), "kicks", against="dives", maximize=metric, seed=1)
    assert best.value == pytest.approx(value, abs=0.01)
    for way in ("left", "right"):
        assert exactly(best.variant.replace({"dives": way}), metric) > value - 0.04
        assert exactly(best.variant.replace({"kicks": way}), metric) < value + 0.04


def test_on_new_ice_a_fighter_who_thinks_beats_the_default_one():
    best = mc.best_tactics(mc.load("gurps.fight", {"ground": "new ice"}), "a", maximize="a_wins", seed=1)
    assert best.value.ci_low >= 0.975


def test_on_new_ice_few_fights_stall_when_both_think():
    fight = mc.load("gurps.fight", {"ground": "new ice"})
    assert mc.run(fight, trials=4000, seed=1).chance("unfinished") > 0.5
    assert mc.run(fight, tactics="best", trials=4000, seed=1).chance("unfinished").ci_high < 0.05
