import numpy as np
import pytest
from scipy.stats import chisquare

from montecarlo.dice import Dice, narrowest_int
from montecarlo.dice.draws import _uniform
from montecarlo.errors import InputError


def words_asked(dice):
    asked = []
    dice.draw(lambda k, m: asked.append((k, m)) or np.zeros(1, np.min_scalar_type(m - 1)))
    return asked


@pytest.mark.parametrize(
    ("text", "dtype"),
    [
        *[
            (text, "int8")
            for text in ["3d", "7d6", "1d-2", "9d2", "1d256-129", "1d6-1d8", "10-2d4x3", "2d16"]
        ],
        *[(text, "int8") for text in ["4d6kh3", "4d6kl3", "5d4kh2", "5d4kl2", "6d3kh4", "2d20kl1-2d6kh1"]],
        *[
            (text, "int16")
            for text in ["2d100", "1d+122", "2d256", "1d300-1d6", "2d300kh1", "3d200kh2", "6dx9"]
        ],
        *[
            (text, "int32")
            for text in ["1d65536", "1d100000", "3d6x1000000", "1d6-1000000000", "1d4x9000-1d6"]
        ],
    ],
)
def test_every_combination_of_words_gives_exactly_the_odds(text, dtype):
    dice = Dice(text)
    grid = np.indices([m for _, m in words_asked(dice)])
    drawn = dice.draw(lambda k, m: grid[k].ravel().astype(np.min_scalar_type(m - 1)))
    totals, counts = np.unique(drawn, return_counts=True)
    assert drawn.dtype == dtype
    np.testing.assert_array_equal(totals, dice.odds()[0])
    np.testing.assert_allclose(counts / counts.sum(), dice.odds()[1], rtol=1e-12)


def test_words_are_packed_and_shared_between_variants():
    assert words_asked(Dice("3d")) == [(0, 216)]
    assert words_asked(Dice("1d+1")) == words_asked(Dice("1d+200")) == [(0, 6)]
    assert words_asked(Dice("1d8+4d")) == words_asked(Dice("4d+1d8")) == [(0, 216), (1, 6), (2, 8)]


@pytest.mark.parametrize("text", ["3d", "1d20", "d%", "1d256", "1d4000", "1d5000", "4d6kh3", "1d8-1d6"])
def test_rolls_fit_the_odds(text):
    totals, chances = Dice(text).odds()
    rolled = Dice(text).roll(300_001, seed=1)
    assert rolled.dtype == np.int32
    assert chisquare(np.bincount(rolled - totals[0], minlength=len(totals)), chances * 300_001).pvalue > 0.001


def test_neighbouring_rolls_and_seeds_are_independent():
    first, second = (Dice("1d6-1").roll(400_000, seed=seed) for seed in (1, 2))
    for left, right in [(first, second), (first[::2], first[1::2]), (first[: 2**17], first[2**17 : 2**18])]:
        assert chisquare(np.bincount(left * 6 + right)).pvalue > 0.001


def test_spare_words_are_redrawn():
    class EveryWordThenZeros:
        words = np.arange(65536, dtype=np.uint16).view(np.uint64)

        def random_raw(self, size):
            words, self.words = self.words[:size], np.zeros(size, np.uint64)
            return words

    assert np.bincount(_uniform(EveryWordThenZeros(), 65536, 216)).tolist() == [303 + 88] + [303] * 215


def test_big_pools_do_not_wrap():
    rolled = Dice("100d100").roll(20_000, seed=1)
    assert rolled.mean() == pytest.approx(5050, abs=8)
    assert rolled.std() == pytest.approx(288.66, abs=6)


def test_a_seed_repeats():
    assert Dice("3d").roll(50, seed=4).tolist() == Dice("3d6").roll(50, seed=4).tolist()
    assert Dice("3d").roll(50).tolist() != Dice("3d").roll(50).tolist()
    assert Dice(-5).roll(2).tolist() == [-5, -5]
    assert Dice("3d").roll(0).tolist() == []


@pytest.mark.parametrize(("n", "seed"), [(-1, 1), (2.5, 1), (True, 1), (10**12, 1), (5, -1), (5, "a")])
def test_bad_counts_and_seeds_are_refused(n, seed):
    with pytest.raises(InputError, match="whole number"):
        Dice("3d").roll(n, seed)


def test_narrowest_int():
    bounds = [(-128, 127), (0, 128), (-129, 0), (0, 2**15), (0, 2**31), (-(2**63), 2**63 - 1)]
    assert [narrowest_int(*pair).itemsize for pair in bounds] == [1, 2, 2, 4, 8, 8]
    with pytest.raises(InputError, match="64-bit"):
        narrowest_int(0, 2**63)
