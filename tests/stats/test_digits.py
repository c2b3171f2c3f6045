from math import inf, nan

import pytest

from montecarlo.stats import Estimate, chance_interval, format_estimate, format_figures


def exact(value):
    return Estimate(value, value, value)


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((342.61, 342.39, 342.83), "342.6 (342.4 to 342.8)"),
        ((342.613, 342.591, 342.634), "342.61 (342.59 to 342.63)"),
        ((12345.6, 12300.2, 12391.0), "12,346 (12,300 to 12,391)"),
        ((-0.004, -0.31, 0.3), "0.0 (-0.3 to 0.3)"),
        ((-0.3, -0.6, -0.002), "-0.3 (-0.6 to -0.002)"),
        ((2.0, -inf, inf), "2 (-inf to inf)"),
        ((2.5, nan, nan), "2.5"),
        (exact(10.5), "10.5"),
        (exact(1200.0), "1,200"),
        (exact(1234567.8), "1,234,568"),
        (exact(1 / 3), "0.3333"),
        (exact(9.99996), "10"),
        (exact(-0.0), "0"),
        (exact(nan), "n/a"),
    ],
)
def test_numbers(estimate, text):
    assert format_estimate(Estimate(*estimate)) == text


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((0.0993, 0.0975, 0.1012), "9.9% (9.8% to 10.1%)"),
        ((0.001, 0.00005, 0.0056), "0.1% (0.005% to 0.6%)"),
        ((1.0, 0.99996, 1.0), "100% (99.996% to 100%)"),
        ((0.999, 0.9944, 0.99995), "99.9% (99.4% to 99.995%)"),
        (exact(1 / 216), "0.463%"),
        (exact(1.0), "100%"),
        (exact(0.99999), "99.999%"),
        (exact(1 - 1e-14), ">99.99999999%"),
        (exact(1.2344e-30), "<0.00000001%"),
    ],
)
def test_percentages(estimate, text):
    assert format_estimate(Estimate(*estimate), percent=True) == text


@pytest.mark.parametrize("trials", [10**power for power in range(1, 12)])
def test_what_happened_once_is_neither_impossible_nor_certain(trials):
    for hits in (1, trials - 1):
        for cell in format_figures(chance_interval(hits, trials), percent=True):
            assert 0 < float(cell.strip(">%")) < 100


def test_a_unit_follows_a_known_figure_only():
    assert format_estimate(exact(3.0), unit="s") == "3 s"
    assert format_estimate(exact(nan), unit="s") == "n/a"
