import pickle
from typing import Literal

import numpy as np
import pytest

from montecarlo import Dice, InputError, InputWarning
from montecarlo.errors import UnknownKeyError
from montecarlo.params.units import Pounds
from montecarlo.scenario import NameTable, OneOrMany, Params, param


class Blade(Params):
    skill: int = param(10, "Level", low=0, high=30)
    damage: Dice = "1d6"


class Hero(Params):
    name: str = ""
    hp: int | None = None
    speed: float = 5
    load: Pounds = param(0, "Load", unit="lb")
    reach: int = param(1, "Reach", unit="yd")
    traits: tuple[str, ...] = ()
    blade: Blade = Blade()
    spare: Blade | None = None


class Stage(Params):
    hexes: int = param(..., "Length", low=1)
    road: bool = False


class Game(Params):
    side: OneOrMany[Hero] = Hero(hp=12, blade=Blade(skill=13))
    route: tuple[Stage, ...] = (Stage(hexes=4),)
    pace: int | Literal["full"] = 1
    edition: Literal[3, 4] = 3
    defence: Literal["dodge", "all-out"] = "dodge"
    terrains: NameTable[int] = NameTable({"forest": -3, "pi-": 1, "pi": 2})
    blades: NameTable[Blade] = NameTable({"short sword": Blade(skill=9)})


def faults(changes):
    with pytest.raises(InputError) as raised:
        Game().replace(changes)
    return str(raised.value).splitlines()


def test_tables_merge_into_the_default_however_they_are_given():
    wanted = Hero(hp=12, blade=Blade(skill=13, damage="2d6"))
    assert Game(side={"blade": {"damage": "2d6"}}).side == wanted
    assert Game().replace({"SIDE.Blade.damage": "2d6"}).side == wanted
    assert Game().replace({"side": {"blade.damage": "2d6"}}).side == wanted


def test_lists_and_objects_replace():
    game = Game(side={"traits": ["Fit"]}).replace({"side.traits": "Slow", "route": [{"hexes": 1}] * 2})
    assert (game.side.traits, game.route) == (("Slow",), (Stage(hexes=1),) * 2)
    assert Game().replace({"side": Hero()}).side.hp is None


@pytest.mark.parametrize("order", [list, reversed])
def test_the_narrower_key_wins_in_either_order(order):
    changes = {
        "side": [{}, {}],
        "side.blade.skill": 5,
        "side.2.blade.skill": 7,
        "side.1": {"hp": 1},
        "side.hp": 2,
    }
    one, two = Game().replace(dict(order(changes.items()))).side
    assert (one.blade.skill, two.blade.skill, one.hp, two.hp) == (5, 7, 1, 2)


def test_a_lone_member_is_number_one():
    assert Game().replace({"side.1.hp": 3}).side[0].hp == 3
    assert "from 1 to 1" in faults({"side.2.hp": 3})[0]


def test_named_tables_merge_name_by_name():
    game = Game().replace({"terrains.FOREST": -4, "terrains": {"PI-": 5, "pi": 6, "bog": 7}})
    assert game.terrains == {"forest": -4, "pi-": 5, "pi": 6, "bog": 7}
    game = game.replace({"blades.Short_Sword.damage": "1d8", "blades.1.5 hander.skill": 3})
    assert game.blades == {"short sword": Blade(skill=9, damage="1d8"), "1.5 hander": Blade(skill=3)}
    assert Game(**game.model_dump(mode="json")) == game == pickle.loads(pickle.dumps(game))


def test_a_new_name_one_letter_from_an_old_one_warns():
    with pytest.warns(InputWarning, match="'forrest' is added.*'forest'"):
        Game().replace({"terrains.forrest": -4})


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("speed", "5,25", 5.25), ("speed", "5¼", 5.25), ("hp", "−3", -3), ("hp", np.int8(3), 3),
        ("hp", "auto", None), ("name", 7, "7"), ("name", "auto", "auto"), ("name", "Jose\u0301", "José"),
        ("reach", "6 ft", 2), ("reach", "2 yd", 2), ("load", "16 oz", 1), ("spare", "none", None),
    ],
)  # fmt: skip
def test_values_as_typed(key, typed, value):
    assert getattr(Game().replace({f"side.{key}": typed}).side, key) == value


def test_choices_in_any_spelling():
    game = Game().replace({"Defense": "All Out", "edition": "4", "pace": "FULL"})
    assert (game.defence, game.edition, game.pace) == ("all-out", 4, "full")


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"side.hp": True}, "side.hp: true will not do: it must be a number."),
        ({"side.hp": "12/12"}, "side.hp: '12/12' will not do: it must be a whole number."),
        ({"side.hp": "none"}, "side.hp: 'none' will not do: it must be a whole number."),
        ({"side.reach": "4.5 ft"},
         "side.reach: '4.5 ft' will not do: it must be a whole number of yd, and is 1.5."),
        ({"side.speed": float("nan")}, "side.speed: nan will not do: it must be a finite number."),
        ({"side.blade.skill": 31}, "side.blade.skill: 31 will not do: it must be at most 30."),
        ({"pace": "fast"}, "pace: 'fast' will not do: it must be a whole number, or 'full'."),
        ({"terrains.bog": True}, "terrains.bog: true will not do: it must be a number."),
        ({"route": [{"hexes": True}]}, "route.1.hexes: true will not do: it must be a number."),
        ({"route": [{"hexes": 1}, {}]}, "route.2.hexes: This must be given."),
        ({"route": range(10**12)}, "route: This list is past the limit of 10,000 items."),
        ({"side": []}, "side: [] will not do: it must be a list of at least 1."),
        ({"hp": 3}, "hp: There is no such parameter. Did you mean 'side.hp'?"),
        ({"pace": 1, "Pace": 2}, "Pace: This is given twice, as 'pace' and as 'Pace'."),
        ({"terrains": {"bog": 1, "Bog": 2}}, "terrains: This has one name twice, as 'bog' and as 'Bog'."),
    ],
)  # fmt: skip
def test_each_fault_is_one_line_with_its_key(changes, line):
    assert faults(changes) == [line]


def test_all_faults_come_at_once():
    changes = {"pase": 1, "edition": 5, "side": [{"hp": "x"}, "nobody", {"blade.damage": "2q"}]}
    keys = {line.partition(":")[0] for line in faults(changes)}
    assert keys == {"pase", "edition", "side.1.hp", "side.2", "side.3.blade.damage"}
    with pytest.raises(UnknownKeyError):
        Game().replace(changes)


def test_defaults_are_validated():
    assert Blade().damage == Dice("1d6")


def test_a_subclass_given_for_a_group_survives_overrides():
    class Flaming(Blade):
        fire: int = 2

    hero = Hero(blade=Flaming(fire=3)).replace({"blade.skill": 5})
    assert hero.blade == Flaming(fire=3, skill=5)
    with pytest.raises(InputError, match=r"^blade: fire: 'x'"):
        hero.replace({"blade.fire": "x"})
