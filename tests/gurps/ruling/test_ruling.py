import pytest

import montecarlo as mc
from montecarlo.gurps import Crossing, Fight, Retreat, Ruling, SkiRun


@pytest.mark.parametrize(
    ("ground", "cost", "footing", "hexes"),
    [
        ("gentle slope", 1.5, 0, 3),
        ("moderate slope", 2, 1, 2),
        ("severe slope", None, 2, 1 / 6),
        ("shallow snow", 1.5, 1, 3),
        ("medium snow", 2, 1, 2),
        ("deep snow", 3, 2, 1),
        ("very deep snow", 1, 3, 1),
        ("old ice", 1, 1, 5),
        ("waxed floor", 1, 2, 5),
        ("oiled floor", 1, 3, 5),
        ("deep water", 1, 1, 1),
        ("deep mud", 3, 1, 1),
        ("dense vegetation", 2, 1, 2),
        ("impenetrable vegetation", None, 1, 0),
        (["ship", "wet floor"], 2, 2, 2),
    ],
)
def test_cost_and_bad_footing_are_the_texts(ground, cost, footing, hexes):
    ruling = Ruling(ground=ground)
    assert (ruling.cost, ruling.bad_footing, ruling.hexes) == (cost, footing, hexes)
    assert (ruling.attack, ruling.defence, ruling.full_body_skills) == (-2 * footing, -footing, -2 * footing)


@pytest.mark.parametrize(("sm", "snow"), [(0, "medium snow"), (-1, "deep snow"), (1, "shallow snow")])
def test_ten_inches_of_snow_by_size(sm, snow):
    assert Ruling(character={"sm": sm}, ground="10 in of snow").grounds == (snow,)


@pytest.mark.parametrize(
    ("ground", "sm", "expected"),
    [
        ("dense vegetation", 0, (3, 2, -2, -3, -2)),
        ("dense vegetation", 1, (3, 2, -2, -3, -2)),
        ("impenetrable vegetation", -2, (4, 4, -6, -5, -2)),
        ("impenetrable vegetation", 0, (0, 0, -6, -5, -2)),  # he cannot get in to hide
        ("shallow water", 0, (-2, 0, 0, 0, 0)),
    ],
)
def test_modifiers_to_senses_and_stealth(ground, sm, expected):
    ruling = Ruling(character={"sm": sm}, ground=ground)
    assert (ruling.stealth, ruling.camouflage, ruling.vision, ruling.hearing, ruling.cover) == expected


def test_the_rolls_on_new_ice_with_their_odds():
    rolls = Ruling(character={"dx": 12, "move": 8}, ground="new ice").rolls
    assert rolls["target"].to_dict() == {
        "slip in combat": 8,
        "slip at full pace": 8,
        "slip at half pace": 9,
        "slip at quarter pace": 10,
        "slip at eighth pace": 11,
        "slow walk": 12,
        "skid": 8,
        "stand up": 8,
    }
    assert list(rolls["success"] * 216) == pytest.approx([56, 56, 81, 108, 135, 160, 56, 56])
    assert list(rolls["success"] + rolls["failure"]) == pytest.approx([1] * 8)
    assert list(rolls["critical_failure"] * 216) == pytest.approx([4] * 8)
    assert "every 2 min" in rolls["when"]["slow walk"]


@pytest.mark.parametrize(
    ("ground", "footwear", "expected"),
    [
        ("soft sand", "boots", {}),
        ("moderate slope", "boots", {"run downhill": 11}),
        ("severe slope", "boots", {"climb": 5}),
        ("normal vegetation", "boots", {"mishap": 10}),
        ("dense vegetation", "boots", {"trip": 8}),
        ("deep snow", "snowshoes", {"retreat": 10, "go backward": 10, "sprint": 10}),
    ],
)
def test_the_rolls_that_other_ground_calls_for(ground, footwear, expected):
    assert Ruling(character={"footwear": footwear}, ground=ground).rolls["target"].to_dict() == expected


def test_its_odds_are_those_that_the_scenarios_meet():
    rules = {"always_fails": 12, "grounds.black ice": {"bad_footing": 2, "fall_penalty": -1}}
    ruling = Ruling(character={"dx": 14}, ground="black ice", rules=rules)
    crossing = Crossing(character=ruling.character, ground="black ice", yards=1, rules=rules)
    fell = mc.run(crossing, method="exact").summary()["estimate"]["fell"]
    assert ruling.rolls["failure"]["slip at full pace"] == pytest.approx(fell) == pytest.approx(81 / 216)


def test_braking_is_listed_by_velocity():
    rolls = Ruling(character=SkiRun().character, ground="deep snow").rolls["target"]
    assert list(rolls.filter(like="brake")) == [12, 11, 10, 9]


@pytest.mark.parametrize("scenario", [Crossing, Fight, Retreat, SkiRun])
def test_it_takes_any_footing_scenarios_rules(scenario):
    assert Ruling(rules=scenario(rules={"attack_per_footing": -3}).rules).attack == -3


def test_the_displays_give_the_figures_and_what_they_leave_out():
    ruling = Ruling(character={"name": "<Ann>", "footwear": "skis"}, ground=["huge creature", "old ice"])
    text = " ".join(str(ruling).split())
    for part in ("attacks -4", "one hexside", "Bad Footing is 3", "retreat 4 1.9%"):
        assert part in text
    assert "&lt;Ann&gt;" in ruling._repr_html_()
    assert "must be dug" in str(Ruling(ground="6 ft of snow"))


def test_an_unknown_ground_is_refused_with_the_nearest():
    with pytest.raises(mc.InputError, match=r"ground: .*old ice"):
        Ruling(ground="old ise")


def test_impenetrable_growth_keeps_up_with_a_house_rule_for_dense():
    rules = {"grounds": {"dense vegetation": {"cover": -5, "bad_footing": 2}}}
    ruling = Ruling(character={"sm": -2}, ground="impenetrable vegetation", rules=rules)
    assert (ruling.cover, ruling.bad_footing) == (-5, 2)


def test_a_ladder_calls_for_no_roll_and_skis_pay_once_for_a_slope():
    ladder = Ruling(ground="ship's ladder")
    assert (ladder.hexes, len(ladder.rolls)) == (1, 0)
    assert "1 s a hex up and 1.5 down" in str(ladder)
    skier = Ruling(character={"move": 6, "footwear": "skis"}, ground=["deep snow", "moderate slope"])
    assert (skier.cost, skier.hexes) == (1, 3)
