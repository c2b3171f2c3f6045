"""Every row of the tables, seen through what the scenarios do with it."""

from fractions import Fraction

import pytest

import montecarlo as mc
from montecarlo.adnd import Character, Melee, Tunnel
from montecarlo.adnd.character import Stats
from montecarlo.adnd.rules import BaseRules

HAIR = Fraction(1, 1000)


def stats(**sheet):
    return Stats(Character(**sheet), BaseRules())


def squeeze(width, height, rules=None, /, **sheet):
    path = [{"width": float(width), "height": float(height), "length": 10}]
    return mc.play(Tunnel(character=Character(**sheet), path=path, rules=rules or {}), []).outcome


@pytest.mark.parametrize(
    ("race", "width", "height", "inches", "move"),
    [
        ("Human", "2", "1", 72, 120),
        ("Half-orc", "2", "4/3", 66, 120),
        ("Dwarf", "2", "1", 48, 90),
        ("Gnome", "3/2", "3/4", 42, 90),
        ("Elf", "3/2", "3/4", 60, 120),
        ("Halfling", "1", "2/3", 36, 90),
        ("Half elf", "2", "1", 66, 120),
    ],
)
def test_races(race, width, height, inches, move):
    width, height = Fraction(width), Fraction(height)
    assert squeeze(width, height, race=race)["through"]
    assert squeeze(width - HAIR, height, race=race)["stuck"]
    assert squeeze(width, height - HAIR, race=race)["stuck"]
    assert (stats(race=race).height * 12, stats(race=race).move()) == (inches, move)


@pytest.mark.parametrize(
    ("armour", "bulk", "ac", "move", "metal"),
    [
        ("none", "0", 10, 120, False),
        ("Leather armor", "0", 8, 120, False),
        ("Padded armor", "1/6", 8, 90, False),
        ("Studded leather", "1/6", 7, 90, False),
        ("Scale mail", "1/4", 6, 60, True),
        ("Ring mail", "1/6", 7, 90, True),
        ("Chain mail", "1/4", 5, 90, True),
        ("Splint mail", "1/4", 4, 60, True),
        ("Banded mail", "1/2", 4, 90, True),
        ("Plate mail", "2/3", 3, 60, True),
        ("Field plate", "5/6", 2, 60, True),
        ("Full plate armor", "1", 1, 60, True),
    ],
)
def test_armour(armour, bulk, ac, move, metal):
    width, height = 2 + Fraction(bulk), Fraction(4, 3) + Fraction(bulk)
    sheet = {"race": "half-orc", "armour": armour}
    snug = squeeze(width, height, **sheet)
    assert snug["through"]
    assert not snug["armour_off"]
    for tighter in ((width - HAIR, height), (width, height - HAIR)):
        assert squeeze(*tighter, **sheet)["stuck" if bulk == "0" else "armour_off"]
    assert (stats(**sheet).ac, stats(**sheet).move(), stats(**sheet).armour.metal) == (ac, move, metal)


@pytest.mark.parametrize(
    ("weapon", "space", "damage"),
    [
        ("dagger", 1, "d4"), ("short sword", 1, "d6"), ("hand axe", 1, "d6"), ("spear", 1, "d6"),
        ("scimitar", 2, "d8"), ("club", 3, "d6"), ("staff", 3, "d6"), ("longsword", 3, "d8"),
        ("broad sword", 4, "2d4"), ("battleaxe", 4, "d8"), ("mace", 4, "d6+1"), ("morning star", 5, "2d4"),
        ("halberd", 5, "d10"), ("Two Handed Sword", 6, "d10"), ("longbow", 6, "d6"),
    ],
)  # fmt: skip
def test_weapons(weapon, space, damage):
    sheet = {"race": "halfling", "girth": -0.5, "weapon": weapon}
    assert not squeeze(space, space, **sheet)["weapon_barred"]
    assert squeeze(space - HAIR, 10, **sheet)["weapon_barred"]
    assert squeeze(10, space - HAIR, **sheet)["weapon_barred"]
    assert stats(weapon=weapon).arms[0].damage == mc.Dice(damage)


