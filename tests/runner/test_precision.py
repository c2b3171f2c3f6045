import numpy as np
import pytest

import montecarlo as mc
from montecarlo.files.catalog import scenario_classes
from montecarlo.runner.precision import sample_until
from montecarlo.runner.result import unseen_notes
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


class Jackpot(mc.Scenario):
    """1d6, but 1d1999 once in 10,000 trials."""

    sign: int = 1

    def start(self, dice):
        return {"x": 0}

    def step(self, s, dice):
        s.x = mc.where(
            dice.roll("1d10000", "luck") == 1, dice.roll("1d1999", "large"), dice.roll("1d6", "usual")
        )

    def finished(self, s):
        return s.steps >= 1

    def metrics(self, s):
        return {"x": self.sign * s.x}


class Doubling(mc.Scenario):
    """A stake doubles until a coin shows tails, 20 times at most."""

    def start(self, dice):
        return {"x": 1, "lost": False}

    def step(self, s, dice):
        s.x *= 2
        s.lost = dice.roll("1d2", "coin") == 1

    def finished(self, s):
        return s.lost | (s.steps >= 20)

    def metrics(self, s):
        return {"x": s.x}


def holds(result, mean):
    return result.estimate("x").ci_low <= mean <= result.estimate("x").ci_high


JACKPOT_MEAN = 0.9999 * 3.5 + 0.0001 * 1000


def test_it_goes_on_until_a_rare_large_value_would_have_come_up():
    results = [mc.run(Jackpot(), precision={"x": 0.05}, seed=seed) for seed in range(100)]
    assert sum(holds(result, JACKPOT_MEAN) for result in results) >= 90


def test_a_comparison_goes_on_too():
    found = [mc.compare(Jackpot(), {"sign": -1}, precision={"x": 0.15}, seed=seed) for seed in range(20)]
    differences = [each.contrast["x"] for each in found]
    assert sum(each.ci_low <= -2 * JACKPOT_MEAN <= each.ci_high for each in differences) >= 17


@pytest.mark.parametrize(
    ("scenario", "mean"), [(Jackpot(), JACKPOT_MEAN), (Jackpot(sign=-1), -JACKPOT_MEAN), (Doubling(), 21)]
)
def test_a_plain_run_holds_the_mean_or_says_why_it_may_not(scenario, mean):
    results = [mc.run(scenario, trials=10_000, seed=seed) for seed in range(100)]
    assert sum(holds(result, mean) for result in results) < 80
    assert sum(holds(result, mean) or bool(unseen_notes(result)) for result in results) >= 90


def test_the_unseen_value_is_named_until_it_is_seen():
    few = {"trials": 100, "seed": 1}
    answers = [
        mc.run(Jackpot(), **few),
        mc.sweep(Jackpot(), {"sign": [1, -1]}, metric="x", **few),
        mc.compare(Jackpot(), {"sign": -1}, **few),
    ]
    for answer in answers:
        assert any("No trial gave above 6, but the rules may allow about 1,999" in n for n in answer.notes)
    skiers = mc.load("gurps.fight", {"ground": "deep snow", "a.footwear": "skis"})
    assert "a_attacks_lost" not in str(
        mc.sweep(skiers, {"a.tactics.retreat": [False]}, metric="a_wins", seed=1)
    )
    assert not mc.run(Jackpot(), trials=1_000_000, seed=1).notes
    assert not mc.run(Jackpot(), method="exact").notes


@pytest.mark.parametrize("name", list(scenario_classes()))
def test_no_built_in_scenario_raises_a_false_alarm(name):
    assert not unseen_notes(mc.run(mc.load(name), trials=10_000, seed=1))
