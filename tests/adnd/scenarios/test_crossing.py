from math import comb

import pytest

import montecarlo as mc
from montecarlo.adnd import Crossing
from tests.adnd.answers import exact

# The default walker has DEX 12 and moves 120 ft.
FAIL = 8 / 20
ZIGZAG = [{"length": 60, "then": "turn"}] * 4
STONE = {"length": 120, "floor": "stone"}
SNEAK = {**STONE, "gait": "sneak"}


def test_falls_at_turns_are_binomial_and_each_costs_a_round():
    result = mc.run(Crossing(path=ZIGZAG), method="exact")
    odds = [comb(4, falls) * FAIL**falls * (1 - FAIL) ** (4 - falls) for falls in range(5)]
    assert result.distribution("falls").to_dict() == pytest.approx(dict(enumerate(odds)))
    assert result.distribution("rounds").to_dict() == pytest.approx(dict(enumerate(odds, start=2)))


@pytest.mark.parametrize(("pace", "rounds"), [("half", 4), ("slow for turns", 2 + 4)])
def test_caution_makes_turns_safe(pace, rounds):
    outcome = mc.play(Crossing(path=ZIGZAG, pace=pace), []).outcome
    assert (outcome["rounds"], outcome["fell"]) == (rounds, False)


@pytest.mark.parametrize("pace", ["normal", "half", "slow for turns"])
def test_stops_and_runs_are_checked_at_any_pace(pace):
    run = {"length": 240, "gait": "run"}
    crossing = Crossing(path=[run, {**run, "then": "stop"}, run], pace=pace)
    rolls = [("member1 check to break into a run", 12), ("member1 check to stop", 13), 20]
    outcome = mc.play(crossing, rolls).outcome
    assert (outcome["falls"], outcome["rounds"]) == (2, 3 + 2)


def test_a_turn_out_of_a_run_is_not_at_half_pace():
    assert exact(Crossing(path=[{"length": 10, "gait": "run", "then": "turn"}], pace="half"))[
        "falls"
    ] == pytest.approx(2 * FAIL)


def test_straight_lines_and_firm_floors_need_no_checks_or_caution():
    assert mc.play(Crossing(path=[{"length": 120}]), []).outcome["rounds"] == 1
    for pace in ("normal", "half", "slow for turns"):
        assert mc.play(Crossing(path=[{**STONE, "then": "turn"}], pace=pace), []).outcome["rounds"] == 1


def test_exploring_is_by_the_turn():
    assert (
        mc.play(Crossing(path=[STONE], exploring=True, character={"armour": "plate"}), []).outcome["rounds"]
        == 20
    )


def test_a_party_goes_at_its_slowest_and_waits_once_for_all_who_fall():
    found = exact(Crossing(path=ZIGZAG, character=[{"dex": 15}, {"armour": "scale"}]))
    assert found["rounds"] == pytest.approx(4 + 4 * (1 - 0.75 * 0.6))
    assert (found["member1_falls"], found["member2_falls"], found["falls"]) == pytest.approx((1, 1.6, 2.6))


@pytest.mark.parametrize(
    ("worn", "rounds", "noise"),
    [("on ice only", 10 + 5 + 10, 1), ("from first ice", 10, 2), ("throughout", 0, 2)],
)
def test_crampons_take_time_and_make_noise(worn, rounds, noise):
    crossing = Crossing(
        character={"crampons": True}, crampons_worn=worn, path=[STONE, *ZIGZAG, STONE, *ZIGZAG]
    )
    found = exact(crossing)
    assert (found["rounds"], found["noise"], found["falls"]) == pytest.approx((6 + rounds, noise, 0))


@pytest.mark.parametrize(
    ("walk", "sixths"), [("5279 ft", 0), ("1 mi", 1), ("3.5 mi", 3), ("6 mi", 6), ("900 mi", 6)]
)
def test_crampons_wear_out_in_1d6_miles_and_then_do_not_grip(walk, sixths):
    path = [{"length": "50 mi"}, {"length": walk, "floor": "stone"}, {"length": 0, "then": "turn"}]
    found = exact(Crossing(character={"crampons": True}, crampons_worn="throughout", path=path))
    assert (found["crampons_worn_out"], found["falls"]) == pytest.approx((sixths / 6, sixths / 6 * FAIL))


def test_wear_adds_up_over_stretches():
    path = [{"length": "1/3 mi", "floor": "stone"}] * 6
    crossing = Crossing(character={"crampons": True}, crampons_worn="throughout", path=path)
    assert "stretch 6: the crampons of the walker wear out" in mc.play(crossing, [2]).lines
    assert not mc.play(crossing, [3]).outcome["crampons_worn_out"]


@pytest.mark.parametrize(
    ("changes", "target"),
    [
        ({}, 12),
        ({"path.1.floor": "Gravel"}, 8),
        ({"character.footwear": "hard boots"}, 10),
        ({"character.crampons": True, "crampons_worn": "throughout"}, 8),
        ({"character.crampons": True, "path.1.floor": "ice"}, 12),
        ({"character.armour": "chain"}, 0),
        ({"character.armour": "chain", "rules.metal_armour_sneaks": True}, 4),
        ({"character.move_silently": 35}, 7),
        ({"character.move_silently": 95, "character.crampons": True, "crampons_worn": "throughout"}, 8),
        ({"character.move_silently": 95, "character.armour": "ring", "rules.metal_armour_sneaks": True}, 4),
        ({"character.dex": 25}, 19),
    ],
)
def test_sneaking(changes, target):
    assert exact(Crossing(path=[SNEAK]).replace(changes))["heard"] == pytest.approx(1 - target / 20)


def test_a_fall_while_sneaking_is_heard():
    crossing = Crossing(path=[{"length": 10, "gait": "sneak", "then": "turn"}])
    assert exact(crossing)["heard"] == pytest.approx(1 - (1 - FAIL) ** 2)


def test_a_house_rule_adds_a_floor():
    crossing = Crossing(
        rules={"floors": {"slime": {"slippery": True, "slip": -4}}},
        path=[{"length": 5, "floor": "Slime", "then": "stop"}],
    )
    assert exact(crossing)["fell"] == pytest.approx(12 / 20)


def test_wrong_names_are_reported_together():
    with pytest.raises(mc.InputError, match=r"(?s)footwear: .*'hard boots'.*path\.1\.floor: .*'stone'"):
        Crossing(character={"footwear": "hard boot"}, path=[{"length": 5, "floor": "stoen"}])
