"""Ground as one character meets it: mixes, footwear, traits and the switches."""

import pytest

from montecarlo.gurps import Character
from montecarlo.gurps.ground.footing import Footing
from montecarlo.gurps.ground.rules import FootingRules


def on(ground, rules=None, *, lurching=False, **character):
    return Footing(Character(**character), ground, FootingRules(**rules or {}), lurching=lurching)


def test_the_slope_example_is_dx_plus_1():
    assert 3 + on("moderate slope").roll_modifier == 1


@pytest.mark.parametrize(("reading", "want"), [("sum", (3, 4, 2)), ("worst", (2, 2, 6))])
def test_mixed_ground_and_high_heels(reading, want):
    f = on(["new ice", "moderate slope"], {"footing_combines": reading}, footwear="high heels")
    assert (f.cost, f.bad_footing, f.slip_target) == want


@pytest.mark.parametrize(("stacks", "target"), [(False, 6), (True, 2)])
def test_the_slip_penalty_counts_once_unless_it_stacks(stacks, target):
    assert on("new ice", {"slip_penalty_stacks": stacks}).slip_target == target


def test_a_fall_penalty_is_tuned_apart_from_attack_and_defence():
    f = on("old ice", {"grounds": {"old ice": {"fall_penalty": 0}}})
    assert (f.slippery, f.slip_target, f.attack_modifier, f.defence_modifier) == (True, 10, -2, -1)


@pytest.mark.parametrize(("reading", "target"), [("surface", 4), ("flat", 8)])
def test_the_penalty_to_stand_up(reading, target):
    assert on("oiled floor", {"stand_up_penalty": reading}).stand_up_target == target


def test_mud_that_is_not_slippery_keeps_its_bad_footing():
    f = on("deep mud", {"mud_is_slippery": False})
    assert (f.slippery, f.bad_footing, f.cost, f.roll_modifier) == (False, 1, 3, -2)


@pytest.mark.parametrize(
    ("traits", "bonus"),
    [(["Perfect Balance"], 4), (["excellent balance"], 3), (["Perfect Balance", "Excellent Balance"], 4)],
)
def test_balance_helps_slip_and_stand_up_rolls_but_not_gear_rolls(traits, bonus):
    f = on("old ice", traits=traits, footwear="snowshoes")
    assert (f.slip_target, f.stand_up_target, f.gear_target) == (8 + bonus, 8 + bonus, 8)


def test_a_stand_in_must_be_better_and_suit_all_that_is_slippery():
    assert on("old ice", skills={"Survival (Arctic)": 8}).slip_target == 8
    assert on(["old ice", "moderate slope"], skills={"Survival (Arctic)": 15}).slip_target == 11
    assert on(["old ice", "wet foliage"], skills={"Survival (Arctic)": 15}).slip_target == 6


@pytest.mark.parametrize("gear", ["snowshoes", "skis"])
@pytest.mark.parametrize(("reading", "level"), [("none", 0), ("one", 1), ("depth", 3)])
def test_gear_rides_on_top_of_the_snow(gear, reading, level):
    f = on("very deep snow", {"snow_gear_footing": reading}, footwear=gear)
    assert (f.cost, f.move_cap, f.bad_footing) == (1, None, level)
    assert f.gear_target == 10 - 2 * level - 2 * (gear == "skis")


@pytest.mark.parametrize(
    ("gear", "skills", "target"),
    [
        ("snowshoes", {"Sports (Snowshoeing)": 14}, 14),
        ("skis", {"Skiing": 14}, 12),
        ("snowshoes", {"Skiing": 14}, 10),
    ],
)
def test_a_skill_stands_in_for_the_gear_roll(gear, skills, target):
    assert on("deep snow", footwear=gear, skills=skills).gear_target == target


@pytest.mark.parametrize("sm", [-1, 0, 1])
def test_realistic_snow_is_a_load(sm):
    # 50 lb is between two and three times a Basic Lift of 20.
    f = on("10 in of snow", {"snow": "realistic"}, sm=sm)
    assert (f.snow_load, f.stats.encumbrance, f.stats.move, f.stats.dodge) == (50, 2, 3, 6)
    assert (f.cost, f.bad_footing) == (1, 1)


def test_realistic_snow_can_be_too_heavy_but_not_on_snowshoes():
    assert on("40 in of snow", {"snow": "realistic"}).barred is None
    assert "more than they can carry" in on("41 in of snow", {"snow": "realistic"}).barred
    assert on("41 in of snow", {"snow": "realistic"}, footwear="snowshoes").snow_load == 0


@pytest.mark.parametrize(
    ("skates", "skills", "target"),
    [
        ("ice skates", {"Skating": 12}, 13 + 2 - 2),
        ("bone skates", {"Skating": 12}, 13 + 2 - 4),
        ("ice skates", {}, 13 - 6 - 2),
    ],
)
def test_dx_based_skating_replaces_dx(skates, skills, target):
    assert on("old ice", dx=13, footwear=skates, skills=skills).slip_target == target


def test_skates_do_nothing_off_the_ice_and_say_so():
    f = on("wet floor", footwear="ice skates")
    assert f.slip_target == 8
    assert "no ice" in f.notes("Ann")[0]


def test_cannot_float():
    f = on("deep water", traits=["Cannot Float"])
    assert (f.cost, f.move_cap, f.bad_footing) == (3, None, 1)
    assert on("shallow water", traits=["Cannot Float"]).cost == 2


def test_terrain_adaptation_removes_only_its_own_ground():
    f = on(["new ice", "moderate slope"], traits=["Terrain Adaptation (Ice)"])
    assert (f.slippery, f.bad_footing, f.cost) == (False, 1, 2)
    assert "other ground" in on("mud", traits=["Terrain Adaptation (Ice)"]).notes("Ann")[0]


def test_sure_footed_helps_only_attack_and_defence():
    f = on("deep mud", traits=["Sure-Footed (Slippery)"])
    assert (f.attack_modifier, f.defence_modifier, f.slip_target, f.cost) == (0, 0, 8, 3)


def test_a_lurching_creature_is_bad_footing_2():
    assert on("huge creature", lurching=True).bad_footing == 2
