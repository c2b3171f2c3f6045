"""Fast dice must still be fair: even faces, and no link between any two rolls."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare, kstest

import montecarlo as mc
from montecarlo.engine.sampler import rng
from montecarlo.engine.sampler.rng import KeyedDice, trial_tokens
from montecarlo.engine.tape import Draw

TRIALS = 100_000


def rolls(dice="1d6", seed=1, step=0, label="roll", trials=TRIALS, among=None):
    source, draw = KeyedDice(seed, step, trial_tokens(seed, np.arange(trials))), Draw(mc.Dice(dice), label)
    source.expect([[Draw(draw.dice, "another"), draw]])
    return (source if among is None else source.among(among)).roll(draw, np.True_)


def independence(a, b):
    return chi2_contingency(np.bincount((a - 1) * 6 + b - 1, minlength=36).reshape(6, 6)).pvalue


def assert_uniform(p_values):
    assert kstest(p_values, "uniform").pvalue > 0.001
    assert min(p_values) > 0.001 / len(p_values)


@pytest.mark.parametrize("sides", [2, 3, 4, 6, 8, 10, 12, 20, 100, 257, 1000])
def test_faces_are_even(sides):
    counts = [np.bincount(rolls(f"1d{sides}", seed=seed), minlength=sides + 1)[1:] for seed in range(12)]
    assert_uniform([chisquare(each).pvalue for each in counts])


def test_three_dice_have_the_odds_of_three_dice():
    ways = np.array([1, 3, 6, 10, 15, 21, 25, 27, 27, 25, 21, 15, 10, 6, 3, 1])
    counts = [np.bincount(rolls("3d", step=step), minlength=19)[3:] for step in range(30)]
    assert_uniform([chisquare(each, ways * TRIALS / 216).pvalue for each in counts])


@pytest.mark.parametrize("key", ["step", "label", "seed"])
def test_neighbouring_keys_are_independent(key):
    columns = [rolls(**{key: f"roll {n}" if key == "label" else n}) for n in range(20)]
    assert_uniform([independence(a, b) for a, b in combinations(columns, 2)])


@pytest.mark.parametrize("lag", [1, 2, 256, 65_536])
def test_trials_are_independent(lag):
    columns = [rolls(seed=seed) for seed in range(30)]
    assert_uniform([independence(column[:-lag], column[lag:]) for column in columns])


def test_six_rolls_of_a_trial_are_jointly_even():
    p_values = []
    for seed in range(20):
        cells = sum((rolls("1d4", seed=seed, step=step).astype(int) - 1) * 4**step for step in range(6))
        p_values.append(chisquare(np.bincount(cells, minlength=4**6)).pvalue)
    assert_uniform(p_values)


def strongest_link(*words):
    """The greatest power among the waves of the words' joint top bits. By chance each is exponential."""
    bits = 12 // len(words)
    cells = sum((word >> 32 - bits) << bits * place for place, word in enumerate(words))
    counts = np.bincount(cells, minlength=1 << 12).reshape([1 << bits] * len(words))
    return (abs(np.fft.fftn(counts)).ravel()[1:] ** 2).max() / len(cells)


# Chance passes this once in 10 ** 9 tables of 4,096 cells.
NO_LINK = 29
KINSHIPS = [
    lambda key: key,
    lambda key: -key,
    lambda key: 3 * key,
    lambda key: -5 * key,
    lambda key: key ^ 2,
    lambda key: key ^ 1 << 16,
    lambda key: key ^ 1 << 31,
]


@pytest.mark.parametrize("rolled", [2, 3])
@pytest.mark.parametrize("unrelated", range(3))
def test_rolls_are_independent_though_two_of_their_three_keys_are_related(unrelated, rolled):
    tokens, related = trial_tokens(1, np.arange(TRIALS)), [row for row in range(3) if row != unrelated]
    for case, kinships in enumerate(product(KINSHIPS, repeat=2)):
        keys = rng._keys([f"{case}/{roll}" for roll in range(rolled)], 0)
        for row, kin in zip(related, kinships, strict=True):
            for roll in range(1, rolled):
                keys[row, roll] = kin(int(keys[row, roll - 1])) % 2**32
        assert strongest_link(*rng._hashed(tokens, keys[:, :, np.newaxis])) < NO_LINK


def test_the_most_closely_related_factors_among_many_labels_leave_no_link():
    tokens, keys = trial_tokens(1, np.arange(TRIALS)), rng._keys([str(n) for n in range(50_000)], 0)
    for row in (1, 2):
        order = np.argsort(keys[row] << 8)
        twins = np.flatnonzero(np.diff(keys[row, order] << 8) == 0)[:60]
        assert len(twins) == 60
        for place in twins:
            pair = keys[:, order[place : place + 2], np.newaxis]
            assert strongest_link(*rng._hashed(tokens, pair)) < NO_LINK


def test_attack_and_defence_are_independent_over_ten_million_trials():
    attack, defend = (rolls(seed=92304, label=label, trials=10**7) for label in ("attack", "defend"))
    assert independence(attack, defend) > 0.001


@pytest.mark.parametrize("dice", ["3d", "7d6", "1d99991", "4d6kh3"])
def test_a_trial_meets_the_same_dice_whoever_else_rolls(dice):
    everyone = rolls(dice)
    assert np.array_equal(rolls(dice, among=np.arange(0, TRIALS, 97)), everyone[::97])
    assert np.array_equal(rolls(dice, trials=3000), everyone[:3000])


def test_words_that_do_not_divide_evenly_are_drawn_again():
    # With so many faces a quarter of the words are spare, and folding them in would favour the low third.
    size = 3 << 30
    values = rng._uniform(trial_tokens(1, np.arange(TRIALS)), ["roll"], 0, size)[0]
    assert values.max() < size
    assert chisquare(np.bincount(values >> 30)).pvalue > 0.001