@pytest.mark.parametrize(
    ("weapon", "barred"), [("longbow", True), ("broadsword", True), ("battle axe", True), ("halberd", False)]
)
def test_three_weapons_are_barred_to_a_crawler_whatever_the_room(weapon, barred):
    assert squeeze(10, 7, height="12 ft", weapon=weapon)["weapon_barred"] == barred
    assert not squeeze(10, 8, height="12 ft", weapon=weapon)["weapon_barred"]


@pytest.mark.parametrize(
    ("character_class", "by_level"),
    [
        ("Fighter", [21, 20, 20, 18, 18, 16, 16, 14, 14, 12, 12, 10, 10, 8, 8, 6, 6, 4, 4, 4]),
        ("Cleric", [20] * 4 + [18] * 3 + [16] * 3 + [14] * 3 + [12] * 3 + [10] * 3 + [9] * 5),
        ("Thief", [21] * 5 + [19] * 4 + [16] * 4 + [14] * 4 + [12] * 4 + [10] * 6),
        ("Magic user", [21] * 6 + [19] * 5 + [16] * 5 + [13] * 5 + [11] * 7),
    ],
)
def test_thac0_from_level_0(character_class, by_level):
    found = [stats(character_class=character_class, level=level).thac0 for level in range(len(by_level))]
    assert found == by_level


def test_a_subclass_attacks_as_its_class_unless_it_has_a_row():
    names = ("Paladin", "ranger", "druid", "monk", "assassin", "illusionist")
    assert [stats(character_class=name, level=9).thac0 for name in names] == [12, 12, 16, 16, 16, 19]
    rules = BaseRules(classes={"Ranger": {"thac0": [7], "levels_per_band": 1}})
    assert Stats(Character(character_class="ranger"), rules).thac0 == 7
    with pytest.raises(mc.InputError, match=r"subclasses\.bard: .*'thief'"):
        Melee(rules={"subclasses": {"bard": "theif"}})


@pytest.mark.parametrize("attacks", ["3/2", 1.5])
def test_a_fraction_of_attacks_points_to_the_half_attack(attacks):
    with pytest.raises(mc.InputError, match="half_attack = true"):
        Character(attacks=attacks)


def test_dex_and_shield():
    by_dex = [14, 14, 13, 12, 11, *[10] * 8, 9, 8, 7, 6, 6]
    assert [stats(dex=dex).ac for dex in range(2, 20)] == by_dex
    assert stats(dex=16, shield=True, armour="plate").ac == 0
    assert stats(dex=16, shield=True, ac=3).ac == 3


def test_armour_can_widen_the_width_alone():
    rules = {"armour_widens": "width"}
    assert not squeeze(3, 1, rules, armour="full plate")["armour_off"]
    assert squeeze(2.9, 1, rules, armour="full plate")["armour_off"]


def test_a_house_rule_changes_and_extends_the_tables():
    kobold = {"height": "3 ft", "move": 60, "tunnel_width": "10 in", "tunnel_height": "6 in"}
    rules = {"races": {"Kobold": kobold}, "armours.Chain Mail.widens": "2 in"}
    assert not squeeze(1, 2 / 3, rules, race="kobold", armour="chain")["armour_off"]
    assert squeeze(1, 0.5, rules, race="kobold", armour="chain")["armour_off"]


def test_all_wrong_names_are_reported_together():
    with pytest.raises(mc.InputError) as caught:
        Melee(a={"race": "dwraf", "armour": "chian mail"}, b=[{}, {"spare_weapons": "dager", "hp": 0}])
    lines = str(caught.value).splitlines()
    assert [line.split(":")[0] for line in lines] == ["a.race", "a.armour", "b.2.spare_weapons.1", "b.2.hp"]
    assert all(f"Did you mean '{name}'" in str(caught.value) for name in ("dwarf", "chain mail", "dagger"))


def test_values_in_the_wrong_unit_are_noted():
    notes = " ".join(Tunnel(character={"height": 6, "move": 12}).notes())
    assert 'write "6 ft"' in notes
    assert "write 120" in notes
