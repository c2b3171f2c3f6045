import numpy as np
import pytest
from icepool import d

from montecarlo.dice import Dice


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("3d", lambda: 3 @ d(6)),
        ("1d8-2d4+1", lambda: d(8) - 2 @ d(4) + 1),
        ("6dx3+18", lambda: (6 @ d(6)) * 3 + 18),
        ("1d4x10+(1d3x4)", lambda: d(4) * 10 + d(3) * 4),
        ("60d6", lambda: 60 @ d(6)),
        ("4d6kh3", lambda: d(6).highest(4, 3)),
        ("2d20kl1", lambda: d(20).lowest(2, 1)),
        ("5d2kh3", lambda: d(2).highest(5, 3)),
        ("30d10kh12", lambda: d(10).highest(30, 12)),
        ("100d6kl2", lambda: d(6).lowest(100, 2)),
        ("1d4-(5d8kh2x3)-3d6kl2", lambda: d(4) - d(8).highest(5, 2) * 3 - d(6).lowest(3, 2)),
    ],
)
def test_odds_agree_with_icepool_into_the_tails(text, oracle):
    die, dice = oracle(), Dice(text)
    totals, chances = dice.odds()
    assert totals.tolist() == list(die.outcomes())
    np.testing.assert_allclose(chances, [count / die.denominator() for count in die.quantities()], rtol=1e-12)
    assert dice.mean == pytest.approx(float(die.mean()), rel=1e-12)


def test_a_hundred_percentile_dice():
    totals, chances = Dice("100d100").odds()
    assert totals.tolist() == list(range(100, 10_001))
    np.testing.assert_allclose(chances[[0, 1, 2, -1]], [1e-200, 100e-200, 5050e-200, 1e-200], rtol=1e-12)
    assert (totals - 5050) ** 2 @ chances == pytest.approx(100 * (100**2 - 1) / 12)


def test_totals_too_unlikely_for_a_float_are_still_possible():
    totals, chances = Dice("1000d6").odds()
    assert totals.tolist() == list(range(1000, 6001))
    assert chances.sum() == pytest.approx(1)


def test_changing_a_distribution_leaves_the_next_one_alone():
    first = Dice("1d4").distribution()
    first.iloc[0] = 9
    assert first.index.dtype == np.int64
    assert Dice("1d4").distribution().to_dict() == {1: 0.25, 2: 0.25, 3: 0.25, 4: 0.25}
    with pytest.raises(ValueError, match="read-only"):
        Dice("1d4").odds()[1][0] = 9
