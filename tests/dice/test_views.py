import pytest

import montecarlo as mc


def test_a_chance_takes_any_bounds_and_a_test_takes_none():
    roll = mc.Dice("2d6")
    found = [roll.chance(at_least=10), roll.chance(exactly=7), roll.chance(at_least=6, at_most=8.5)]
    assert found == pytest.approx([6 / 36, 6 / 36, 16 / 36])
    assert (roll.chance(at_least=13), roll.chance(at_most=12), mc.Dice("1d4>=5").chance()) == (0, 1, 0)
    with pytest.raises(mc.InputError, match="at_least"):
        roll.chance()


def test_several_rolls_share_a_plot():
    lines = mc.Dice("1d4").plot("2d2", view="at_least").get_lines()
    drawn = [list(line.get_ydata()) for line in lines]
    assert pytest.approx([1, 0.75, 0.5, 0.25]) in drawn
    assert pytest.approx([1, 1, 0.75, 0.25]) in drawn


def test_a_notebook_shows_the_odds():
    page = mc.Dice("3d6<=12")._repr_html_()
    assert "3d6&lt;=12" in page
    assert "74.07%" in page
    assert mc.Dice("10d100")._repr_html_().count("<tr>") <= 61
