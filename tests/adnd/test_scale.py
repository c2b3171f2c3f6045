import pytest

import montecarlo as mc
from montecarlo.adnd import Crossing, Melee, Tunnel


@pytest.mark.parametrize(
    ("typed", "feet"),
    [('12"', 120), ("12”", 120), ("9''", 90), ("12 in", 120), ('4 1/2"', 45), ("90'", 90), ("90 ft", 90)],
)
def test_a_movement_rate_in_inches_is_the_sheets(typed, feet):
    keys = ("a.move", "rules.races.elf.move", "rules.armours.leather.move")
    melee = Melee().replace(dict.fromkeys(keys, typed))
    assert (melee.a.move, melee.rules.races["elf"].move, melee.rules.armours["leather"].move) == (feet,) * 3


def test_sizes_stay_in_real_inches():
    melee = Melee().replace({"a.height": '60"', "ceiling": '54"'})
    assert (melee.a.height, melee.ceiling) == (60, 4.5)


@pytest.mark.parametrize(
    ("scenario", "key", "typed"),
    [
        (Crossing, "path.1.length", '6"'),
        (Tunnel, "path.1.length", '6"'),
        (Tunnel, "path.1.length", '2d6"'),
    ],
)
def test_a_distance_with_an_inch_mark_is_refused_as_unclear(scenario, key, typed):
    with pytest.raises(mc.InputError, match="real inches or in a sheet's"):
        scenario().replace({key: typed})
    assert scenario().replace({key: "5' 6\""}) == scenario().replace({key: 5.5})
